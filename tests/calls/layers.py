import tendrel

ARGUMENTS = {
    "look_up": [("lamp-sutra 2",)],
    "layers": [("ferry-commentary", tendrel.LayerFilter(min_confidence=0.1))],
    "outline": [("ferry-commentary",)],
    "corrections": [("ferry-commentary",)],
    "training_book": [("ferry-commentary",)],
}


def prepare(library):
    library.correct(
        "ferry-commentary", tendrel.Edit(revision=1, action="add", layer="chapter", start=0, end=9)
    )
