"""What all TEI has in common: which of its elements are the edited text."""

from collections.abc import Iterator

from tendrel.formats.markup import Element, name_of
from tendrel.formats.parts import UNENCODED, Part

_NOT_TEXT = {"rdg", "rdgGrp", "figure", "fw", "del", "mulu", "docNumber", "teiHeader", "back"}
_INLINE_NOTES = ("inline", "inline2", "interlinear")
_PREFERENCE = {"corr": 0, "reg": 1, "expan": 2, "sic": 4, "orig": 4, "abbr": 4, "am": 4}
"""Among the children of a choice, the lowest is taken. Any other child counts as 3."""


class Walk:
    """Writes the edited text: of a choice the corrected or regular reading, and of an apparatus the lemma."""

    def __init__(self, part: Part) -> None:
        self.part = part

    def through(self, element: Element) -> None:
        if name_of(element) in ("choice", "app"):
            for child in _chosen(element):
                self.visit(name_of(child), child)
            return
        self.words(element.text, element)
        for child in element:
            if (name := name_of(child)) not in _NOT_TEXT:
                self.visit(name, child)
            self.words(child.tail, element)

    def words(self, text: str | None, parent: Element) -> None:
        raise NotImplementedError

    def visit(self, name: str, element: Element) -> None:
        if name == "gap" or (name in ("unclear", "damage", "g") and not len(element) and not element.text):
            self.part.write(UNENCODED)
        elif name == "sg" or (name == "note" and element.get("place") in _INLINE_NOTES):
            self.part.write("(")
            self.through(element)
            self.part.write(")")
        elif name != "note":
            self.through(element)


def _chosen(element: Element) -> Iterator[Element]:
    """The children of a choice or an apparatus that are text. Without a lemma, the first reading is."""
    if name_of(element) == "choice":
        yield from sorted(element, key=lambda it: _PREFERENCE.get(name_of(it), 3))[:1]
    elif element.find("{*}lem") is not None:
        yield from (it for it in element if name_of(it) not in _NOT_TEXT)
    else:
        yield from (element.findall("{*}rdgGrp/{*}lem") or element.findall(".//{*}rdg"))[:1]
