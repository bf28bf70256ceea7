"""Matching a pattern, given the places of its wordings. Nothing is ever tried twice.

The first pass goes backwards through the pattern, and finds for each part the positions from which the rest
matches. The second goes forwards from every start at once, and at each choice takes the preferred way that is
known to succeed. So the hits are those of a backtracking regular expression, at a cost for each part that
follows only the number of places.

The texts are spread along one line, each at a multiple of 2**32, so that no gap reaches out of its text.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.patterns import AnyBut, Chain, Choice, Gap, Pattern, Wording

WordingPlaces = Mapping[Wording, tuple[Array, Array]]
"""Where each wording begins and ends, in the order of the beginnings, of which no two are equal."""
Step = Callable[[Array], Array]
"""From the positions where a part of the pattern begins to those where it ends."""


class _Positions(NamedTuple):
    """A set of positions, as sorted half-open ranges that do not overlap."""

    lows: Array
    highs: Array

    @classmethod
    def covering(cls, lows: Array, highs: Array) -> Self:
        """The ranges may overlap, and be in any order."""
        lows, highs = np.sort(lows, kind="stable"), np.sort(highs, kind="stable")
        opens = np.append(True, lows[1:] > highs[:-1])[: len(lows)]
        return cls(lows[opens], highs[np.roll(opens, -1)])

    def has(self, positions: Array) -> Array:
        following = np.append(self.lows, np.iinfo(np.int64).max)
        return np.asarray(following[np.searchsorted(self.highs, positions, "right")] <= positions)

    def first_from(self, positions: Array) -> Array:
        return np.asarray(np.maximum(positions, self.lows[np.searchsorted(self.highs, positions, "right")]))

    def last_up_to(self, positions: Array) -> Array:
        highs = self.highs[np.searchsorted(self.lows, positions, "right") - 1]
        return np.asarray(np.minimum(positions, highs - 1))

    def without(self, positions: Array) -> Self:
        inside = np.unique(positions[self.has(positions)])
        lows, highs = np.sort(np.append(self.lows, inside + 1)), np.sort(np.append(self.highs, inside))
        return type(self)(lows[lows < highs], highs[lows < highs])


def match(pattern: Pattern, places: WordingPlaces, firsts: Array, lasts: Array) -> tuple[Array, Array]:
    """The starts and ends of the hits, from left to right, of which none overlaps another.

    The texts lie from `firsts` up to `lasts`, in order. Only a wording can reach from one text into the next.
    """
    bases = np.arange(len(firsts), dtype=np.int64) << 32
    shifts, spread = bases - firsts, {}
    for wording, (starts, ends) in places.items():
        inside = slice(*np.searchsorted(starts, [firsts[0], lasts[-1]]))
        starts, ends = starts[inside], ends[inside]
        first_texts, last_texts = np.searchsorted(firsts, starts, "right"), np.searchsorted(firsts, ends)
        spread[wording] = starts + shifts[first_texts - 1], ends + shifts[last_texts - 1]

    before, step = _prepare(pattern, _Positions(bases, lasts + shifts + 1), spread)
    base = (before.highs + (1 << 31)) >> 32 << 32  # a gap may have reached back past the text's start
    starts = ranges(np.minimum(np.maximum(before.lows, base), before.highs), before.highs)
    ends = step(starts)
    is_hit = _without_overlaps(starts, ends)
    return starts[is_hit] - shifts[starts[is_hit] >> 32], ends[is_hit] - shifts[ends[is_hit] >> 32]


def _prepare(part: Pattern, after: _Positions, places: WordingPlaces) -> tuple[_Positions, Step]:
    """The positions from which the part can reach one of `after`, and the way that it prefers to go."""
    deadlines.check()
    match part:
        case Wording():
            fits = after.has(places[part][1])
            starts, ends = places[part][0][fits], places[part][1][fits]
            return _Positions(starts, starts + 1), lambda at: ends[np.searchsorted(starts, at)]
        case Gap(least, most, is_lazy):
            before = _Positions.covering(after.lows - most, after.highs - least)
            return before, lambda at: after.first_from(at + least) if is_lazy else after.last_up_to(at + most)
        case AnyBut(tokens):
            refused = np.concatenate([places[token][0] for token in tokens])
            return _Positions(after.lows - 1, after.highs - 1).without(refused), lambda at: at + 1
        case Chain(parts):
            steps: list[Step] = []
            for inner in reversed(parts):
                after, step = _prepare(inner, after, places)
                steps.insert(0, step)
            return after, lambda at: _in_turn(steps, at)
        case Choice(options):
            ways = [_prepare(option, after, places) for option in options]
            lows, highs = map(np.concatenate, zip(*(before for before, _ in ways), strict=True))
            return _Positions.covering(lows, highs), lambda at: _by_first_way(ways, at)


def _in_turn(steps: Sequence[Step], at: Array) -> Array:
    for step in steps:
        deadlines.check()
        at = step(at)
    return at


def _by_first_way(ways: Sequence[tuple[_Positions, Step]], at: Array) -> Array:
    ends, undecided = np.empty_like(at), np.arange(len(at))
    for before, step in ways:
        fits = before.has(at[undecided])
        ends[undecided[fits]] = step(at[undecided[fits]])
        undecided = undecided[~fits]
    return ends


def _without_overlaps(starts: Array, ends: Array) -> Array:
    """Which matches a reader takes who goes on from the end of each.

    A match that no earlier one reaches into is taken. From those, jumps of doubling length find the rest.
    """
    is_taken = np.ones(len(starts) + 1, bool)
    is_taken[1:-1] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
    jumps = np.append(np.searchsorted(starts, ends), len(starts))
    while not is_taken[reached := jumps[is_taken]].all():
        is_taken[reached] = True
        jumps = jumps[jumps]
    return is_taken[:-1]
