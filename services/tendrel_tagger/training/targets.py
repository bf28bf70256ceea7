"""The training label of each token of a labelled book, and the loss function."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tendrel.evaluation.wear import Worn
from tendrel.options import Layer
from tendrel.runtime.arrays import Array, Columns, ranges
from tendrel.text.labelled import LabelledBook, Marked, pairs
from tendrel.text.layer_spans import pieces
from tendrel.text.pages import reflow
from tendrel_tagger.viterbi import BEGIN, END, INSIDE, OUTSIDE

UNKNOWN, UNMARKED = -2, -1
"""Two special labels.

An `UNKNOWN` token is left out of the loss. An `UNMARKED` token is O, unless the annotators overlooked it.
"""

EXCLUSIVE = frozenset(Layer) - {Layer.YIGCHUNG}
"""A passage belongs to at most one of these layers. Yigchung, or small type, can overlap any layer."""
LEAST_COVERAGE = 0.1
"""The loss assumes that at least this share of a layer is marked in every book."""
HEAVIEST_CLASS = 4.0
PLAIN_SHARE = 0.3
"""The share of passages without any span that an epoch reads."""
UNCLEANED_SHARE = 0.15
"""The share of pieces that keep their wraps and running heads, since `reflow` does not know them all."""


@dataclass(frozen=True, eq=False)
class Targets(Columns):
    labels: Array
    """int8[tokens, layers]."""
    books: Array
    """int32: the number of each token's book."""


def label(book: LabelledBook, layers: Sequence[Layer], positions: Array, labels: int) -> Array:
    """int8[tokens, layers] for tokens at these offsets, under BIO or BIOE."""

    def tokens(marked: Marked, layer: Layer) -> tuple[Array, Array]:
        starts, ends = np.searchsorted(positions, pairs(marked, layer)).T
        return starts[starts < ends], ends[starts < ends]

    columns = np.full((len(layers), len(positions)), UNKNOWN, np.int8)
    for column, layer in zip(columns, layers, strict=True):
        if layer in book.layers:
            column[:] = OUTSIDE if layer in book.complete or not book.layers[layer] else UNMARKED
        for other in EXCLUSIVE - {layer} if layer in EXCLUSIVE and layer in book.layers else ():
            column[ranges(*tokens(book.layers, other))] = OUTSIDE
        column[ranges(*tokens(book.unsure, layer))] = UNKNOWN
        column[ranges(*tokens(book.rejected, layer))] = OUTSIDE
        starts, ends = tokens(book.layers, layer)
        column[ranges(starts, ends)] = INSIDE
        if labels > END:
            column[ends - 1] = END
        column[starts] = BEGIN
    return columns.T


def worn_pieces(book: LabelledBook, rng: np.random.Generator) -> Iterator[tuple[str, Array, int]]:
    """Yield pieces of the book with random changes of layout and spelling, as real files have.

    Each comes with the original position of every code point, and with its offset.
    """
    for piece in pieces(len(book.text)):
        worn = _worn(Worn.of(book.text[piece.own_start : piece.own_end]), rng)
        text, origins = worn.text, worn.origins
        if rng.random() >= UNCLEANED_SHARE:
            text, origins = (reflowed := reflow(text)).text, origins[reflowed.origins]
        yield text, origins + piece.own_start, piece.own_start


def _worn(worn: Worn, rng: np.random.Generator) -> Worn:
    layout = rng.random()
    if layout < 0.36:
        worn = worn.run_on()
    elif layout < 0.42:
        worn = worn.lines_as_spaces()
    elif layout < 0.48:
        worn = worn.without("\n")
    if rng.random() < (0.6 if layout < 0.48 else 0.1):
        worn = worn.wrapped(int(rng.integers(50, 300)), anywhere=rng.random() < 0.2)
        if rng.random() < 0.6:
            worn = worn.paged(int(rng.choice([5, 6, 7, 8, 24])), rng)
    if rng.random() < 0.1:
        worn = worn.without("༼༽\u0f35\u0f37")  # a modern editor's additions
    return worn.corrupted(rng.uniform(0, 0.04), rng) if rng.random() < 0.7 else worn


class Loss(nn.Module):
    """Cross-entropy in which a book's unmarked text weighs less, the less of a layer its annotators marked.

    A span is marked with a probability, the coverage, that is learnt for each book and layer (Elkan and
    Noto's setting). So an unmarked token has the likelihood 1 - coverage * P(inside).
    """

    weights: Tensor

    def __init__(self, books: int, counts: Array) -> None:
        """`counts[layers, labels]` has the tokens of each label."""
        super().__init__()
        self.coverage = nn.Parameter(torch.full((books, len(counts)), 2.0))
        rarity = (counts[:, :1] + 1) / (counts + 1)
        weights = np.clip(rarity**0.15, 1, HEAVIEST_CLASS)
        self.register_buffer("weights", torch.tensor(weights, dtype=torch.float32))

    def coverages(self) -> Tensor:
        return LEAST_COVERAGE + (0.999 - LEAST_COVERAGE) * self.coverage.sigmoid()

    def forward(self, logits: Tensor, targets: Targets) -> Tensor:
        labels = torch.tensor(targets.labels.T, device=logits.device).long()
        books = torch.tensor(targets.books, device=logits.device)
        coverage = self.coverages().index_select(0, books).T
        known = labels.clamp(min=OUTSIDE)
        # With the tokens along the last axis, these operations are vectorised.
        chosen = logits.permute(1, 2, 0).float().contiguous().log_softmax(1).gather(1, known[:, None])[:, 0]
        overlooked = torch.log1p(coverage * (chosen.exp() - 1))
        marked = self.weights.gather(1, known) * chosen + coverage.log() * (labels > OUTSIDE)
        likelihood = torch.where(labels == UNMARKED, overlooked, marked) * (labels != UNKNOWN)
        return -likelihood.sum() / len(books)


def count_labels(labels: Array, kinds: int) -> Array:
    return np.array([np.bincount(np.maximum(row[row != UNKNOWN], 0), minlength=kinds) for row in labels.T])
