"""Exact wording: every place that has it, and the stock phrases of a text."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tendrel.contracts.matches import Candidates, Places, Repeats
from tendrel.runtime.arrays import Array, frozen
from tendrel.runtime.kernels import kernel
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import Tokens
from tendrel_index.crowding import REPEATS, uncrowded
from tendrel_index.seeds import LONGEST_SEED, key_ranges, seed_keys
from tendrel_index.segments import MARGIN, Segment, first_texts, text_at

SEEDED_TOKENS = 256
"""Of longer wording, the seeds of so many tokens are looked up."""
CHECK_COST = 8
"""A token checked at a seed's posting counts as so many scanned, which bounds a check's time and memory."""
SCAN_BLOCK = 128
COMMON_PART = 20_000
"""A part that occurs more often than this points nowhere."""
SHORTEST_FORMULA = 6
LONGEST_FORMULA = 96
HALF = 0.49999
"""Less a little, so that rounding does not decide a tie."""


def find_places(ids: Array, surprisal: Array | None, segment: Segment) -> Places:
    """Through the rarest seed of the tokens. Without one, as for a single character, by a scan."""
    starts = None if surprisal is None else _seeded_starts(ids, surprisal, segment)
    if starts is None or len(starts) * len(ids) * CHECK_COST > len(segment.ids):
        return Places(*segment.locate(_scan(segment.ids, frozen(ids))))
    runs = segment.ids.take(starts[:, None] + np.arange(len(ids)), mode="clip")  # both ends are margins
    return Places(*segment.locate(np.sort(starts[(runs == ids).all(axis=1)])))


def find_wanted_places(ids: Array, surprisal: Array | None, texts: Sequence[tuple[Segment, Array]]) -> Places:
    """In the wanted texts of each segment."""

    def find(text: tuple[Segment, Array]) -> Places:
        segment, wanted = text
        places = find_places(ids, surprisal, segment)
        return places[np.isin(places.revision, segment.revisions[wanted])]

    return Places.concatenate(parallel_map(find, texts))


def _seeded_starts(ids: Array, surprisal: Array, segment: Segment) -> Array | None:
    keys, offsets = seed_keys(ids[:SEEDED_TOKENS], surprisal[:SEEDED_TOKENS])
    if not len(keys):
        return None
    first, last = key_ranges(segment.keys, keys, 0)
    rarest = np.argmin(last - first)
    return np.asarray(segment.positions[first[rarest] : last[rarest]] - offsets[rarest])


def find_parts(tokens: Tokens, texts: Sequence[tuple[Segment, Array]]) -> list[Candidates]:
    """Where a half or a third of a short query occurs. One slip can spoil its seeds, but not each part."""
    found = []
    for part in np.array_split(np.arange(len(tokens), dtype=np.int32), 2 if len(tokens) < 9 else 3):
        wording = tokens[part[0] : part[-1] + 1]
        places = find_wanted_places(wording.ids, wording.surprisal, texts)
        counts = np.bincount(places.revision)
        places = places[uncrowded(np.zeros_like(counts), counts, COMMON_PART)[places.revision]]
        start, size = np.full(len(places), part[0]), len(part)
        spans = start, start + size, places.start, places.start + size
        found.append(
            Candidates(places.revision, *spans, np.ones(len(start), np.float32), np.zeros(len(start), bool))
        )
    return found


def find_formulas(query: Segment, texts: Sequence[tuple[Segment, Array]], min_count: int) -> Repeats:
    """The query's stock phrases, each at its first place, counted in the wanted texts of each segment.

    A formula begins at a frequent seed, and goes on for as long as half of that seed's occurrences do. In
    that vote a work weighs `REPEATS` occurrences at most, so that its litany cuts no formula short.
    """
    rows = np.unique(key_ranges(query.keys, query.keys, 0)[0])
    starts = np.minimum.reduceat(query.positions, rows) if len(rows) else query.positions
    found = [key_ranges(segment.keys, query.keys[rows], 0) for segment, _ in texts]
    common = sum((last - first for first, last in found), np.zeros(len(rows), np.int64)) >= min_count
    order = np.flatnonzero(common)[np.argsort(starts[common])]
    starts = starts[order]

    by_length = np.zeros((len(starts), LONGEST_FORMULA + 1), np.int32)
    votes, led_alike = np.zeros(by_length.shape, np.float32), np.zeros((len(starts), 2))
    for (segment, wanted), (first, last) in zip(texts, found, strict=True):
        postings = (segment.positions, first[order], last[order])
        _tally(query.ids, starts, segment.ids, segment.bounds, wanted, *postings, by_length, votes, led_alike)

    for tally in (by_length[:, ::-1], votes[:, ::-1]):
        np.cumsum(tally, axis=1, dtype=tally.dtype, out=tally)  # now those that agree at least so far
    half = votes[:, 0] * HALF
    lengths = ((by_length >= min_count) & (votes >= half[:, None])).sum(axis=1) - 1
    lengths = np.minimum(lengths, _periods(query.ids, starts))
    counts = by_length[np.arange(len(starts)), lengths]
    # What nearly always follows the same token is the tail of another formula.
    is_tail = (led_alike[:, 0] >= min_count) & (led_alike[:, 1] >= half)
    heads = np.flatnonzero((lengths >= SHORTEST_FORMULA) & ~is_tail)
    return _unabsorbed(Repeats(starts - MARGIN, starts + lengths - MARGIN, counts)[heads])


def _unabsorbed(formulas: Repeats) -> Repeats:
    """Without those that lie inside another which accounts for most of their occurrences."""
    absorbed = np.zeros(len(formulas), bool)
    for step in range(1, min(LONGEST_FORMULA, len(formulas))):
        earlier, later = formulas[:-step], formulas[step:]
        absorbed[step:] |= (earlier.end >= later.end) & (2 * earlier.count > later.count)
    return formulas[~absorbed]


def _periods(ids: Array, starts: Array) -> Array:
    """How soon the wording at each start recurs, as a recited name does; a seed's length at least."""
    runs = sliding_window_view(np.pad(ids, (0, LONGEST_FORMULA)), LONGEST_SEED)
    periods = np.full(len(starts), LONGEST_FORMULA)
    for period in range(LONGEST_FORMULA, LONGEST_SEED - 1, -1):
        periods[(runs[starts] == runs[starts + period]).all(axis=1)] = period
    return periods


