ARGUMENTS = {
    "collate": [(["lamp-sutra:0-90", "lamp-commentary"],)],
    "collation": [(["lamp-sutra", "lamp-translation"],)],
    "contents": [("lamp-sutra",)],
    "_network": [()],
}


def prepare(library):
    pass
