import tendrel

ARGUMENTS = {
    "look_up": [("lamp-sutra 2",)],
    "layers": [("ferry-commentary", tendrel.LayerFilter(min_confidence=0.1))],
    "outline": [("ferry-commentary",)],
    "verses": [("ferry-verses",), ("ferry-verses", 10, 400)],
    "root_texts": [("ferry-commentary",)],
    "name_root_texts": [("ferry-commentary", ["ferry-verses"])],
    "corrections": [("ferry-commentary",)],
    "training_book": [("ferry-commentary",)],
}


def prepare(library):
    library.correct(
        "ferry-commentary", tendrel.Edit(revision=1, action="add", layer="chapter", start=0, end=9)
    )
