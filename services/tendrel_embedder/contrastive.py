"""Training the encoder's vectors: in a batch, each sentence is to be nearest to its own translation."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from tendrel.contracts.vectors import unit
from tendrel.encoder import NONE
from tendrel.errors import BadInputError
from tendrel.runtime import notices
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.checksums import replacing
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel
from tendrel.runtime.progress import Progress

# Chosen on held-out work pairs and the development pairs. Twice the dimensions gain one point there, and
# would double the index.
DIMENSIONS = 128
BATCH = 1024
RUN = 8
"""Neighbouring sentences go into a batch together. They share their topic, and so are hard negatives."""
CLUSTERED = 0.5
"""After the first epoch, this share of the batches are of sentences that resemble each other, in any work."""
CLUSTER_SIZE = 128
SAME = 0.8
"""In such a batch, sentences with a greater cosine than this say the same, and are no negatives."""
JOINED = 0.25
"""The share of pairs that are joined with the next, as a searcher's span may be."""
DROPOUT = 0.1
TEMPERATURE = 0.08
MARGIN = 0.15
LEARNING_RATE = 0.1
FIRST_SPREAD = 0.03
"""Of the first vectors of words. A run of tokens begins at zero, so that a rare run adds no noise."""
FIRST_SQUARES = 0.01
"""The first value of Adagrad's sums. It keeps a rare feature from taking a full step on one example."""


class Examples(NamedTuple):
    """A bitext as the encoder's rows. Its first `sentences` pairs are sentences, and the rest are terms."""

    rows: Sequence[Array]
    bounds: Sequence[Array]
    sentences: int


class _Batch(NamedTuple):
    examples: Examples
    firsts: Array
    lasts: Array
    """Each example is a range of pairs."""
    is_clustered: bool


def train_vectors(
    is_word: Array, bitexts: Sequence[Examples], epochs: int, checkpoint: Path, progress: Progress
) -> Array:
    """Return float32[len(is_word), DIMENSIONS].

    The state is written to `checkpoint` after each epoch. A run with the same examples goes on from there,
    and ends with the same vectors as if it had never stopped.
    """
    digest = _digest(bitexts, epochs)
    first, vectors, squares = _resumed(checkpoint, digest, epochs) or _begun(is_word)
    for epoch in range(first, epochs):
        rng = np.random.default_rng([epoch, 1])
        batches = [it for examples in bitexts for it in _batches(examples, vectors if epoch else None, rng)]
        for done, number in enumerate(rng.permutation(len(batches))):
            progress("vectors", epoch * len(batches) + done, epochs * len(batches))
            rate = LEARNING_RATE * (1 - (epoch + done / len(batches)) / epochs)
            _learn(vectors, squares, batches[number], rate, rng)
        with replacing(checkpoint) as scratch:
            state = {"digest": digest, "epochs": str(epoch + 1)}
            save_file({"vectors": vectors, "squares": squares}, scratch, state)
    return vectors


def gradients(a: Array, b: Array, *, is_clustered: bool = False) -> tuple[Array, Array]:
    """The gradients of the softmax losses over the cosines' rows and columns, times the temperature."""
    lengths = [np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-3) for side in (a, b)]
    a, b, own = a / lengths[0], b / lengths[1], np.diag_indices(len(a))
    odds = a @ b.T
    right = odds[own] - MARGIN
    if is_clustered:
        odds[b @ b.T > SAME] = -1
    odds[own] = right
    odds *= 1 / TEMPERATURE
    errors = np.exp(odds, out=odds)
    errors *= 1 / errors.sum(axis=1, keepdims=True) + 1 / errors.sum(axis=0)
    errors[own] -= 2

    def before_scaling(gradient: Array, side: Array, length: Array) -> Array:
        return np.asarray((gradient - side * (gradient * side).sum(axis=1, keepdims=True)) / length)

    return before_scaling(errors @ b, a, lengths[0]), before_scaling(errors.T @ a, b, lengths[1])


def _begun(is_word: Array) -> tuple[int, Array, Array]:
    vectors = np.random.default_rng(0).standard_normal((len(is_word), DIMENSIONS), np.float32)
    vectors *= np.float32(FIRST_SPREAD) * is_word[:, None]
    return 0, vectors, np.full(len(is_word), FIRST_SQUARES, np.float32)


