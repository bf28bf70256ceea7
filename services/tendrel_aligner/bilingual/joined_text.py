"""The text to search: stretches joined end to end, and the spans in them that are nearest to a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tendrel.encoder import NONE, WORD, Encoder
from tendrel.runtime.arrays import Array, among_first
from tendrel.runtime.kernels import Matrix, Vector, kernel
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE

LONG_CLAUSE = 9
"""A span may also begin or end inside a clause of this many tokens, after a word that often ends one."""
OFTEN_PAUSES = 0.15
UNPUNCTUATED = 24
"""In a run of this many tokens with no such place, a span may begin or end at every fourth token."""
LENGTH_RANGE = 2.7
"""A span may be this many times as long or as short as expected."""
LENGTH_PRIOR = 0.08
ENDS_PER_START = 2


@dataclass(frozen=True, eq=False)
class JoinedText:
    """Each stretch comes after one blank token, whose flags say whether a span may begin there."""

    encoder: Encoder
    rows: Array
    flags: Array
    firsts: Array
    """Where each stretch's own tokens begin."""

    @classmethod
    def of(cls, encoder: Encoder, stretches: Sequence[tuple[Array, Array, bool]]) -> Self:
        """Each stretch is given as its ids, its flags, and whether a span may begin at its first token."""
        closed = np.uint8(ENDS_CLAUSE | ENDS_SENTENCE)
        ids = np.concatenate([np.append(np.uint32(0), ids) for ids, _, _ in stretches])
        flags = np.concatenate([np.append(closed * opens, flags) for _, flags, opens in stretches])
        firsts = np.cumsum([1, *(len(ids) + 1 for ids, _, _ in stretches)])[:-1]
        rows = encoder.vocabulary.rows(ids, flags)
        rows[firsts - 1] = NONE
        return cls(encoder, rows, flags, firsts)

    def stretch_of(self, positions: Array) -> Array:
        return np.asarray(np.searchsorted(self.firsts, positions, "right") - 1)

    def limits(self, positions: Array) -> tuple[Array, Array]:
        """The start and the end of the stretch around each position."""
        stretch = self.stretch_of(positions)
        return self.firsts[stretch], np.append(self.firsts[1:] - 1, len(self.rows))[stretch]

    @cached_property
    def cuts(self) -> Array:
        return clause_cuts(self.encoder, self.rows, self.flags)

    @cached_property
    def _pieces(self) -> tuple[Array, Array]:
        """The vector from each cut to the next, and how far a span from that cut may reach."""
        return self.encoder.sums(self.rows, self.cuts[:-1], self.cuts[1:]), self.limits(self.cuts)[1]

    def nearest(self, query: Array, expected: float, most: int, each: int) -> tuple[Array, Array]:
        """Return the starts and ends of up to `most` spans, best first, with at most `each` at one place."""
        ends, scores = _best_ends(*self._pieces, self.cuts, query, expected)
        starts, ends, scores = np.repeat(self.cuts[:-1], ENDS_PER_START), ends.ravel(), scores.ravel()
        order = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(ends), most * each)]
        places = (starts[order] + ends[order]) // int(3 * expected + 16)
        order = order[among_first(places, each)][:most]
        return starts[order], ends[order]


def clause_cuts(encoder: Encoder, rows: Array, flags: Array) -> Array:
    """Return the positions where a span may begin or end.

    They are the ends of clauses, the likely pauses in long clauses, and every fourth token in a long run that
    has neither.
    """
    is_cut = flags & ENDS_CLAUSE > 0
    is_cut |= (encoder.pauses[rows[:, WORD]] >= OFTEN_PAUSES) & (run_lengths(is_cut) >= LONG_CLAUSE)
    is_cut[3::4] |= run_lengths(is_cut)[3::4] >= UNPUNCTUATED
    return np.flatnonzero(is_cut) + 1


def run_lengths(is_end: Array) -> Array:
    """For each token, the length of the run that it lies in."""
    lengths = np.diff(np.flatnonzero(np.append(is_end[:-1], True)), prepend=-1)
    return np.repeat(lengths, lengths)


def non_overlapping(starts: Array, ends: Array, scores: Array, most: int) -> Array:
    """Return the rows of the best spans that overlap no better span, best first."""
    order = np.argsort(-scores, kind="stable")
    kept: list[int] = []
    while len(order) and len(kept) < most:
        kept.append(best := order[0])
        order = order[(starts[order] >= ends[best]) | (ends[order] <= starts[best])]
    return np.array(kept, np.int64)


@kernel
def _best_ends(
    pieces: Matrix[np.float32],
    limits: Vector[np.int64],
    cuts: Vector[np.int64],
    query: Vector[np.float32],
    expected: float,
) -> tuple[Array, Array]:
    """Return the best ends of the spans from each cut, or 0, and their scores.

    Both arrays are [pieces, ENDS_PER_START].
    """
    ends = np.zeros((len(pieces), ENDS_PER_START), np.int64)
    scores = np.full((len(pieces), ENDS_PER_START), -np.inf, np.float32)
    total = np.empty(len(query), np.float32)
    for first in range(len(pieces)):
        total[:] = 0
        for last in range(first, len(pieces)):
            ratio = (cuts[last + 1] - cuts[first]) / expected
            if cuts[last + 1] > limits[first] or (ratio > LENGTH_RANGE and last > first):
                break
            piece, dot, square = pieces[last], np.float32(0), np.float32(0)
            for d in range(len(total)):
                total[d] += piece[d]
                dot += total[d] * query[d]
                square += total[d] * total[d]
            score, worst = dot / np.sqrt(square + 1e-12) - LENGTH_PRIOR * np.log(ratio) ** 2, 0
            for slot in range(1, ENDS_PER_START):
                worst = slot if scores[first, slot] < scores[first, worst] else worst
            if square > 0 and score > scores[first, worst]:
                ends[first, worst], scores[first, worst] = cuts[last + 1], score
    return ends, scores