@kernel
def _scan(ids: Array, pattern: Array) -> Array:
    """Return int32[n]: where `pattern` begins in `ids`, by Knuth, Morris and Pratt, so in linear time."""
    fallback = np.zeros(len(pattern) + 1, np.int32)
    for end in range(2, len(pattern) + 1):
        matched = fallback[end - 1]
        while matched and pattern[matched] != pattern[end - 1]:
            matched = fallback[matched]
        fallback[end] = matched + (pattern[matched] == pattern[end - 1])
    places, matched = [np.int32(0)][:0], 0
    for block in range(0, len(ids), SCAN_BLOCK):
        if not matched and not _may_begin(ids[block:], pattern):
            continue
        for position in range(block, min(block + SCAN_BLOCK, len(ids))):
            while matched and pattern[matched] != ids[position]:
                matched = fallback[matched]
            matched += pattern[matched] == ids[position]
            if matched == len(pattern):
                places.append(np.int32(position + 1 - matched))
                matched = fallback[matched]
    return np.array(places, np.int32)


@kernel
def _may_begin(ids: Array, pattern: Array) -> bool:
    """Whether the first block of `ids` has a place at which both ends of the pattern fit. It vectorises."""
    head, tail, tails, fits = pattern[0], pattern[-1], ids[len(pattern) - 1 :], False
    for position in range(min(SCAN_BLOCK, len(tails))):
        fits |= (ids[position] == head) & (tails[position] == tail)
    return fits


@kernel
def _tally(
    source: Array,
    starts: Array,
    target: Array,
    bounds: Array,
    wanted: Array,
    positions: Array,
    first: Array,
    last: Array,
    by_length: Array,
    votes: Array,
    led_alike: Array,
) -> None:
    """Compare the source at each of n `starts` with its postings, `positions[first:last]` of the target.

    Add each in a wanted text to `by_length[n, LONGEST_FORMULA + 1]` by how far it agrees, and its weight to
    `votes` likewise. If the token before it agrees, add 1 and its weight to `led_alike[n, 2]`.
    """
    table, counts = first_texts(bounds), np.zeros(len(wanted), np.int64)
    for row in range(len(starts)):
        s, postings = starts[row], positions[first[row] : last[row]]
        for t in postings:
            counts[text_at(bounds, table, t)] += 1
        for t in postings:
            text = text_at(bounds, table, t)
            if wanted[text]:
                length, weight = 0, min(1.0, REPEATS / counts[text])
                while (
                    length < LONGEST_FORMULA
                    and source[s + length]
                    and source[s + length] == target[t + length]
                ):
                    length += 1
                by_length[row, length] += 1
                votes[row, length] += weight
                if source[s - 1] != 0 and source[s - 1] == target[t - 1]:
                    led_alike[row, 0] += 1
                    led_alike[row, 1] += weight
        for t in postings:
            counts[text_at(bounds, table, t)] = 0
