"""Finding exact wording: every place that has a phrase, and the formulas of a text."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tendrel.contracts.matches import Candidates, Places, Repeats
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel, subroutine
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import Tokens
from tendrel_index.crowding import REPEATS, uncrowded
from tendrel_index.notes import find_across_notes
from tendrel_index.seeds import LONGEST_SEED, key_ranges, seed_keys
from tendrel_index.segments import MARGIN, Segment, first_texts, text_at

SEEDED_TOKENS = 256
"""Only the seeds in this many tokens at the start of a phrase are looked up."""
CHECK_COST = 8
"""Checking a token at a posting costs as much as scanning this many tokens.

The cheaper way is taken, which bounds time and memory.
"""
SCAN_BLOCK = 128
COMMON_PART = 20_000
"""A part of a query that occurs more often than this gives no candidates."""
SHORTEST_FORMULA = 6
LONGEST_FORMULA = 96
HALF = 0.49999
"""A little less than a half, so that rounding does not decide a tie."""


def find_places(ids: Array, surprisal: Array | None, segment: Segment) -> Places:
    """Find a phrase through its rarest seed.

    If it has no seed, as a single character has not, scan the text.
    """
    starts = None if surprisal is None else _seeded_starts(ids, surprisal, segment)
    if starts is None or len(starts) * len(ids) * CHECK_COST > len(segment.ids):
        starts = _scan(segment.ids, ids)
    else:
        runs = segment.ids.take(starts[:, None] + np.arange(len(ids)), mode="clip")  # both ends are margins
        starts = np.sort(starts[(runs == ids).all(axis=1)])
    firsts, lasts = find_across_notes(ids, segment, _scan)
    sizes = np.append(np.full(len(starts), len(ids), np.int32), lasts - firsts)
    revisions, starts = segment.locate(np.append(starts, firsts))
    return Places(revisions, starts, starts + sizes)


def find_wanted_places(ids: Array, surprisal: Array | None, texts: Sequence[tuple[Segment, Array]]) -> Places:
    """Find a phrase in the wanted texts of each segment."""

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
    """Find each half or third of a short query.

    One wrong token can spoil all its seeds, but not every part.
    """
    found = []
    for part in np.array_split(np.arange(len(tokens), dtype=np.int32), 2 if len(tokens) < 9 else 3):
        wording = tokens[part[0] : part[-1] + 1]
        places = find_wanted_places(wording.ids, wording.surprisal, texts)
        counts = np.bincount(places.revision)
        places = places[uncrowded(np.zeros_like(counts), counts, COMMON_PART)[places.revision]]
        start, size = np.full(len(places), part[0]), len(part)
        spans = start, start + size, places.start, places.end
        found.append(
            Candidates(places.revision, *spans, np.ones(len(start), np.float32), np.zeros(len(start), bool))
        )
    return found


def find_formulas(query: Segment, texts: Sequence[tuple[Segment, Array]], min_count: int) -> Repeats:
    """Return the query's formulas, each at its first place, counted in the wanted texts of each segment.

    A formula begins at a frequent seed, and continues as long as half of the seed's occurrences agree. One
    work counts for at most `REPEATS` occurrences there, so that a repetitive work cannot shorten a formula.
    """
    rows = np.unique(key_ranges(query.keys, query.keys, 0)[0])
    starts = np.minimum.reduceat(query.positions, rows) if len(rows) else query.positions
    found = [key_ranges(segment.keys, query.keys[rows], 0) for segment, _ in texts]
    common = sum((last - first for first, last in found), np.zeros(len(rows), np.int64)) >= min_count
    order = np.flatnonzero(common)[np.argsort(starts[common])]
    starts = starts[order]

    by_length = np.zeros((len(starts), LONGEST_FORMULA + 1), np.int32)
    votes, same_before = np.zeros(by_length.shape, np.float32), np.zeros((len(starts), 2))
    for (segment, wanted), (first, last) in zip(texts, found, strict=True):
        postings = (segment.positions, first[order], last[order])
        _tally(
            query.ids, starts, segment.ids, segment.bounds, wanted, *postings, by_length, votes, same_before
        )

    for tally in (by_length[:, ::-1], votes[:, ::-1]):
        np.cumsum(tally, axis=1, dtype=tally.dtype, out=tally)  # the postings that agree at least so far
    half = votes[:, 0] * HALF
    lengths = ((by_length >= min_count) & (votes >= half[:, None])).sum(axis=1) - 1
    lengths = np.minimum(lengths, _periods(query.ids, starts))
    counts = by_length[np.arange(len(starts)), lengths]
    # Wording that nearly always follows the same token is the tail of another formula.
    is_tail = (same_before[:, 0] >= min_count) & (same_before[:, 1] >= half)
    heads = np.flatnonzero((lengths >= SHORTEST_FORMULA) & ~is_tail)
    return _without_nested(Repeats(starts - MARGIN, starts + lengths - MARGIN, counts)[heads])


def _without_nested(formulas: Repeats) -> Repeats:
    """Drop each formula that lies inside a longer formula which accounts for most of its occurrences."""
    absorbed = np.zeros(len(formulas), bool)
    for step in range(1, min(LONGEST_FORMULA, len(formulas))):
        earlier, later = formulas[:-step], formulas[step:]
        absorbed[step:] |= (earlier.end >= later.end) & (2 * earlier.count > later.count)
    return formulas[~absorbed]


def _periods(ids: Array, starts: Array) -> Array:
    """After how many tokens the wording at each start recurs, as a recited name does.

    The result is at least a seed's length.
    """
    runs = sliding_window_view(np.pad(ids, (0, LONGEST_FORMULA)), LONGEST_SEED)
    periods = np.full(len(starts), LONGEST_FORMULA)
    for period in range(LONGEST_FORMULA, LONGEST_SEED - 1, -1):
        periods[(runs[starts] == runs[starts + period]).all(axis=1)] = period
    return periods


@kernel
def _scan(ids: Vector[np.uint32], pattern: Vector[np.uint32]) -> Array:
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


@subroutine
def _may_begin(ids: Array, pattern: Array) -> bool:
    """Whether the first block of `ids` has a place at which both ends of the pattern fit. It vectorises."""
    head, tail, tails, fits = pattern[0], pattern[-1], ids[len(pattern) - 1 :], False
    for position in range(min(SCAN_BLOCK, len(tails))):
        fits |= (ids[position] == head) & (tails[position] == tail)
    return fits


@kernel
def _tally(
    source: Vector[np.uint32],
    starts: Vector[np.int32],
    target: Vector[np.uint32],
    bounds: Vector[np.int32],
    wanted: Vector[np.bool_],
    positions: Vector[np.int32],
    first: Vector[np.int32],
    last: Vector[np.int32],
    by_length: Writable[Matrix[np.int32]],
    votes: Writable[Matrix[np.float32]],
    same_before: Writable[Matrix[np.float64]],
) -> None:
    """Compare the source at each of n `starts` with its postings, `positions[first:last]` of the target.

    Count each posting of a wanted text in `by_length[n, LONGEST_FORMULA + 1]`, under the number of tokens
    that agree. Add its weight to `votes` in the same way. If the token before the posting also agrees, add 1
    and its weight to `same_before[n, 2]`.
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
                    same_before[row, 0] += 1
                    same_before[row, 1] += weight
        for t in postings:
            counts[text_at(bounds, table, t)] = 0
