"""Training the encoder's vectors: in a batch, each sentence is to be nearest to its own translation."""

from collections.abc import Sequence

import numpy as np

from tendrel.encoder import NONE, sum_spans
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel
from tendrel.runtime.progress import Progress

# Chosen on held-out work pairs and the development pairs. Twice the dimensions gain one point there, and
# would double the index.
DIMENSIONS = 128
BATCH = 1024
RUN = 8
"""Neighbouring sentences go into a batch together. They share their topic, and so are hard negatives."""
JOINED = 0.25
"""The share of pairs that are joined with the next, as a searcher's span may be."""
DROPOUT = 0.1
TEMPERATURE = 0.08
MARGIN = 0.15
LEARNING_RATE = 0.2
FIRST_SQUARES = 0.01
"""The first value of Adagrad's sums. It keeps a rare feature from taking a full step on one example."""


def train_vectors(
    size: int,
    rows: Sequence[Array],
    bounds: Sequence[Array],
    pairs: tuple[Array, Array],
    epochs: int,
    progress: Progress,
) -> Array:
    """Return float32[size, DIMENSIONS].

    `rows` and `bounds` are given for each language. `pairs` has the numbers of the sentence pairs, and the
    numbers of the term pairs.
    """
    rng = np.random.default_rng(0)
    vectors = 0.1 * rng.standard_normal((size, DIMENSIONS), np.float32)
    squares = np.full(size, FIRST_SQUARES, np.float32)
    batches = [batch for _ in range(epochs) for batch in _batches(*pairs, rng)]
    for done, (firsts, lasts) in enumerate(batches):
        progress("vectors", done, len(batches))
        sides = [
            _gathered(it, edges[firsts], edges[lasts], rng) for it, edges in zip(rows, bounds, strict=True)
        ]
        sums = [sum_spans(vectors, kept, edges[:-1], edges[1:]) for kept, edges in sides]
        for (kept, edges), gradient in zip(sides, gradients(*sums), strict=True):
            _step(vectors, squares, kept, edges, gradient, LEARNING_RATE * (1 - done / len(batches)))
    return vectors


def gradients(a: Array, b: Array) -> tuple[Array, Array]:
    """The gradients of the softmax losses over the cosines' rows and columns, times the temperature."""
    lengths = [np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-3) for side in (a, b)]
    a, b, own = a / lengths[0], b / lengths[1], np.diag_indices(len(a))
    odds = a @ b.T
    odds[own] -= MARGIN
    odds = np.exp(odds / TEMPERATURE)
    errors = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0)
    errors[own] -= 2

    def before_scaling(gradient: Array, side: Array, length: Array) -> Array:
        return np.asarray((gradient - side * (gradient * side).sum(axis=1, keepdims=True)) / length)

    return before_scaling(errors @ b, a, lengths[0]), before_scaling(errors.T @ a, b, lengths[1])


def _batches(sentences: Array, terms: Array, rng: np.random.Generator) -> list[tuple[Array, Array]]:
    """Return one epoch's batches. Each example is a range of pairs, given by its start and its end."""
    runs = (np.arange(len(sentences)) + rng.integers(RUN)) // RUN
    firsts = sentences[np.argsort(rng.permutation(len(sentences) + 1)[runs], kind="stable")]
    joins = (np.diff(firsts, append=-1) == 1) & (firsts % 2 == 0) & (rng.random(len(firsts)) < JOINED)
    terms = rng.permutation(terms)
    examples = (np.stack([firsts, firsts + 1 + joins])[:, ~np.roll(joins, 1)], np.stack([terms, terms + 1]))
    batches = [tuple(kind[:, at : at + BATCH]) for kind in examples for at in range(0, kind.shape[1], BATCH)]
    return [batches[number] for number in rng.permutation(len(batches))]


def _gathered(rows: Array, starts: Array, ends: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    kept = rows[ranges(starts, ends)]
    kept[rng.random(kept.shape, np.float32) < DROPOUT] = NONE
    return kept, np.append(0, np.cumsum(ends - starts))


@kernel
def _step(
    vectors: Writable[Matrix[np.float32]],
    squares: Writable[Vector[np.float32]],
    rows: Matrix[np.int32],
    bounds: Vector[np.int64],
    gradient: Matrix[np.float32],
    rate: float,
) -> None:
    """Adagrad with one sum of squares a row. `gradient` is float32[examples, dimensions], for their sums."""
    slots, touched, count = np.full(len(vectors), NONE, np.int32), np.empty(rows.size, np.int32), 0
    totals = np.empty((rows.size, vectors.shape[1]), np.float32)
    for example in range(len(gradient)):
        part = gradient[example]
        for row in rows[bounds[example] : bounds[example + 1]].ravel():
            if row != NONE:
                if slots[row] == NONE:
                    slots[row], touched[count], totals[count] = count, row, 0
                    count += 1
                total = totals[slots[row]]
                for d in range(len(total)):
                    total[d] += part[d]
    for slot in range(count):
        total, vector, square = totals[slot], vectors[touched[slot]], np.float32(0)
        for d in range(len(total)):
            square += total[d] * total[d]
        squares[touched[slot]] += square / len(total)
        size = np.float32(rate / np.sqrt(squares[touched[slot]]))
        for d in range(len(total)):
            vector[d] -= size * total[d]
