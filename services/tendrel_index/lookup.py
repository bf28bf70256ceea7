"""Choosing, for each place in a text, the postings that it is compared with.

A stock phrase that occurs n times makes n² pairs. So a frequent seed escalates to a longer run of tokens,
until few enough places share it. Whether it is frequent is decided for each work, by the rule of `crowding`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import kernel
from tendrel_index.crowding import REPEATS, share_of
from tendrel_index.seeds import LEVEL_TOKENS, key_ranges
from tendrel_index.segments import Segment, first_texts, text_at

LONG_LEVEL = 2
"""From this level on, wording links any number of works."""

Ranges = tuple[Array, Array]


@dataclass
class Postings:
    """Positions of the query's `ids`, each with a range of a segment's `positions`."""

    segment: Segment
    _rows: list[Array] = field(default_factory=list)
    _picked: list[Array] = field(default_factory=list)

    def choose(self, sources: Array, ranges: Ranges, chosen: Array, *, frequent: bool) -> None:
        rows = np.flatnonzero(chosen & (ranges[0] < ranges[1]))
        columns = sources[rows], ranges[0][rows], ranges[1][rows], np.full(len(rows), frequent)
        self._rows.append(np.stack(columns, axis=1, dtype=np.int32))

    def choose_picked(self, sources: Array, ranges: Ranges, picked: Array) -> None:
        """Ranges of some `picked` positions, which are numbered on from the segment's own."""
        shift = len(self.segment.positions) + sum(map(len, self._picked))
        self._picked.append(picked)
        self.choose(
            sources, (ranges[0] + shift, ranges[1] + shift), np.ones(len(sources), bool), frequent=False
        )

    def arrays(self) -> tuple[Array, Array]:
        """int32[n, 4] of source, first, last and frequent, in the order of the query, and the picked."""
        rows = np.concatenate(self._rows)
        order = np.sort(rows[:, 0].astype(np.int64) << 32 | np.arange(len(rows))).astype(np.int32)
        return rows.take(order, axis=0), np.concatenate([np.empty(0, np.int32), *self._picked])


def look_up(
    query: Segment, texts: Sequence[tuple[Segment, Array]], limit: int, *, is_stored: bool
) -> tuple[list[Postings], Postings]:
    """The postings in each segment's wanted texts, and in the query itself.

    `limit` is the most for a short seed. If the query `is_stored`, its own occurrences count towards it.
    """
    across, within = [Postings(segment) for segment, _ in texts], Postings(query)
    rows = np.arange(len(query.keys))
    open_across, open_within = np.ones((2, len(rows)), bool)

    for level, length in enumerate(LEVEL_TOKENS):
        keys, positions = query.keys[rows], query.positions[rows]
        found = [key_ranges(segment.keys, keys, level) for segment, _ in texts]
        own = key_ranges(query.keys, keys, level)
        seldom_repeated = own[1] - own[0] <= REPEATS
        is_long, is_last = level >= LONG_LEVEL, length == LEVEL_TOKENS[-1]

        # At the last level there is nothing longer, and the first occurrence speaks for all.
        asking = open_across & (seldom_repeated | (not is_long) | (is_last & (rows == own[0])))
        room = limit - (own[1] - own[0]) * is_stored
        # Most seeds are within the limit even if every posting counts, and need no count by works.
        crowded = sum((last - first for first, last in found), np.zeros(len(rows), np.int64)) > room
        counted = np.flatnonzero(crowded & (room >= 0))
        frequent, left_out = crowded.copy(), crowded.copy()
        if len(counted):
            _, examples, labels = np.unique(own[0][counted], return_index=True, return_inverse=True)
            by_key = [(first[counted[examples]], last[counted[examples]]) for first, last in found]
            picks, full, partial = _pick(texts, by_key, room[counted[examples]], share_of(limit))
            frequent[counted], left_out[counted] = full[labels], partial[labels]
            labels = labels[asking[counted]]
            for postings, (picked, ends) in zip(across, picks, strict=True):
                postings.choose_picked(
                    positions[counted[asking[counted]]], (ends[labels], ends[labels + 1]), picked
                )
        for postings, ranges in zip(across, found, strict=True):
            postings.choose(positions, ranges, asking & ~crowded, frequent=False)
            if is_long:
                postings.choose(positions, ranges, asking & left_out, frequent=True)

        settled_within = seldom_repeated & (is_long | ~frequent)
        if is_last:  # each occurrence is linked to the one before
            apart = (rows > own[0]) & (positions - query.positions[rows - 1] >= length)
            own = np.where(seldom_repeated, own[0], rows - 1), np.where(seldom_repeated, own[1], rows)
            settled_within = seldom_repeated | apart
        repeated = open_within & settled_within & ((own[0] != rows) | (own[1] != rows + 1))
        within.choose(positions, own, repeated & ~frequent, frequent=False)
        within.choose(positions, own, repeated & frequent, frequent=True)

        open_across = open_across & ~(asking & (is_long | ~left_out))
        open_within = open_within & ~settled_within
        still_open = open_across | open_within
        rows, open_across, open_within = rows[still_open], open_across[still_open], open_within[still_open]
    return across, within


