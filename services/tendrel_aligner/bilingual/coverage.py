"""How much of a passage a span has, and the reverse, by each token's best cosine in the other.

A sum of vectors hides a missing clause. These features show it, and where it is.
"""

import numpy as np

from tendrel.encoder import Encoder
from tendrel.language import Language
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.kernels import Matrix, Vector, borrowing, kernel

WIDTHS = (1, 3)
"""A token is compared by itself, and together with its neighbours. In Chinese characters."""
OUTSIDE = 12
"""So many characters on each side of a span show whether the rest of the translation is there."""
DISPLACEMENT_COST = 0.3
MATCHED = 0.45
_QUARTERS = 4
_SIDE_FIGURES = 8
_FIGURES = 2 * _SIDE_FIGURES + 4

Weighted = tuple[Array, Array]
"""Unit vectors, and the lengths that they had."""


def token_vectors(encoder: Encoder, language: Language, rows: Array, positions: Array) -> list[Weighted]:
    """For each of the `WIDTHS`, the vectors around some sorted positions."""
    own = encoder.sums(rows, positions, positions + 1)
    return [_around(own, positions, round(it * language.rules.traits.RELATIVE_LENGTH)) for it in WIDTHS]


def coverage(
    encoder: Encoder, passage: list[Weighted], language: Language, rows: Array, edges: Array, limits: Array
) -> Array:
    """Return float32[spans, features], for spans of a text in this `language`.

    `edges` is int[4, spans]: each span's start, the end of its first clause, the start of its last clause,
    and its end. `limits` is int[2, spans]: the ends of the stretch around it.
    """
    reach = round(OUTSIDE * language.rules.traits.RELATIVE_LENGTH)
    low, high = np.maximum(edges[0] - reach, limits[0]), np.minimum(edges[3] + reach, limits[1])
    is_read = np.zeros(len(rows), bool)
    is_read[ranges(low, high)] = True
    positions = np.flatnonzero(is_read)
    places = np.searchsorted(positions, np.vstack([low, edges, high]).T)
    theirs = token_vectors(encoder, language, rows, positions)
    return np.hstack(
        [
            _coverage(there @ here.T, weights, their_weights, places)
            for (here, weights), (there, their_weights) in zip(passage, theirs, strict=True)
        ]
    )


@kernel
def _around(vectors: Matrix[np.float32], positions: Vector[np.int64], width: int) -> tuple[Array, Array]:
    """For each position, the sum of the vectors of those in a window of this width, as `Weighted`."""
    sums, lengths = np.zeros(vectors.shape, np.float32), np.empty(len(vectors), np.float32)
    for row in range(len(vectors)):
        total, first = sums[row], positions[row] - width // 2
        for other in range(max(row - width, 0), min(row + width, len(vectors))):
            if first <= positions[other] < first + width:
                vector = vectors[other]
                for d in range(len(total)):
                    total[d] += vector[d]
        square = np.float32(0)
        for d in range(len(total)):
            square += total[d] * total[d]
        lengths[row] = np.sqrt(square) + np.float32(1e-6)
        scale = np.float32(1) / lengths[row]
        for d in range(len(total)):
            total[d] *= scale
    return sums, lengths


@kernel
def _coverage(
    cosines: Matrix[np.float32],
    ours: Vector[np.float32],
    theirs: Vector[np.float32],
    places: Matrix[np.int64],
) -> Array:
    """Return float32[spans, _FIGURES].

    `cosines` is float32[text, passage], and `ours` and `theirs` weigh its columns and rows. Each row of
    `places` has the start of what is before a span, the span's four `edges`, and the end of what is after it.
    The last four figures are how the passage's cover changes with what is before and after the span, and
    without its first and its last clause.
    """
    size = len(ours)
    figures, total = np.zeros((len(places), _FIGURES), np.float32), ours.sum()
    best, near, changed = (
        np.empty(size, np.float32),
        np.empty(size, np.float32),
        np.empty((4, size), np.float32),
    )
    their_best, their_near = np.zeros(len(theirs), np.float32), np.empty(len(theirs), np.float32)
    shares = (np.arange(size).astype(np.float32) + np.float32(0.5)) / np.float32(size)
    for j in range(len(theirs)):
        for i in range(size):
            their_best[j] = max(their_best[j], cosines[j, i])
    for span in range(len(places)):
        low, start, second, last, end, high = places[span]
        best[:], near[:], changed[:] = 0, 0, 0
        for j in range(start, end):
            row, share, top = cosines[j], np.float32((j - start + 0.5) / (end - start)), np.float32(0)
            for i in range(size):
                placed = row[i] - np.float32(DISPLACEMENT_COST) * abs(shares[i] - share)
                near[i], top = max(near[i], placed), max(top, placed)
            their_near[j] = top
        _raise(best, cosines, start, end)
        changed[0], changed[1] = best, best
        _raise(changed[0], cosines, low, start)
        _raise(changed[1], cosines, end, high)
        _raise(changed[2], cosines, second, end)
        _raise(changed[3], cosines, start, last)
        own = figures[span]
        _summarise(best, near, ours, own[:_SIDE_FIGURES])
        _summarise(their_best[start:end], their_near[start:end], theirs[start:end], own[_SIDE_FIGURES:])
        for change in range(4):
            for i in range(size):
                own[2 * _SIDE_FIGURES + change] += ours[i] * (changed[change, i] - best[i]) / total
    return figures


@borrowing
def _raise(best: Array, cosines: Array, first: int, last: int) -> None:
    """Raise each of `best` to the highest cosine of its column in these rows."""
    for j in range(first, last):
        for i in range(len(best)):
            best[i] = max(best[i], cosines[j, i])


@borrowing
def _summarise(best: Array, near: Array, weights: Array, figures: Array) -> None:
    """Write `_SIDE_FIGURES` for one side's tokens.

    They are the weighted means of the best cosines, of those at about the same place, and of the matched
    tokens; the weight that is missing and that is found; and the mean in the first, last and worst quarter.
    """
    total, figures[7] = np.float32(0), 1
    for quarter in range(_QUARTERS):
        weight, found = np.float32(0), np.float32(0)
        for i in range(quarter * len(best) // _QUARTERS, (quarter + 1) * len(best) // _QUARTERS):
            weight, found = weight + weights[i], found + weights[i] * best[i]
            figures[1] += weights[i] * near[i]
            figures[2] += weights[i] * (best[i] > MATCHED)
            figures[3] += weights[i] * max(MATCHED - best[i], 0)
            figures[4] += weights[i] * max(best[i] - MATCHED, 0)
        total += weight
        figures[0] += found
        if weight > 0:
            figures[5] = found / weight if total == weight else figures[5]
            figures[6], figures[7] = found / weight, min(figures[7], found / weight)
    for figure in range(3):
        figures[figure] /= max(total, 1e-6)
    figures[3], figures[4] = np.log1p(figures[3]), np.log1p(figures[4])
