"""Smith-Waterman alignment with affine gaps, computed sparsely.

Among thousands of kinds of token nearly every cell of the matrix is a mismatch, and the cheapest way
across a stretch of mismatches has a closed form. So only the cells that match are visited.
"""

from typing import NamedTuple

import numpy as np

from tendrel.contracts.vectors import Synonyms
from tendrel.runtime.arrays import Array, frozen, sort_order
from tendrel.runtime.kernels import Matrix, Vector, borrowing, narrow, subroutine, variable, wide
from tendrel.text.tokens import STEPS_PER_BIT

MAX_CELLS = 256
"""The most matching cells in a window. Only a text that repeats a few tokens over and over has more."""
UNIT = 80
"""Paths are scored in integers, with this many for one bit, so that every machine gets the same sums."""
SLOTS = 4096
SYNONYM_SLOTS = 1 << 16
CELL_BITS = 9
NEVER = -(1 << 30)
UNMATCHED = -1


class Scoring(NamedTuple):
    """Give every number but `window` as a float, or the kernels are compiled a second time."""

    match: float
    match_per_bit: float
    """Added to `match` for each bit of the token's surprisal, which weighs stop words down."""
    mismatch: float
    gap_open: float
    gap_extend: float
    window: int
    """How many tokens of each text one step of an extension looks ahead; at most 127."""
    drop: float
    """A path is given up when it falls this far below the best, as with BLAST's X."""
    stock: float = 1.0
    """The share of its evidence that a match keeps in stock wording."""


class Side(NamedTuple):
    """The columns of `Tokens` that kernels read."""

    ids: Array
    surprisal: Array
    flags: Array
    recurrences: Array
    languages: Array


class SynonymTable(NamedTuple):
    """The columns of `Synonyms`, with a directory of its ids."""

    ids: Vector[np.uint32]
    others: Matrix[np.uint32]
    likeness: Matrix[np.float32]
    by_slot: Vector[np.int32]
    """The rows, sorted by their ids' remainders of `SYNONYM_SLOTS`."""
    slot_starts: Vector[np.int32]
    """Where each remainder begins in `by_slot`."""

    @classmethod
    def of(cls, synonyms: Synonyms) -> "SynonymTable":
        slots = synonyms.ids % SYNONYM_SLOTS
        starts = np.append(0, np.bincount(slots, minlength=SYNONYM_SLOTS).cumsum())
        directory = frozen(sort_order(slots), np.int32), frozen(starts, np.int32)
        return cls(synonyms.ids, synonyms.others, synonyms.likeness, *directory)


NO_SYNONYMS = SynonymTable.of(
    Synonyms(np.empty(0, np.uint32), np.empty((0, 0), np.uint32), np.empty((0, 0), np.float32))
)


class Scratch(NamedTuple):
    """Working arrays for `best_path`.

    They hold its result: the matching cells, each linked to the previous cell of its path.
    """

    row: Array
    column: Array
    before: Array
    score: Array
    latest: Array
    """For each hash of a token, the window's last column with that hash. It is -1 between calls."""
    earlier: Array
    """For each column, the previous column with the same hash."""


@borrowing
def skip_cost(costs: tuple[int, int, int], skipped_a: int, skipped_b: int) -> int:
    """The lowest cost of skipping these numbers of tokens in a and b.

    It has no branch, so loops vectorise.
    """
    mismatch, gap_open, gap_extend = costs
    fewer, more = min(narrow(skipped_a), narrow(skipped_b)), max(narrow(skipped_a), narrow(skipped_b))
    one_gap = fewer * mismatch + (more > fewer) * (gap_open - gap_extend) + (more - fewer) * gap_extend
    return min(narrow(one_gap), narrow(2 * (gap_open - gap_extend) + (fewer + more) * gap_extend))


@borrowing
def costs_of(scoring: Scoring) -> tuple[int, int, int]:
    return round(scoring.mismatch * UNIT), round(scoring.gap_open * UNIT), round(scoring.gap_extend * UNIT)


@borrowing
def row_of(synonyms: SynonymTable, token: int) -> int:
    """The token's row of the table, or -1."""
    slot = token % SYNONYM_SLOTS
    for place in range(synonyms.slot_starts[slot], synonyms.slot_starts[slot + 1]):
        if synonyms.ids[synonyms.by_slot[place]] == token:
            return wide(synonyms.by_slot[place])
    return -1


@subroutine
def new_scratch() -> Scratch:
    ints = np.empty((5, MAX_CELLS), np.int32)
    return Scratch(ints[0], ints[1], ints[2], ints[3], np.full(SLOTS, -1, np.int8), ints[4])


