"""The books that the reader's tests read, and a tagger whose answers do not change with the model."""

import random

from tendrel.errors import BadInputError
from tendrel.options import Pass
from tendrel.requests import Book
from tendrel.text.layer_spans import LayerSpans, Tagging
from tests.books import FIRST, HEADING, PROSE, TREATISE, place
from tests.texts import EXAMPLES, literal_book, misread, prose

DATES = {"lamp-sutra": "400", "lamp-commentary": "7th century", "lamp-retranslation": "c. 250"}
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
SHARED = prose(30, "after rare characters").strip("，")
RARE = f"{'𠀀𠀁𠀂，' * 5}{MARKUP}。{SHARED}。𠀃𠀄"
VERSES = [prose(40, f"verse {number}") for number in range(70)]
ROOT = "\n".join(VERSES)
GLOSS = "".join(f"{misread(verse, 17)}\n{prose(40, verse)}\n" for verse in VERSES)
LONG = "".join(
    f"{syllable}{'་' if number % 9 else '། '}"
    for number, syllable in enumerate(random.Random(0).choices(PROSE, k=60_000), 1)
)
STACK = "བསྒྲུབས"
STACKED = f"ཆོས་{STACK}་པའི་ཚུལ་ལོ། །"

NOTE, SECOND, DOUBTFUL = "ཕན་བཏགས་ཀྱང་", "གཉིས་པ་ཤེས་རབ་ཀྱི་དཔེ་ནི།", "བག་ཆགས་རྙིང་ཡང་"
PREDICTED = [
    ("sabche", *place(HEADING), 0.9),
    ("quotation", *place(FIRST), 0.8),
    ("yigchung", *place(NOTE), 0.6),
    ("sabche", *place(SECOND), 0.95),
    ("tsawa", *place(DOUBTFUL), 0.4),
]


class ScriptedTagger:
    failure = None

    def tag(self, texts, offsets, layers, may_leave):
        if self.failure:
            raise BadInputError(self.failure)
        found = [LayerSpans.of_rows(PREDICTED if text == TREATISE else []) for text in texts]
        return Tagging(found, dict.fromkeys(layers, "scripted"))


def books():
    for work, text in EXAMPLES.items():
        yield Book(id=work, text=text, category=work.partition("-")[2], date=DATES.get(work))
    yield literal_book("rare", RARE, title=MARKUP, author=MARKUP, category=MARKUP)
    yield literal_book("plain", f"{MARKUP}{SHARED}。")
    yield literal_book("root", ROOT)
    yield literal_book("gloss", GLOSS)
    yield literal_book("long", LONG)
    yield literal_book("stacked", STACKED, layers={"quotation": [(STACKED.index("ྒ"), STACKED.index("ུབ"))]})
    yield Book(id="treatise", text=TREATISE, passes=[Pass.LITERAL, Pass.LAYERS])
