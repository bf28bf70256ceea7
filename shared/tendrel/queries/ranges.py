"""A range of a stored work: its text, and the citations that hold in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from tendrel.context import Context
from tendrel.errors import BadInputError
from tendrel.queries.cursors import LazyList
from tendrel.records import Span
from tendrel.requests import Mark
from tendrel.store.files import ServedRevision


def range_in(work: ServedRevision, start: int, end: int | None) -> tuple[int, int]:
    """An `end` past the text's is taken as the text's."""
    last = work.characters if end is None else min(end, work.characters)
    if not 0 <= start <= last:
        raise BadInputError(
            f"{work.work} has no range {start} to {last}: it has {work.characters:,} code points."
        )
    return start, last


def read_text(context: Context, work: str, start: int, end: int | None) -> Span:
    served = context.visible_works()[work]
    return context.files.span(served, *range_in(served, start, end))


def list_marks(context: Context, work: str, start: int, end: int | None) -> Sequence[Mark]:
    """The marks from the one that holds at `start`. A work without marks has one for each line."""
    served = context.visible_works()[work]
    text, (start, end) = context.files.text(served.revision), range_in(served, start, end)
    offsets = text.mark_offsets if len(text.mark_offsets) else text.line_starts
    offsets = offsets[max(bisect_right(offsets, start) - 1, 0) : bisect_left(offsets, end)]

    def mark(row: int) -> Mark:
        return Mark.model_construct(offset=(offset := int(offsets[row])), ref=text.cite(served.work, offset))

    return LazyList(len(offsets), mark)
