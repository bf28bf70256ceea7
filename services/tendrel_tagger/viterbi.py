"""From a model's scores for each token to spans, by way of the best legal sequence of labels."""

from dataclasses import dataclass

import numpy as np

from tendrel.options import Layer
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, kernel
from tendrel.text.layer_spans import LayerSpans
from tendrel.text.words import Words

OUTSIDE, BEGIN, INSIDE, END = range(4)
"""The order of the labels in every array of scores. BIO has the first three."""
ILLEGAL = -1e9


@dataclass(frozen=True)
class Decoding:
    """The settings of one layer, which training chooses on the validation books."""

    break_cost: float = 0
    """The cost of ending a span, so that one passage is not split into many spans."""
    bias: float = 0
    """Added to the score of every label but O."""
    least_confidence: float = 0


@dataclass(frozen=True)
class TokenScores:
    """A model's scores for one text."""

    words: Words
    firsts: Array
    stops: Array
    """For each of the model's tokens, the words that it touches."""
    logits: dict[Layer, Array]
    """float32[tokens, labels]."""

    def spans(self, layer: Layer, decoding: Decoding) -> LayerSpans:
        starts, ends, confidences = decode(self.logits[layer], decoding)
        firsts, stops = self.firsts[starts], self.stops[ends - 1]
        # Two spans may meet inside one syllable, which then belongs to the first span.
        firsts[1:] = np.maximum(firsts[1:], np.maximum.accumulate(stops)[:-1])
        kept = (firsts < stops) & (confidences >= decoding.least_confidence)
        return LayerSpans.of(layer, *self.words.offsets(firsts[kept], stops[kept]), confidences[kept])


def decode(logits: Array, decoding: Decoding) -> tuple[Array, Array, Array]:
    """Spans of tokens, each with the mean probability that its tokens are in a span."""
    gains = transitions(logits.shape[1], decoding.break_cost)
    gains[:, BEGIN:] += decoding.bias
    path = best_path(np.ascontiguousarray(logits, np.float32), gains)
    starts = np.flatnonzero(path == BEGIN)
    seams = np.append(np.flatnonzero(path <= BEGIN), len(path))
    ends = seams[np.searchsorted(seams, starts, "right")]
    inside = logits[path != OUTSIDE].astype(np.float64)
    shares = np.append(0, np.cumsum(1 - np.exp(inside[:, OUTSIDE] - np.logaddexp.reduce(inside, axis=1))))
    return starts, ends, np.diff(shares[np.append(0, np.cumsum(ends - starts))]) / (ends - starts)


def transitions(labels: int, break_cost: float) -> Array:
    """float64[labels, labels]: the gain in going from the row's label to the column's."""
    cost, no = -break_cost, ILLEGAL
    if labels == END:
        return np.array([[0, 0, no], [cost, cost, 0], [cost, cost, 0]])
    return np.array([[0, 0, no, no], [no, no, 0, 0], [no, no, 0, 0], [cost, 0, no, no]])


@kernel
def best_path(logits: Matrix[np.float32], gains: Matrix[np.float64]) -> np.ndarray:
    """Return int8[n]: the labels with the highest sum of `logits[n, labels]` and `gains[labels, labels]`.

    The text is taken to follow an O, and may end in any label that an O could follow.
    """
    count, labels = logits.shape
    came_from = np.empty((count, labels), np.int8)
    best, following = np.full(labels, ILLEGAL), np.empty(labels)
    best[OUTSIDE] = 0
    for token in range(count):
        for label in range(labels):
            source = 0
            for other in range(1, labels):
                if best[other] + gains[other, label] > best[source] + gains[source, label]:
                    source = other
            following[label] = best[source] + gains[source, label] + logits[token, label]
            came_from[token, label] = source
        best, following = following, best
    last = OUTSIDE
    for label in range(labels):
        if gains[label, OUTSIDE] > ILLEGAL and best[label] > best[last]:
            last = label
    path = np.empty(count, np.int8)
    for token in range(count - 1, -1, -1):
        path[token] = last
        last = came_from[token, last]
    return path
