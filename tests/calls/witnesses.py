from tests.texts import EXAMPLES, literal_book

ARGUMENTS = {
    "collate": [(["lamp-sutra:0-200", "lamp-excerpt"],)],
    "collation": [(["lamp-sutra", "lamp-translation"],)],
    "contents": [("lamp-sutra",)],
    "_network": [()],
}


def prepare(library):
    library.ingest([literal_book("lamp-excerpt", EXAMPLES["lamp-sutra"][:190].replace("千歲", "百年"))])
