"""The text to search: stretches joined end to end, and the spans in them that are nearest to a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tendrel.encoder import NONE, Encoder
from tendrel.language import Language
from tendrel.runtime.arrays import Array, among_first
from tendrel.runtime.kernels import Matrix, Vector, kernel
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.cuts import clause_cuts

LENGTH_RANGE = 2.7
"""A span may be this many times as long or as short as expected."""
LENGTH_PRIOR = 0.08
ENDS_PER_START = 2


@dataclass(frozen=True, eq=False)
class JoinedText:
    """Each stretch comes after one blank token, whose flags say whether a span may begin there."""

    encoder: Encoder
    language: Language
    rows: Array
    flags: Array
    firsts: Array
    """Where each stretch's own tokens begin."""

    @classmethod
    def of(cls, encoder: Encoder, language: Language, stretches: Sequence[tuple[Array, Array, bool]]) -> Self:
        """Each stretch is given as its ids, its flags, and whether a span may begin at its first token."""
        own_ids, own_flags, opens = zip(*stretches, strict=True)
        places = np.cumsum([0, *map(len, own_ids[:-1])])
        ids = np.insert(np.concatenate(own_ids), places, 0)
        flags = np.insert(np.concatenate(own_flags), places, np.array(opens) * (ENDS_CLAUSE | ENDS_SENTENCE))
        firsts = places + np.arange(1, len(places) + 1)
        rows = encoder.vocabulary.rows(ids, flags, language)
        rows[firsts - 1] = NONE
        return cls(encoder, language, rows, flags, firsts)

    def stretch_of(self, positions: Array) -> Array:
        return np.asarray(np.searchsorted(self.firsts, positions, "right") - 1)

    def limits(self, positions: Array) -> tuple[Array, Array]:
        """The start and the end of the stretch around each position."""
        stretch = self.stretch_of(positions)
        return self.firsts[stretch], np.append(self.firsts[1:] - 1, len(self.rows))[stretch]

    @cached_property
    def cuts(self) -> Array:
        return clause_cuts(self.encoder, self.language, self.rows, self.flags)

    @cached_property
    def clause_ends(self) -> Array:
        return np.flatnonzero(self.flags & ENDS_CLAUSE) + 1

    def forget(self) -> None:
        """Free the vectors that `nearest` has kept."""
        vars(self).pop("_pieces", None)

    @cached_property
    def _pieces(self) -> tuple[Array, Array]:
        """The vector from each cut to the next, and how far a span from that cut may reach."""
        return self.encoder.sums(self.rows, self.cuts[:-1], self.cuts[1:]), self.limits(self.cuts)[1]

    def nearest(self, query: Array, expected: float, most: int, each: int) -> tuple[Array, Array]:
        """Return the starts and ends of up to `most` spans, best first, with at most `each` at one place."""
        ends, scores = _best_ends(*self._pieces, self.cuts, query, expected)
        starts, ends, scores = np.repeat(self.cuts[:-1], ENDS_PER_START), ends.ravel(), scores.ravel()
        count = min(int(np.count_nonzero(ends)), most * each)
        order = np.sort(np.argpartition(-scores, count - 1)[:count]) if count else ends[:0]
        order = order[np.argsort(-scores[order], kind="stable")]
        places = (starts[order] + ends[order]) // int(3 * expected + 16)
        order = order[among_first(places, each)][:most]
        return starts[order], ends[order]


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
