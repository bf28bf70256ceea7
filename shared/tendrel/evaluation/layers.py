"""Layer F1: spans of whole books, matched one to one where they overlap by half."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tendrel.evaluation.gold import Listed
from tendrel.options import Layer
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.labelled import LabelledBook, pairs
from tendrel.text.layer_spans import LayerSpans

LEAST_IOU = 0.5


@dataclass(frozen=True)
class Tally:
    gold: int = 0
    predicted: int = 0
    matched: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.gold + other.gold, self.predicted + other.predicted, self.matched + other.matched)

    @property
    def precision(self) -> float:
        return self.matched / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.matched / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.gold + self.predicted, 1)


def overlaps(gold: Array, predicted: Array) -> tuple[Array, Array, Array]:
    """The rows of each pair of spans that overlap by half, and their IoU. `gold` is sorted."""
    lengths = predicted[:, 1] - predicted[:, 0]
    lows = np.searchsorted(gold[:, 0], predicted[:, 0] - lengths)
    highs = np.searchsorted(gold[:, 0], predicted[:, 1])
    golden, guessed = ranges(lows, highs), np.repeat(np.arange(len(predicted)), highs - lows)
    inner, outer = np.maximum(gold[golden], predicted[guessed]), np.minimum(gold[golden], predicted[guessed])
    iou = (outer[:, 1] - inner[:, 0]) / (inner[:, 1] - outer[:, 0])
    close = iou >= LEAST_IOU
    return golden[close], guessed[close], iou[close]


def match(gold: Array, predicted: Array) -> Array:
    """Which predicted spans get a gold span of their own, when the closest pairs choose first."""
    golden, guessed, iou = overlaps(gold, predicted)
    taken, is_matched = np.zeros(len(gold), bool), np.zeros(len(predicted), bool)
    for pair in np.argsort(-iou, kind="stable"):
        if not (taken[golden[pair]] or is_matched[guessed[pair]]):
            taken[golden[pair]] = is_matched[guessed[pair]] = True
    return is_matched


def judged(book: LabelledBook, layer: Layer, predicted: Array) -> tuple[Array, Array]:
    """Which spans are right, and which count at all: one that matches only an unsure span does not."""
    is_right = match(pairs(book.layers, layer), predicted)
    return is_right, is_right | ~match(pairs(book.unsure, layer), predicted)


def on_list(book: LabelledBook, lists: Sequence[Listed], split: str) -> LabelledBook:
    """The book, labelled only for the layers whose list has it.

    A layer without a list counts if the book has spans of it.
    """
    listed, have_lists = (
        {it.layer for it in lists if (it.book, it.split) == (book.id, split)},
        {it.layer for it in lists},
    )
    counted = [it for it in Layer if (it in listed if it in have_lists else book.layers.get(it))]
    return book.model_copy(update={"layers": {layer: book.layers.get(layer, []) for layer in counted}})


def score_book(book: LabelledBook, spans: LayerSpans) -> dict[Layer, Tally]:
    """Score the spans of the layers that the book is labelled for."""
    tallies = {}
    for layer in filter(book.layers.__contains__, Layer):
        is_right, counts = judged(book, layer, spans.pairs(layer))
        tallies[layer] = Tally(len(pairs(book.layers, layer)), int(counts.sum()), int(is_right.sum()))
    return tallies


def pooled(books: Iterable[dict[Layer, Tally]]) -> dict[Layer, Tally]:
    scored = list(books)
    parts = {layer: [book[layer] for book in scored if layer in book] for layer in Layer}
    return {layer: sum(tallies, Tally()) for layer, tallies in parts.items() if tallies}