def _resumed(checkpoint: Path, digest: str, epochs: int) -> tuple[int, Array, Array] | None:
    if not checkpoint.exists():
        return None
    try:
        with safe_open(checkpoint, "numpy") as file:
            if (state := file.metadata() or {})["digest"] != digest:
                notices.tell(f"{checkpoint} is from other pairs or epochs, so the training begins anew.")
                return None
            notices.tell(
                f"The training goes on from {checkpoint}, after epoch {state['epochs']} of {epochs}."
            )
            return int(state["epochs"]), file.get_tensor("vectors"), file.get_tensor("squares")
    except (OSError, SafetensorError, KeyError) as error:
        raise BadInputError(
            f"{checkpoint} is not the state of a training ({error}). Delete it, or choose another output."
        ) from error


def _digest(bitexts: Sequence[Examples], epochs: int) -> str:
    digest = xxhash.xxh3_128(str([epochs, *(it.sentences for it in bitexts)]).encode())
    for examples in bitexts:
        for array in (*examples.rows, *examples.bounds):
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _learn(vectors: Array, squares: Array, batch: _Batch, rate: float, rng: np.random.Generator) -> None:
    sides = [
        _gathered(rows, bounds[batch.firsts], bounds[batch.lasts], rng)
        for rows, bounds in zip(batch.examples.rows, batch.examples.bounds, strict=True)
    ]
    a, b = (_sums(vectors, kept, edges[:-1], edges[1:]) for kept, edges in sides)
    for (kept, edges), gradient in zip(sides, gradients(a, b, is_clustered=batch.is_clustered), strict=True):
        _step(vectors, squares, kept, edges, gradient, rate)


def _batches(examples: Examples, vectors: Array | None, rng: np.random.Generator) -> list[_Batch]:
    """One epoch's batches of one bitext. Without `vectors`, none is clustered."""
    count = examples.sentences
    runs = (np.arange(count) + rng.integers(RUN)) // RUN
    firsts = np.argsort(rng.permutation(count + 1)[runs], kind="stable")
    joins = (np.diff(firsts, append=-1) == 1) & (firsts % 2 == 0) & (rng.random(count) < JOINED)
    sentences = np.stack([firsts, firsts + 1 + joins])[:, ~np.roll(joins, 1)]
    terms = rng.permutation(np.arange(count, len(examples.bounds[0]) - 1))
    clustered = 0 if vectors is None else int(CLUSTERED * sentences.shape[1]) // BATCH * BATCH
    if clustered and vectors is not None:
        meanings = unit(_sums(vectors, examples.rows[1], *examples.bounds[1][sentences[:, :clustered]]))
        sentences[:, :clustered] = sentences[:, _in_clusters(meanings, rng)]
    return [
        _Batch(
            examples, kind[0, at : at + BATCH], kind[1, at : at + BATCH], kind is sentences and at < clustered
        )
        for kind in (sentences, np.stack([terms, terms + 1]))
        for at in range(0, kind.shape[1], BATCH)
    ]


def _in_clusters(vectors: Array, rng: np.random.Generator) -> Array:
    """An order of the rows in which those that are nearest to one random row come together."""
    centres = vectors[rng.integers(len(vectors), size=len(vectors) // CLUSTER_SIZE)]
    nearest = [(part @ centres.T).argmax(axis=1) for part in np.split(vectors, len(vectors) // BATCH)]
    return np.argsort(np.concatenate(nearest), kind="stable")


def _gathered(rows: Array, starts: Array, ends: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    kept = rows.take(ranges(starts, ends), axis=0)
    kept[rng.random(kept.shape, np.float32) < DROPOUT] = NONE
    return kept, np.append(0, np.cumsum(ends - starts))


@kernel
def _sums(
    vectors: Matrix[np.float32], rows: Matrix[np.int32], starts: Vector[np.int64], ends: Vector[np.int64]
) -> Array:
    """As `Encoder.sums`, for vectors that are not quantised yet."""
    sums = np.zeros((len(starts), vectors.shape[1]), np.float32)
    for span in range(len(starts)):
        total = sums[span]
        for row in rows[starts[span] : ends[span]].ravel():
            if row != NONE:
                vector = vectors[row]
                for d in range(len(total)):
                    total[d] += vector[d]
    return sums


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
