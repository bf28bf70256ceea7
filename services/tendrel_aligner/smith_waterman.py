"""Smith-Waterman alignment with affine gaps, computed sparsely.

Among thousands of kinds of token nearly every cell of the matrix is a mismatch, and the cheapest way
across a stretch of mismatches has a closed form. So only the cells that match are visited.
"""

from typing import NamedTuple

import numpy as np

from tendrel.arrays import Array
from tendrel.kernels import kernel
from tendrel.tokens import STEPS_PER_BIT, Tokens

MAX_CELLS = 256
"""Matching cells that one window may hold. Only a text that repeats a few tokens over and over has more."""
UNMATCHED = -1


class Scoring(NamedTuple):
    """Every number is a float but `window`, so that the kernels compile once."""

    match: float
    match_per_bit: float
    """Added to `match` for each bit of the token's surprisal, which weighs stop words down."""
    mismatch: float
    gap_open: float
    gap_extend: float
    window: int
    """How many tokens of each text one step of an extension looks ahead."""
    near: float = 1.0
    """Different tokens whose vectors have a higher cosine than this match in part."""


class Side(NamedTuple):
    """The columns of `Tokens` that kernels read."""

    ids: Array
    surprisal: Array
    flags: Array
    recurrences: Array

    @classmethod
    def of(cls, tokens: Tokens) -> "Side":
        return cls(tokens.ids, tokens.surprisal, tokens.flags, tokens.recurrences)


class Meanings(NamedTuple):
    """The columns of a `Lexicon` of unit vectors."""

    ids: Array
    vectors: Array


@kernel
def crossing(scoring: Scoring, skipped_a: int, skipped_b: int) -> float:
    """The least cost of leaving out that many tokens of each text."""
    fewer, more = min(skipped_a, skipped_b), max(skipped_a, skipped_b)
    cost = fewer * scoring.mismatch
    if more > fewer:
        cost += scoring.gap_open + (more - fewer - 1) * scoring.gap_extend
    if fewer:
        cost = min(cost, 2 * scoring.gap_open + (fewer + more - 2) * scoring.gap_extend)
    return cost


@kernel
def row_of(meanings: Meanings, token: int) -> int:
    row = np.searchsorted(meanings.ids, token)
    return int(row) if row < len(meanings.ids) and meanings.ids[row] == token else len(meanings.ids)


@kernel
def likeness(meanings: Meanings, row_a: int, row_b: int, near: float) -> float:
    """How much of a match two different tokens are: 1 for the same vector, 0 or less for none."""
    cosine = np.float32(0)
    for dimension in range(meanings.vectors.shape[1]):
        cosine += meanings.vectors[row_a, dimension] * meanings.vectors[row_b, dimension]
    return float((cosine - near) / (1 - near))


@kernel
def new_cells() -> Array:
    """Room for `best_path`: float64[MAX_CELLS, 4], of row, column, score and the cell before."""
    return np.empty((MAX_CELLS, 4))


@kernel
def best_path(
    a: Side,
    b: Side,
    meanings: Meanings,
    scoring: Scoring,
    window: tuple[int, int, int, int, int],
    anchored: bool,
    cells: Array,
) -> int:
    """Align one window, and return the last of the best path's `cells`, or -1 if no path scores above 0.

    `window` is (i, j, rows, columns, step): it begins at `a[i]` and `b[j]`, and runs forwards if step is 1
    and backwards if it is -1. An `anchored` path pays for what it skips at the beginning.
    """
    i, j, rows, columns, step = window
    soft = scoring.near < 1
    b_rows = np.empty(columns if soft else 0, np.int32)
    for column in range(len(b_rows)):
        b_rows[column] = row_of(meanings, b.ids[j + column * step])

    count, best, best_score = 0, -1, 0.0
    for row in range(rows):
        token = a.ids[i + row * step]
        a_row = row_of(meanings, token) if soft else 0
        earlier = count
        for column in range(columns):
            share = 1.0
            if b.ids[j + column * step] != token:
                if not soft:
                    continue
                share = likeness(meanings, a_row, b_rows[column], scoring.near)
                if share <= 0:
                    continue
            if count == MAX_CELLS:
                return best
            score, before = -crossing(scoring, row, column) if anchored else 0.0, -1
            for cell in range(earlier):
                if cells[cell, 1] < column and cells[cell, 2] > score:
                    skipped = int(row - cells[cell, 0] - 1), int(column - cells[cell, 1] - 1)
                    through = cells[cell, 2] - crossing(scoring, *skipped)
                    if through > score:
                        score, before = through, cell
            steps = min(a.surprisal[i + row * step, 0], b.surprisal[j + column * step, 0])
            score += share * (scoring.match + scoring.match_per_bit * steps / STEPS_PER_BIT)
            cells[count, 0], cells[count, 1], cells[count, 2], cells[count, 3] = row, column, score, before
            if score > best_score:
                best, best_score = count, score
            count += 1
    return best


@kernel
def first_cell(cells: Array, last: int) -> int:
    while cells[last, 3] >= 0:
        last = int(cells[last, 3])
    return last


@kernel
def extend(
    a: Side,
    b: Side,
    meanings: Meanings,
    scoring: Scoring,
    reach: tuple[int, int, int, int, int],
    cells: Array,
    partners: Array,
) -> tuple[int, int]:
    """Align onwards, window by window, for as long as that gains. Return the tokens taken of each text.

    `reach` is like a window of `best_path`, of any size. `partners` is int32[len(a)], and gets the position
    in b of each token taken of a, or `UNMATCHED`.
    """
    i, j, room_a, room_b, step = reach
    taken_a = taken_b = 0
    while True:
        while taken_a < room_a and taken_b < room_b and a.ids[i] == b.ids[j]:
            partners[i] = j
            i, j, taken_a, taken_b = i + step, j + step, taken_a + 1, taken_b + 1
        window = i, j, min(scoring.window, room_a - taken_a), min(scoring.window, room_b - taken_b), step
        cell = best_path(a, b, meanings, scoring, window, np.bool_(True), cells)
        if cell < 0:
            return taken_a, taken_b
        rows, columns = int(cells[cell, 0]) + 1, int(cells[cell, 1]) + 1
        for row in range(rows):
            partners[i + row * step] = UNMATCHED
        while cell >= 0:
            partners[i + int(cells[cell, 0]) * step] = j + int(cells[cell, 1]) * step
            cell = int(cells[cell, 3])
        i, j, taken_a, taken_b = i + rows * step, j + columns * step, taken_a + rows, taken_b + columns