def _pick(
    texts: Sequence[tuple[Segment, Array]], found: list[Ranges], room: Array, share: int
) -> tuple[list[tuple[Array, Array]], Array, Array]:
    """For some keys, each with its range in each segment, the postings of the works where it is not frequent.

    Also returns which keys are frequent for every work, and which for any.
    """
    room = room.astype(np.int64)
    arguments = [
        (segment.positions, segment.bounds, wanted, *ranges, share, room)
        for (segment, wanted), ranges in zip(texts, found, strict=True)
    ]
    for each in arguments:
        _count_shares(*each)
    left_out = room < 0
    return [_uncrowded_postings(*each, left_out) for each in arguments], room < 0, left_out


@kernel
def _count_shares(
    positions: Array, bounds: Array, wanted: Array, first: Array, last: Array, share: int, room: Array
) -> None:
    """Take from int64[k] `room` the postings `positions[first:last]`, up to `share` of each wanted text."""
    table = first_texts(bounds)
    counts, counted_for = np.zeros(len(wanted), np.int64), np.full(len(wanted), -1)
    for key in range(len(first)):
        for posting in range(first[key], last[key]):
            if room[key] < 0:
                break
            text = text_at(bounds, table, positions[posting])
            if wanted[text]:
                counts[text] = counts[text] + 1 if counted_for[text] == key else 1
                counted_for[text] = key
                room[key] -= counts[text] <= share


@kernel
def _uncrowded_postings(
    positions: Array,
    bounds: Array,
    wanted: Array,
    first: Array,
    last: Array,
    share: int,
    room: Array,
    left_out: Array,
) -> tuple[Array, Array]:
    """Return the postings of the wanted texts whose count beyond `share` fits the `room` that is left.

    Those of a key lie between two of the int64[k + 1] ends. Set bool[k] `left_out` if a text does not fit.
    """
    table, picked, ends = first_texts(bounds), [np.int32(0)][:0], np.zeros(len(first) + 1, np.int64)
    counts, counted_for = np.zeros(len(wanted), np.int64), np.full(len(wanted), -1)
    for key in range(len(first)):
        if room[key] >= 0:
            for posting in range(first[key], last[key]):
                text = text_at(bounds, table, positions[posting])
                counts[text] = counts[text] + 1 if counted_for[text] == key else 1
                counted_for[text] = key
            for posting in range(first[key], last[key]):
                text = text_at(bounds, table, positions[posting])
                if wanted[text] and counts[text] - share <= room[key]:
                    picked.append(positions[posting])
                elif wanted[text]:
                    left_out[key] = True
        ends[key + 1] = len(picked)
    return np.array(picked, np.int32), ends
