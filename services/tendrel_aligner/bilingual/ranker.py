"""Judging spans: a small network ranks them by their evidence, and a logistic curve makes that a chance."""

from typing import NamedTuple, Self

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel_aligner.bilingual.evidence import Passage, context_evidence, evidence
from tendrel_aligner.bilingual.haystack import Haystack, apart

USUAL_WORK = 15_000
"""Tokens, about as many as in each text on which the curve is fitted."""
SIZE_COST = 0.15
"""A longer work has more likenesses by chance, so its odds fall with this power of its length."""
SPANS_PER_PLACE = 12
SPARE_PLACES = 30
"""Judged beyond those asked for, since vectors alone put the best a little way down."""


class RankerNetwork(NamedTuple):
    mean: Array
    spread: Array
    direct: Array
    inner: Array
    bias: Array
    outer: Array

    @classmethod
    def of(cls, passage: Passage) -> Self:
        return cls(*(passage.encoder.ranker[f"{passage.language}.{name}"] for name in cls._fields))

    def __call__(self, figures: Array) -> Array:
        scaled = (figures - self.mean) / self.spread
        return np.asarray(scaled @ self.direct + np.tanh(scaled @ self.inner + self.bias) @ self.outer)


def best_spans(passage: Passage, haystack: Haystack, top: int) -> tuple[Array, Array, Array]:
    """The starts, ends and merits of the best spans that do not overlap, and some to spare."""
    places = top + SPARE_PLACES
    starts, ends = haystack.nearest(
        passage.vector, passage.expected, places * SPANS_PER_PLACE, SPANS_PER_PLACE
    )
    merits = RankerNetwork.of(passage)(evidence(passage, haystack, starts, ends))
    kept = apart(starts, ends, merits, places)
    return starts[kept], ends[kept], merits[kept]


def grounds(passage: Passage, haystack: Haystack, starts: Array, ends: Array, merits: Array) -> Array:
    """What the logistic curve takes. Without context, only the merit differs between spans."""
    context = [context_evidence(passage, haystack, starts, ends)] if passage.has_context else []
    return np.column_stack([merits, *context, np.tile(np.append(passage.traits, 1), (len(starts), 1))])


def chances(passage: Passage, haystack: Haystack, starts: Array, ends: Array, merits: Array) -> Array:
    weights = passage.encoder.ranker[curve_name(passage)]
    return logistic(grounds(passage, haystack, starts, ends, merits) @ weights)


def in_works_of(sizes: Array, chances: Array) -> Array:
    kept = chances * np.maximum(1, sizes / USUAL_WORK) ** -SIZE_COST
    return np.asarray(kept / (kept + 1 - chances))


def curve_name(passage: Passage) -> str:
    return f"{passage.language}.{'in_context' if passage.has_context else 'alone'}"


def logistic(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
