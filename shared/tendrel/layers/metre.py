"""Verses among lines that may be verse: runs of lines of one length, cut into fours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tendrel.lang import Division, VerseLines
from tendrel.runtime.arrays import Array, Columns

SHORTEST_LINE, LONGEST_LINE = 4, 33
WIDEST_GAP = 3
"""So many code points of space may stand between two lines of a verse."""
LONGEST_LAPSE = 4
SIZE_COSTS = {2: 6, 3: 6, 4: 0, 5: 6, 6: 5}
"""The cost of a verse of so many lines. Nearly all have four."""
SKIP_COSTS = np.array([2.0, 9])
"""The cost of leaving out a line of another length, and a regular one."""
ENDING_COSTS = np.array([1.5, 0, -0.75])
"""What it costs to end a verse at a line of each `finality`."""
CHANGE_COST = 2.0
"""The metre seldom changes inside a verse."""


@dataclass(frozen=True, eq=False)
class Verses(Columns):
    starts: Array
    ends: Array
    lines: Array
    ends_homage: Array


def find_verses(lines: VerseLines | None, divisions: Sequence[Division]) -> Verses:
    """A title or a colophon is no line of verse, though it may be as long as one."""
    if lines is not None and divisions:
        starts, ends = np.array([(it.start, it.closes_at or it.end) for it in divisions]).T
        is_titled = np.searchsorted(starts, lines.ends) > np.searchsorted(
            np.sort(ends), lines.starts, "right"
        )
        lines = VerseLines(*(column[~is_titled] for column in lines))
    if lines is None or not len(lines.starts):
        return Verses(*np.empty((4, 0), np.int64))
    lengths = lines.lengths
    joins = np.append(False, lines.starts[1:] - lines.ends[:-1] <= WIDEST_GAP)
    is_alike = (
        joins & (lengths == np.roll(lengths, 1)) & (lengths >= SHORTEST_LINE) & (lengths <= LONGEST_LINE)
    )
    # Sentences of prose are seldom equally long three times over.
    is_regular = np.any([np.roll(is_alike & np.roll(is_alike, -1), step) for step in (-1, 0, 1)], axis=0)
    # A few lines of other lengths may be verse too if they lie in verse, or have one syllable more or less.
    is_verse = is_regular.copy()
    is_close = joins & (np.abs(lengths - np.roll(lengths, 1)) <= 1)
    for _ in range(2):
        is_verse |= np.roll(is_verse, 1) & is_close | np.roll(is_verse & is_close, -1)
    places, run_of = np.arange(len(lengths)), np.cumsum(~joins)
    before = np.maximum.accumulate(np.where(is_verse, places, -LONGEST_LAPSE - 2))
    after = np.minimum.accumulate(np.where(is_verse, places, len(places) + LONGEST_LAPSE + 1)[::-1])[::-1]
    is_inside = run_of.take(before, mode="clip") == run_of.take(after, mode="clip")
    is_verse |= is_inside & (after - before <= LONGEST_LAPSE + 1)

    firsts = np.flatnonzero(is_verse & ~(np.roll(is_verse, 1) & joins))
    stops = np.flatnonzero(is_verse & ~np.roll(is_verse & joins, -1)) + 1
    changes = np.append(0, np.cumsum(np.abs(np.diff(lengths)) > 1) * CHANGE_COST)
    is_long, skips = stops - firsts >= 4, SKIP_COSTS[is_regular.astype(int)]
    costs = [it.tolist() for it in (ENDING_COSTS[lines.finality + 1], changes, skips)]
    sizes = np.zeros(len(lengths), np.int64)
    for first, stop in zip(firsts[is_long].tolist(), stops[is_long].tolist(), strict=True):
        sizes[first:stop] = _cut(*(it[first:stop] for it in costs))
    lasts = np.flatnonzero(sizes > 1)
    starts = lines.starts[lasts - sizes[lasts] + 1]
    return Verses(starts, lines.ends[lasts], sizes[lasts], lines.homage_ends[lasts])


def _cut(endings: list[float], changes: list[float], skips: list[float]) -> list[int]:
    """Cut a run of lines at the least cost. Each verse's last line gets its size, and other lines 0 or 1.

    For each line, `endings` has the cost of ending a verse there, `skips` that of leaving it out, and
    `changes` the running cost of the changes of metre. It is no kernel, since the gateway has no Numba.
    """
    best, chosen = [0.0], [0]
    for stop, (ending, change, skip) in enumerate(zip(endings, changes, skips, strict=True), 1):
        least, taken = best[-1] + skip, 1
        for size, cost in SIZE_COSTS.items():
            if (
                size <= stop
                and (total := best[-size] + cost + ending + change - changes[stop - size]) < least
            ):
                least, taken = total, size
        best.append(least)
        chosen.append(taken)
    sizes, stop = [0] * len(endings), len(endings)
    while stop:
        sizes[stop - 1] = chosen[stop]
        stop -= chosen[stop]
    return sizes
