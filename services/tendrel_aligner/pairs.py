"""Pairs of texts under comparison, each in an order that does not depend on which text arrived first.

A book is compared with hundreds of others, most of which share a line or two with it. So every step takes all
the pairs at once. Kernels find the texts through a table of their addresses, and boxes and paths carry the
number of their pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numba import carray

from tendrel.contracts.matches import SpanPairs
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import borrowing, pointer_at, prefetch, subroutine
from tendrel.text.tokens import CONTEXTS, Tokens
from tendrel_aligner.boxes import PAIR
from tendrel_aligner.smith_waterman import Side

# The columns of `Pairs.table`. A text takes its length, and then the address of each of `_COLUMNS`.
A, B, SAME = 0, 6, 12
_COLUMNS = {
    "ids": np.uint32,
    "surprisal": np.uint8,
    "flags": np.uint8,
    "recurrences": np.uint8,
    "languages": np.uint8,
}
_SWAPPED = [2, 3, 0, 1, PAIR]
_ADDRESSES: WeakKeyDictionary[Tokens, list[int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Pairs:
    """One source with each of several targets. The two texts of a pair are called a and b."""

    table: Array
    """int64[pairs, 13]: what kernels read with `side_of`."""
    revisions: Array
    """The targets', in ascending order."""
    swapped: Array
    """Whether a is the target."""
    texts: list[Tokens]
    """They are held here, so that the table's addresses stay valid."""

    @classmethod
    def of(cls, source: Tokens, revision: int | None, targets: Sequence[Tokens], revisions: Array) -> "Pairs":
        """Alignment breaks ties by position, so content decides which text is a. A query always is."""
        own, others = np.array(_addresses(source)), np.array(list(map(_addresses, targets)))
        same, swapped = revisions == revision, np.zeros(len(targets), bool)
        if revision is not None:
            swapped = same | (others[:, 0] < len(source))
            for pair in np.flatnonzero(~same & (others[:, 0] == len(source))).tolist():
                swapped[pair] = source.ids.tobytes() > targets[pair].ids.tobytes()
        sides = np.where(swapped[:, None], others, own), np.where(swapped[:, None], own, others)
        return cls(np.column_stack([*sides, same]), revisions, swapped, [source, *targets])

    def are_same(self, pair: Array) -> Array:
        """Whether each of these pairs is of a text with itself."""
        return np.asarray(self.table[:, SAME] == 1)[pair]

    def boxes(self, spans: SpanPairs) -> Array:
        """Return the spans as boxes, in their own order."""
        columns = spans.source_start, spans.source_end, spans.target_start, spans.target_end
        pair = np.searchsorted(self.revisions, spans.target)
        return self._reordered(np.stack([*columns, pair], axis=1, dtype=np.int32))

    def spans(self, boxes: Array) -> SpanPairs:
        return SpanPairs(self.revisions[boxes[:, PAIR]].astype(np.int32), *self._reordered(boxes).T[:PAIR])

    def _reordered(self, boxes: Array) -> Array:
        return np.where(self.swapped[boxes[:, PAIR], None], boxes.take(_SWAPPED, axis=1), boxes)


@subroutine
def side_of(table: Array, pair: int, side: int) -> Side:
    """Return a pair's text `A` or `B`."""
    length = table[pair, side]
    return Side(
        carray(pointer_at(table[pair, side + 1]), length, np.uint32),
        carray(pointer_at(table[pair, side + 2]), (length, CONTEXTS), np.uint8),
        carray(pointer_at(table[pair, side + 3]), length, np.uint8),
        carray(pointer_at(table[pair, side + 4]), length, np.uint8),
        carray(pointer_at(table[pair, side + 5]), length, np.uint8),
    )


@borrowing
def prefetch_point(table: Array, points: Array, point: int, reach: int) -> None:
    """Begin to fetch the ids and surprisal around a row of `points`: a pair, and its two positions."""
    for text in range(2):
        for column in range(1, 3):  # each has four bytes a token
            address = table[points[point, 0], text * B + column] + 4 * points[point, 1 + text]
            for offset in range(-4 * reach, 4 * reach + 1, 64):
                prefetch(address + offset)


def _addresses(tokens: Tokens) -> list[int]:
    """Kernels trust an address, so the columns' types and sizes are checked here."""
    if not (row := _ADDRESSES.get(tokens)):
        row = [len(tokens)]
        for name, dtype in _COLUMNS.items():
            column = getattr(tokens, name)
            if column.dtype != dtype or column.size != len(tokens) * (CONTEXTS if name == "surprisal" else 1):
                raise ValueError(f"The tokens' column {name} has the wrong type or size.")
            row.append(column.ctypes.data)
        _ADDRESSES[tokens] = row
    return row
