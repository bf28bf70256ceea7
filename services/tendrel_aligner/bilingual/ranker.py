"""Ranking spans. A small network gives each span a merit, and a logistic curve makes that a probability."""

from typing import NamedTuple, Self

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel_aligner.bilingual.evidence import Passage, context_evidence, evidence
from tendrel_aligner.bilingual.joined_text import JoinedText, non_overlapping

USUAL_WORK = 15_000
"""About the number of tokens in each text on which the curve is fitted."""
SIZE_COST = 0.15
"""A longer work has more similar spans by chance, so its odds fall with this power of its length."""
SPANS_PER_PLACE = 12
SPARE_PLACES = 30
"""This many more places are ranked than were asked for, since vectors alone may not put the best first."""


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


def best_spans(passage: Passage, searched: JoinedText, top: int) -> tuple[Array, Array, Array]:
    """Return the starts, ends and merits of the `top + SPARE_PLACES` best spans that do not overlap."""
    places = top + SPARE_PLACES
    starts, ends = searched.nearest(
        passage.vector, passage.expected, places * SPANS_PER_PLACE, SPANS_PER_PLACE
    )
    merits = RankerNetwork.of(passage)(evidence(passage, searched, starts, ends))
    kept = non_overlapping(starts, ends, merits, places)
    return starts[kept], ends[kept], merits[kept]


def curve_inputs(passage: Passage, searched: JoinedText, starts: Array, ends: Array, merits: Array) -> Array:
    """The inputs of the logistic curve. Without context, only the merit differs between spans."""
    context = [context_evidence(passage, searched, starts, ends)] if passage.has_context else []
    return np.column_stack([merits, *context, np.tile(np.append(passage.traits, 1), (len(starts), 1))])


def probabilities(passage: Passage, searched: JoinedText, starts: Array, ends: Array, merits: Array) -> Array:
    weights = passage.encoder.ranker[curve_name(passage)]
    return logistic(curve_inputs(passage, searched, starts, ends, merits) @ weights)


def adjusted_for_size(sizes: Array, probabilities: Array) -> Array:
    kept = probabilities * np.maximum(1, sizes / USUAL_WORK) ** -SIZE_COST
    return np.asarray(kept / (kept + 1 - probabilities))


def curve_name(passage: Passage) -> str:
    return f"{passage.language}.{'in_context' if passage.has_context else 'alone'}"


def logistic(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
