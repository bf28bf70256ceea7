"""Nehrdich 2020, section 7.1: merging the hits of windows, and trimming their ends."""

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array, groups, sort_order
from tendrel.runtime.kernels import Matrix, kernel, largest, variable, wide
from tendrel_aligner.boxes import PAIR
from tendrel_aligner.pairs import SAME, A, B, Pairs, side_of
from tendrel_aligner.smith_waterman import (
    NO_SYNONYMS,
    Scoring,
    SynonymTable,
    best_path,
    new_scratch,
    path_start,
)

ENDS = Scoring(match=1.0, match_per_bit=0.0, mismatch=1.0, gap_open=0.8, gap_extend=0.3, window=18, drop=18.0)
MAX_DISTANCE = 12
"""From the first token of one hit to the first of the next."""
MAX_VARIANCE = 4
MIN_LENGTH = 5


def paper_boxes(pairs: Pairs, hits: Candidates) -> Array:
    boxes = pairs.boxes(hits)
    boxes = boxes[sort_order(boxes[:, 0], boxes[:, 2])]
    merged = [_merge(boxes[rows], bool(pairs.table[pair, SAME])) for pair, rows in groups(boxes[:, PAIR])]
    boxes = _trim(pairs.table, NO_SYNONYMS, ENDS, np.concatenate(merged))
    long_enough = np.minimum(boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 2]) >= MIN_LENGTH
    return np.unique(boxes[long_enough], axis=0)


@kernel
def _merge(hits: Matrix[np.int32], same: bool) -> Array:
    """Return the boxes that merge the hits of one pair, which are in the order of a."""
    boxes, count = np.empty_like(hits), 0
    latest = np.empty(len(hits), np.int64)  # each box's last hit
    origin = largest(hits[:, 0]) + MAX_VARIANCE
    ending_on = np.full(origin + largest(hits[:, 2]) + MAX_VARIANCE + 1, -1, np.int32)  # by diagonal
    for hit in range(len(hits)):
        i, a_end, j, b_end, pair = hits[hit]
        box = count
        for diagonal in range(j - i - MAX_VARIANCE, j - i + MAX_VARIANCE + 1):
            other = ending_on[origin + diagonal]
            if other >= 0 and not (same and a_end > boxes[other, 2]):
                step_a, step_b = i - hits[latest[other], 0], j - hits[latest[other], 2]
                if step_b >= -MAX_VARIANCE and max(step_a, step_b) <= MAX_DISTANCE:
                    box = min(box, other)
        if box == count:
            boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3] = i, a_end, j, b_end
            boxes[box, PAIR] = pair
            count += 1
        boxes[box, 1], boxes[box, 3] = max(boxes[box, 1], a_end), max(boxes[box, 3], b_end)
        latest[box], ending_on[origin + j - i] = hit, box
    return boxes[:count]


@kernel
def _trim(
    table: Matrix[np.int64], synonyms: SynonymTable, scoring: Scoring, boxes: Matrix[np.int32]
) -> Array:
    """Cut each box back to the local alignments of its first and last windows.

    A box with no alignment becomes empty.
    """
    trimmed, cells = np.zeros_like(boxes), new_scratch()
    for box in range(len(boxes)):
        top, bottom, left, right, pair = boxes[box].astype(np.int64)
        a, b, trimmed[box, PAIR] = side_of(table, pair, wide(A)), side_of(table, pair, wide(B)), pair
        rows, columns = min(scoring.window, bottom - top), min(scoring.window, right - left)
        for end, i, j, step in ((0, top, left, 1), (1, bottom - 1, right - 1, -1)):
            cell = best_path(a, b, synonyms, scoring, (i, j, rows, columns, step), variable(False), cells)
            if cell < 0:
                trimmed[box] = 0
                break
            row, column = path_start(cells, cell)
            trimmed[box, end] = i + step * row + end
            trimmed[box, 2 + end] = j + step * column + end
    return trimmed