@borrowing
def best_path(
    a: Side,
    b: Side,
    synonyms: SynonymTable,
    scoring: Scoring,
    window: tuple[int, int, int, int, int],
    anchored: bool,
    cells: Scratch,
) -> int:
    """Align one window, and return the last of the best path's `cells`, or -1 if no path scores above 0.

    `window` is (i, j, rows, columns, step): it begins at `a[i]` and `b[j]`, and runs forwards if step is 1
    and backwards if it is -1. An `anchored` path pays for what it skips at the beginning.
    """
    i, j, rows, columns, step = window
    for column in range(columns):
        slot = b.ids[j + column * step] % SLOTS
        cells.earlier[column], cells.latest[slot] = cells.latest[slot], column

    costs, drop = costs_of(scoring), round(scoring.drop * UNIT)
    count, best, best_score, live_row = 0, -1, 0, -1
    for row in range(rows):
        if anchored and skip_cost(costs, row - live_row - 1, wide(0)) > drop:
            break
        token, share, above = a.ids[i + row * step], 1.0, count
        entry = row_of(synonyms, token) if len(synonyms.ids) else -1
        for synonym in range(-1, synonyms.others.shape[1] if entry >= 0 else 0):
            if synonym >= 0:
                token, share = synonyms.others[entry, synonym], synonyms.likeness[entry, synonym]
                if share <= 0:
                    break
            following = wide(cells.latest[token % SLOTS])
            while following >= 0 and count < MAX_CELLS:
                column, following = following, wide(cells.earlier[following])
                if b.ids[j + column * step] != token:
                    continue
                # A score with its cell in the low bits, so that one maximum finds both.
                packed = narrow((-skip_cost(costs, row, column) if anchored else 0) << CELL_BITS)
                for cell in range(above):
                    skipped = narrow(column - cells.column[cell] - 1)
                    through = cells.score[cell] - skip_cost(costs, row - cells.row[cell] - 1, wide(skipped))
                    packed = max(packed, narrow(through << CELL_BITS | cell + 1 if skipped >= 0 else NEVER))
                score, before = packed >> CELL_BITS, (packed & (1 << CELL_BITS) - 1) - 1
                if anchored and score < best_score - drop:
                    continue
                steps = min(a.surprisal[i + row * step, 0], b.surprisal[j + column * step, 0])
                score += int(share * (scoring.match + scoring.match_per_bit * steps / STEPS_PER_BIT) * UNIT)
                cells.row[count], cells.column[count] = row, column
                cells.score[count], cells.before[count] = score, before
                if score > best_score:
                    best, best_score = count, score
                count, live_row = count + 1, row

    for column in range(columns):
        cells.latest[b.ids[j + column * step] % SLOTS] = -1
    return best


@borrowing
def path_start(cells: Scratch, last: int) -> tuple[int, int]:
    """The row and column at which the path to a cell begins."""
    while cells.before[last] >= 0:
        last = cells.before[last]
    return cells.row[last], cells.column[last]


@borrowing
def extend(
    a: Side,
    b: Side,
    synonyms: SynonymTable,
    scoring: Scoring,
    reach: tuple[int, int, int, int, int],
    cells: Scratch,
    partners: Array,
) -> tuple[int, int]:
    """Extend an alignment, window by window, while its score rises. Return the tokens taken from a and b.

    `reach` is like a window of `best_path`, of any size. `partners` is int32[len(a)]. For each token taken
    from a, it receives the matching position in b, or `UNMATCHED`.
    """
    i, j, room_a, room_b, step = reach
    taken_a = taken_b = 0
    while True:
        while taken_a < room_a and taken_b < room_b and a.ids[i] == b.ids[j]:
            partners[i] = j
            i, j, taken_a, taken_b = i + step, j + step, taken_a + 1, taken_b + 1
        window = i, j, min(scoring.window, room_a - taken_a), min(scoring.window, room_b - taken_b), step
        cell = best_path(a, b, synonyms, scoring, window, variable(True), cells)
        if cell < 0:
            return taken_a, taken_b
        rows, columns = cells.row[cell] + 1, cells.column[cell] + 1
        for row in range(rows):
            partners[i + row * step] = UNMATCHED
        while cell >= 0:
            partners[i + cells.row[cell] * step] = j + cells.column[cell] * step
            cell = cells.before[cell]
        i, j, taken_a, taken_b = i + rows * step, j + columns * step, taken_a + rows, taken_b + columns
