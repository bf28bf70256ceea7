"""Two texts under comparison, in an order that does not depend on which arrived first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tendrel.contracts.matches import SpanMatches, SpanPairs
from tendrel.runtime.arrays import Array, frozen, ranges
from tendrel.text.tokens import CONTINUES_COMPOUND, Tokens
from tendrel_aligner.similarity import similarities
from tendrel_aligner.smith_waterman import Side, SynonymTable

NO_SYNONYMS = SynonymTable(
    *map(frozen, (np.empty(0, np.uint32), np.empty((0, 0), np.uint32), np.empty((0, 0), np.float32)))
)
_SWAPPED = [2, 3, 0, 1]


@dataclass(frozen=True)
class Pair:
    """Two texts, called a and b. Alignment breaks ties by position, so their content decides which is a."""

    a: Side
    b: Side
    target: int
    same: bool
    swapped: bool
    """Whether a is the target."""
    languages: Array
    """The language of each token of a."""

    @classmethod
    def of(cls, source: Tokens, target: Tokens, revision: int, same: bool) -> "Pair":
        if len(source) == len(target):
            swapped = same or source.ids.tobytes() > target.ids.tobytes()
        else:
            swapped = len(source) > len(target)
        a, b = (target, source) if swapped else (source, target)
        return cls(Side.of(a), Side.of(b), revision, same, swapped, a.languages)

    @classmethod
    def of_query(cls, query: Tokens, target: Tokens, revision: int) -> "Pair":
        """A pair in which a is always the query."""
        return cls(
            Side.of(query), Side.of(target), revision, same=False, swapped=False, languages=query.languages
        )

    def boxes(self, spans: SpanPairs) -> Array:
        columns = spans.source_start, spans.source_end, spans.target_start, spans.target_end
        return self._reordered(np.array(columns, np.int32).T)

    def alignments(
        self, boxes: Array, measure: Callable[[Array, Array, Array], Array] = similarities
    ) -> SpanMatches:
        if not len(boxes):
            return SpanMatches.empty()
        length = np.minimum(
            _words(self.a, boxes[:, 0], boxes[:, 1]), _words(self.b, boxes[:, 2], boxes[:, 3])
        )
        source_start, source_end, target_start, target_end = self._reordered(boxes).T
        return SpanMatches(
            target=np.full(len(boxes), self.target, np.int32),
            source_start=source_start,
            source_end=source_end,
            target_start=target_start,
            target_end=target_end,
            similarity=measure(self.a.ids, self.b.ids, boxes),
            length=length,
        )

    def _reordered(self, boxes: Array) -> Array:
        return np.ascontiguousarray(boxes[:, _SWAPPED] if self.swapped else boxes)


def _words(side: Side, starts: Array, ends: Array) -> Array:
    begins_word = side.flags[ranges(starts, ends)] & CONTINUES_COMPOUND == 0
    firsts = np.cumsum(ends - starts) - (ends - starts)
    begins_word[firsts] = True
    return np.add.reduceat(begins_word, firsts, dtype=np.int32)
