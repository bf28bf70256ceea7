"""Chapters and sabche as a nested outline.

A sabche gives its own number among its siblings, and often how many parts it has. So a "first" opens a level,
and a "third" returns to the innermost level that has had two and has room for more.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tendrel.lang.bo import syllables
from tendrel.options import Layer
from tendrel.records import Section

DEEPEST = 40
"""Outlines in print reach about 30 levels. Past this, a "first" stays on its level."""
LONGEST_TITLE = 400

_UNITS = ["གཅིག", "གཉིས", "གསུམ", "བཞི", "ལྔ", "དྲུག", "བདུན", "བརྒྱད", "དགུ"]
_TENS = {"": 0, "བཅུ་": 10, "བཅོ་": 10, "ཉེར་": 20, "ཉི་ཤུ་རྩ་": 20, "སོ་": 30, "སུམ་ཅུ་རྩ་": 30}
_NUMBERS = {"བཅུ": 10, "ཉི་ཤུ": 20, "སུམ་ཅུ": 30} | {
    f"{ten}{unit}": tens + ones for ten, tens in _TENS.items() for ones, unit in enumerate(_UNITS, 1)
}
_NUMBER = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_ORDINAL = re.compile(f"(?:(?:དེ་ལ|དེ་ཡང|དེ་ལས|ས་བཅད|སྤྱི་དོན|དོན|རྩ་བའི|ད་ནི)་)*(?:(དང་པོ|ཐོག་མ)|({_NUMBER})་པ)")
_PARTS = re.compile(f"་(?:ལ|ལའང|ལ་ཡང|ནི|དང)་({_NUMBER})་(?:(?:སྟེ|ཏེ|ལས|ཡོད|དང་པོ)་|$)")


@dataclass
class _Node:
    layer: Layer
    start: int = 0
    title: str = ""
    number: int | None = None
    parts: int | None = None
    children: list["_Node"] = field(default_factory=list)

    def expects(self, number: int) -> int:
        """How well a heading with this number would follow its last child: 0 is not at all."""
        last = self.children[-1].number if self.children else None
        if last is None or last >= number:
            return 0
        return 1 + (self.parts is None or number <= self.parts) + 2 * (last == number - 1)


def outline(
    headings: Iterable[tuple[Layer, int, str]], length: int, cite: Callable[[int], str]
) -> list[Section]:
    """`headings` have their layer, offset and text, in the order of a book of this `length`."""
    path = [_Node(Layer.BOOK_TITLE)]
    for layer, start, title in headings:
        node = _Node(layer, start, " ".join(title[:LONGEST_TITLE].split()), *_numbers(title[:LONGEST_TITLE]))
        if layer is Layer.CHAPTER:
            node.number = node.parts = None
        elif path[-1].start == start and len(path) > 1:  # a chapter's title that is marked as sabche too
            continue
        del path[1 if layer is Layer.CHAPTER else _parent(path, node.number) + 1 :]
        path[-1].children.append(node)
        path.append(node)

    def sections(nodes: list[_Node], end: int) -> list[Section]:
        ends = [node.start for node in nodes[1:]] + [end]
        return [
            Section(
                title=it.title,
                layer=it.layer,
                start=it.start,
                end=stop,
                ref=cite(it.start),
                sections=sections(it.children, stop),
            )
            for it, stop in zip(nodes, ends, strict=False)
        ]

    return sections(path[0].children, length)


def _parent(path: list[_Node], number: int | None) -> int:
    """A place in the path from the book to the latest heading."""
    last, top = len(path) - 1, int(len(path) > 1 and path[1].layer is Layer.CHAPTER)
    if number == 1 or (number is None and path[-1].parts):
        return last if last < DEEPEST else last - 1
    fits = [(path[level].expects(number), level) for level in range(top, last)] if number else []
    fit, level = max(fits, default=(0, 0))
    return level if fit else max(last - 1, top)


def _numbers(title: str) -> tuple[int | None, int | None]:
    """The heading's own number, and how many parts it announces."""
    plain = "".join(f"{syllable}་" for syllable in syllables.listed(title))
    ordinal, parts = _ORDINAL.match(plain), _PARTS.search(plain)
    return _NUMBERS.get(ordinal[2], 1) if ordinal else None, _NUMBERS[parts[1]] if parts else None
