"""Chapters and sabche as a nested outline.

A sabche gives its own number among its siblings, and often how many parts it has. So a "first" opens a level,
and a "third" returns to the innermost level that has had two and has room for more.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tendrel.language import Language
from tendrel.options import Layer
from tendrel.records import Section

DEEPEST = 40
"""Outlines in print reach about 30 levels. Past this, a "first" stays on its level."""
LONGEST_TITLE = 400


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
    """The heading's own number, and how many parts it announces, in whichever language they are."""
    readings = (language.rules.headings.numbers(title) for language in Language)
    return next(filter(any, readings), (None, None))
