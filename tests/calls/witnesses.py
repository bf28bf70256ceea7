ARGUMENTS = {
    "collate": [(["lamp-sutra:0-90", "lamp-commentary"],)],
    "collation": [(["lamp-sutra", "lamp-translation"],)],
}


def prepare(library):
    pass
