from tendrel.requests import GlossaryQuery, PairFix

ARGUMENTS = {
    "fixes": [("lamp-sutra", "lamp-translation")],
    "_glossary": [(GlossaryQuery(term="燈", places=2),)],
    "counterparts": [("lamp-sutra",)],
    "alignments": [("lamp-translation",)],
    "sentences": [("lamp-sutra", "lamp-translation", 20, 200)],
}


def prepare(library):
    fix = PairFix(spans=[{"work": "lamp-sutra", "start": 0, "end": 5}])
    library.finish([library.fix_pair("lamp-sutra", "lamp-translation", fix)])
