"""The wording that two texts share and that neither repeats: fixed points from which to compare them.

This is NumPy and no kernel, since the gateway has no Numba.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np

from tendrel.runtime.arrays import MULTIPLIER, Array, distinct, scrambled

LONGEST_BREAK = 60
"""Inside a section, at most so many tokens lie between two matches."""
LEAST_MATCHED = 0.4
"""The share of a section that is the same in both texts. Less is a formula in two different passages."""


def ngram_hashes(ids: Array, size: int) -> Array:
    """uint64: the hash of the `size` tokens that begin at each place."""
    count, scrambled_ids = max(0, len(ids) - size + 1), scrambled(ids)
    hashes = np.zeros(count, np.uint64)
    for step in range(size):
        hashes *= MULTIPLIER
        hashes += scrambled_ids[step : step + count]
    return hashes


def unique_matches(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """The places of the hashes that each side has exactly once, in the order of `ours`."""
    examples, labels = distinct(np.concatenate([ours, theirs]))
    first, second, size = labels[: len(ours)], labels[len(ours) :], len(examples)
    is_unique = (np.bincount(first, minlength=size) == 1) & (np.bincount(second, minlength=size) == 1)
    places = np.zeros(size, np.int64)
    places[second] = np.arange(len(second))
    here = np.flatnonzero(is_unique[first])
    return here, places[first[here]]


def diagonal_runs(here: Array, there: Array) -> Array:
    """int[n, 3]: for each run of matches that follow each other in both texts, its starts and its size."""
    firsts = np.flatnonzero((np.diff(here, prepend=-2) != 1) | (np.diff(there, prepend=-2) != 1))
    return np.column_stack([here[firsts], there[firsts], np.diff(firsts, append=len(here))])


def sections(here: Array, there: Array, size: int, shortest: int) -> Iterator[tuple[Array, Array]]:
    """Matches of n-grams of a size that follow each other closely in both texts, over so many tokens.

    Each section ends with the places just past its last n-gram.
    """
    steps = np.diff(there)
    breaks = np.flatnonzero((np.diff(here) > LONGEST_BREAK) | (steps <= 0) | (steps > LONGEST_BREAK)) + 1
    lows, highs = np.append(0, breaks), np.append(breaks, len(here))
    for low, high in np.column_stack([lows, highs])[highs - lows + size > shortest].tolist():
        ours, theirs = (np.append(it[low:high], it[high - 1] + size) for it in (here, there))
        if np.diff(theirs).clip(max=size).sum() >= LEAST_MATCHED * (theirs[-1] - theirs[0]):
            yield ours, theirs


def heaviest_chain(places: Array, weights: Array) -> Array:
    """The rows, of the greatest total weight, whose `places` rise from each to the next."""
    ends: list[int] = []  # of the best chains so far. Their `totals` rise with them.
    totals: list[float] = []
    lasts: list[int] = []
    previous = []
    for row, (place, weight) in enumerate(zip(places.tolist(), weights.tolist(), strict=True)):
        slot = bisect_left(ends, place)
        previous.append(lasts[slot - 1] if slot else -1)
        total = weight + (totals[slot - 1] if slot else 0)
        if slot == len(ends) or ends[slot] > place or totals[slot] < total:
            beaten = slice(slot, bisect_right(totals, total, slot))
            ends[beaten], totals[beaten], lasts[beaten] = [place], [total], [row]
    chain, row = [], lasts[-1] if lasts else -1
    while row >= 0:
        chain.append(row)
        row = previous[row]
    return np.array(chain[::-1], np.int64)


def ordered_matches(ours: Array, theirs: Array, size: int) -> Array:
    """The `diagonal_runs` of the unique n-grams of two texts' ids that keep most of them in one order."""
    runs = diagonal_runs(*unique_matches(ngram_hashes(ours, size), ngram_hashes(theirs, size)))
    return np.asarray(runs[heaviest_chain(runs[:, 1], runs[:, 2])])
