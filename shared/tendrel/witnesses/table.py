"""A collation as arrays: what both kinds, by word and by sentence, come to."""

from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from tendrel.records import RowKind
from tendrel.requests import CollationUnit
from tendrel.runtime.arrays import Array

KINDS: tuple[RowKind, ...] = get_args(RowKind)
AGREEMENT, SPELLING, VARIANT, OMISSION, MOVED, SENTENCE = range(len(KINDS))

OMISSION_TOKENS = 2000
"""A longer omission takes several rows."""

Moved = dict[int, dict[int, tuple[int, int]]]
"""By row and witness: the offsets at which a witness that lacks the row has its wording."""


@dataclass(frozen=True, eq=False)
class Table:
    unit: CollationUnit
    offsets: Array
    """int32[rows + 1, witnesses]: where each row begins in each witness. So the rows hold all of it once."""
    sizes: Array
    """int32[rows, witnesses]: the tokens of each reading."""
    kinds: Array
    """For each row, a place in `KINDS`."""
    groups: Array
    """int8[rows, witnesses]: the first witness that has the same reading, or -1 for one that has none."""
    moved: Moved = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        return self.offsets.nbytes + self.sizes.nbytes + self.kinds.nbytes + self.groups.nbytes


def without_false_omissions(cuts: Array, may_join: Array) -> Array:
    """Which of int[rows + 1, witnesses] cuts to keep.

    Where some witnesses have one passage, and all the others that have anything have another, the two are
    rival readings in one row. `may_join` says of each inner cut whether it may be dropped.
    """
    has = np.diff(cuts, axis=0) > 0
    keep, taken, last = np.ones(len(cuts), bool), has[0], -2
    for row in np.flatnonzero(may_join & ~(has[:-1] & has[1:]).any(axis=1)).tolist():
        taken = taken | has[row] if last == row - 1 else has[row]
        if not (taken & has[row + 1]).any():
            keep[row + 1], last = False, row
    return keep
