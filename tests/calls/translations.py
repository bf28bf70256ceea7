ARGUMENTS = {
    "counterparts": [("lamp-sutra",)],
    "alignments": [("lamp-translation",)],
    "sentences": [("lamp-sutra", "lamp-translation", 20, 200)],
}


def prepare(library):
    library.finish([library.align("lamp-sutra", "lamp-translation")])
