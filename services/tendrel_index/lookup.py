"""Choosing, for each place in a text, the postings that it is compared with.

A formula that occurs n times makes n² pairs. So a frequent seed is lengthened, level by level, until few
enough places share it. The rule of `crowding` decides for each work whether a seed is frequent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tendrel.runtime.arrays import Array, sort_order
from tendrel.runtime.kernels import Vector, Writable, kernel
from tendrel_index.crowding import REPEATS, share_of
from tendrel_index.seeds import LEVEL_TOKENS, key_ranges
from tendrel_index.segments import Segment, first_texts, text_at

LONG_LEVEL = 2
"""From this level on, shared wording is long enough to be paired however many works have it."""
STOCK_REPEATS = 6
"""A work counts for at most so many occurrences of stock wording, so no work makes wording stock alone."""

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
        """Add ranges of the `picked` positions, whose numbers continue after the segment's own positions."""
        shift = len(self.segment.positions) + sum(map(len, self._picked))
        self._picked.append(picked)
        self.choose(
            sources, (ranges[0] + shift, ranges[1] + shift), np.ones(len(sources), bool), frequent=False
        )

    def arrays(self) -> tuple[Array, Array]:
        """Return the ranges in the order of the query, and the picked positions.

        The ranges are int32[n, 4]: source, first, last and frequent.
        """
        rows = np.concatenate(self._rows)
        return rows.take(sort_order(rows[:, 0]), axis=0), np.concatenate(
            [np.empty(0, np.int32), *self._picked]
        )


def look_up(
    query: Segment,
    texts: Sequence[tuple[Segment, Array]],
    limit: int,
    *,
    is_stored: bool,
    stock: Array | None = None,
) -> tuple[list[Postings], Postings]:
    """Return the postings in each segment's wanted texts, and the postings in the query itself.

    `limit` is the most postings for a short seed. If the query `is_stored`, its own occurrences count too.
    The seeds that the mask `stock` has are looked up only at the last level.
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

        # At the last level there is nothing longer, and only the first occurrence is looked up.
        asking = open_across & (seldom_repeated | (not is_long) | (is_last & (rows == own[0])))
        waits = stock[rows] & (not is_last) if stock is not None else np.False_
        asking &= ~waits
        room = limit - (own[1] - own[0]) * is_stored
        # Most seeds are within the limit even if every posting counts, and need no count by works.
        crowded = sum((last - first for first, last in found), np.zeros(len(rows), np.int64)) > room
        counted = np.flatnonzero(crowded & (room >= 0) & ~waits)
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

        settled_within = seldom_repeated & (is_long | ~frequent) & ~waits
        if is_last:  # each occurrence is paired with the previous occurrence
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


def find_stock(query: Segment, texts: Sequence[tuple[Segment, Array]], count: int) -> Array:
    """Return where the query has wording of level 1 that it and the texts have `count` times together."""
    first, last = key_ranges(query.keys, query.keys, 1)
    rows = np.flatnonzero(first == np.arange(len(first)))
    room = count - 1 - np.minimum(last[rows] - rows, STOCK_REPEATS).astype(np.int64)
    for segment, wanted in texts:
        ranges = key_ranges(segment.keys, query.keys[rows], 1)
        _count_shares(segment.positions, segment.bounds, wanted, *ranges, STOCK_REPEATS, room)
    return np.asarray(query.positions[np.repeat(room < 0, last[rows] - rows)])


def _pick(
    texts: Sequence[tuple[Segment, Array]], found: list[Ranges], room: Array, share: int
) -> tuple[list[tuple[Array, Array]], Array, Array]:
    """Return each key's postings in the works for which the key is not frequent.

    `found` has the keys' ranges in each segment. Also return which keys are frequent for every work, and
    which are frequent for any work.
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
    positions: Vector[np.int32],
    bounds: Vector[np.int32],
    wanted: Vector[np.bool_],
    first: Vector[np.int32],
    last: Vector[np.int32],
    share: int,
    room: Writable[Vector[np.int64]],
) -> None:
    """Subtract each key's postings from its `room`, counting at most `share` for each wanted text."""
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
    positions: Vector[np.int32],
    bounds: Vector[np.int32],
    wanted: Vector[np.bool_],
    first: Vector[np.int32],
    last: Vector[np.int32],
    share: int,
    room: Vector[np.int64],
    left_out: Writable[Vector[np.bool_]],
) -> tuple[Array, Array]:
    """Return the postings of each wanted text whose count beyond `share` fits in the remaining `room`.

    Also return int64[k + 1] ends: the postings of key i lie from `ends[i]` up to `ends[i + 1]`. Set
    `left_out` for a key if any text does not fit.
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
