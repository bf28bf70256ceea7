"""Choosing each layer's decoding on the validation books."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from tendrel.evaluation.layers import judged
from tendrel.options import Layer
from tendrel.text.labelled import LabelledBook, pairs
from tendrel.text.layer_spans import Window, united
from tendrel_tagger.viterbi import Decoding, TokenScores

BREAK_COSTS = (0.0, 2.0, 4.0, 8.0, 16.0)
BIASES = (-1.0, -0.5, 0.0, 0.5, 1.0, 1.5)
LEAST_CONFIDENCES = np.array([0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])
NEUTRAL = (2, 2, 3)
"""The place in the grid that takes a model at its word."""
SPANS_PER_STEP = 0.6
"""Each step away from it must gain so many right spans. A rare layer stays near."""

Scored = tuple[LabelledBook, list[tuple[Window, TokenScores]]]


def tune(books: Sequence[Scored], layer: Layer) -> tuple[Decoding, float]:
    """Return the best decoding and its F1.

    Each score is averaged with its neighbours in the grid, since few books give noisy peaks.
    """
    labelled = [scored for scored in books if layer in scored[0].layers]
    if not (gold := sum(len(pairs(book.layers, layer)) for book, _ in labelled)):
        return Decoding(break_cost=4), 0
    grid = np.array([_f1(labelled, layer, Decoding(*point)) for point in product(BREAK_COSTS, BIASES)])
    grid = grid.reshape(len(BREAK_COSTS), len(BIASES), -1)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(grid, 1, "edge"), (3, 3, 3)).mean(axis=(3, 4, 5))
    steps = np.abs(np.indices(grid.shape).T - NEUTRAL).sum(axis=-1).T
    merits = (grid + 2 * around) / 3 - SPANS_PER_STEP * steps / gold
    cost, bias, least = np.unravel_index(np.argmax(merits), grid.shape)
    decoding = Decoding(BREAK_COSTS[cost], BIASES[bias], float(LEAST_CONFIDENCES[least]))
    return decoding, float(grid[cost, bias, least])


def _f1(books: Sequence[Scored], layer: Layer, decoding: Decoding) -> list[float]:
    """Return the F1 at each of the `LEAST_CONFIDENCES`."""
    gold, (predicted, matched) = 0, np.zeros((2, len(LEAST_CONFIDENCES)))
    for book, parts in books:
        spans = united(piece.keep(scores.spans(layer, decoding)) for piece, scores in parts)
        is_right, counts = judged(book, layer, spans.pairs(layer))
        is_kept = spans.confidences[:, None] >= LEAST_CONFIDENCES
        gold += len(pairs(book.layers, layer))
        predicted += is_kept[counts].sum(axis=0)
        matched += is_kept[is_right].sum(axis=0)
    return list(2 * matched / (gold + predicted))
