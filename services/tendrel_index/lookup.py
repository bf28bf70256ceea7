"""Choosing, for each place in a text, the postings that it is compared with.

A stock phrase that occurs n times makes n² pairs. So a frequent seed escalates to a longer run of tokens,
until few enough places share it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tendrel.arrays import Array
from tendrel_index.seeds import LEVEL_TOKENS, key_ranges
from tendrel_index.segments import Segment

FREQUENT = 64
"""Short wording that the library has more often is a formula. Above 50, for 50 editions of one sūtra."""
LONG_LEVEL = 2
"""From this level on, wording links any number of works."""
REPEATS = 12
"""How often one work may have the same wording before its occurrences are no longer all paired."""


@dataclass(frozen=True)
class Postings:
    """For each position of the query's `ids`, a range of a segment's `positions`."""

    first: Array
    last: Array
    frequent: Array

    @classmethod
    def none(cls, query: Segment) -> "Postings":
        size = len(query.ids)
        return cls(np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size, bool))

    def choose(self, positions: Array, ranges: tuple[Array, Array], frequent: Array, chosen: Array) -> None:
        self.first[positions[chosen]] = ranges[0][chosen]
        self.last[positions[chosen]] = ranges[1][chosen]
        self.frequent[positions[chosen]] = frequent[chosen]


def look_up(query: Segment, segments: Sequence[Segment], limit: int) -> tuple[list[Postings], Postings]:
    """The postings in each segment, and in the query itself. `limit` is the most for a short seed."""
    across, within = [Postings.none(query) for _ in segments], Postings.none(query)
    rows = np.arange(len(query.keys))
    open_across, open_within = np.ones((2, len(rows)), bool)

    for level, length in enumerate(LEVEL_TOKENS):
        keys, positions = query.keys[rows], query.positions[rows]
        found = [key_ranges(segment.keys, keys, level) for segment in segments]
        own = key_ranges(query.keys, keys, level)
        frequent = sum((last - first for first, last in found), np.zeros(len(rows), np.int64)) > limit
        seldom_repeated = own[1] - own[0] <= REPEATS

        settled_across = seldom_repeated if level >= LONG_LEVEL else ~frequent
        settled_within = seldom_repeated & settled_across
        if length == LEVEL_TOKENS[-1]:
            # There is nothing longer. The first occurrence speaks for all, and each is linked to the last.
            settled_across = seldom_repeated | (rows == own[0])
            apart = (rows > own[0]) & (positions - query.positions[rows - 1] >= length)
            own = np.where(seldom_repeated, own[0], rows - 1), np.where(seldom_repeated, own[1], rows)
            settled_within = seldom_repeated | apart

        for postings, ranges in zip(across, found, strict=True):
            postings.choose(positions, ranges, frequent, open_across & settled_across)
        within.choose(positions, own, frequent, open_within & settled_within)

        open_across, open_within = open_across & ~settled_across, open_within & ~settled_within
        still_open = open_across | open_within
        rows, open_across, open_within = rows[still_open], open_across[still_open], open_within[still_open]
    return across, within
