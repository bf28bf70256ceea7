"""Corridors: the areas between parallels that follow each other in both texts.

A commentary follows its root text in this way. A match by chance is unlikely in so small an area. So two
equal tokens are enough to start an alignment there, and a short quoted lemma is accepted.
"""

import numpy as np

from tendrel.runtime.arrays import Array, sort_order
from tendrel.runtime.kernels import (
    Matrix,
    Vector,
    borrowing,
    first_not_below,
    kernel,
    largest,
    narrow,
    wide,
    with_room,
)
from tendrel_aligner.boxes import PAIR, enter, is_inside, new_grid
from tendrel_aligner.pairs import A, B, Pairs, side_of

MAX_STEP = 2000
"""The most tokens, in either text, between one parallel of a run and the next."""
LOOK_AHEAD = 32
TILE = 128
SLOTS = 8192
FLANK = 8
TILE_POINTS = 64
"""The most points in a tile. Only a text that repeats a few tokens over and over reaches this limit."""


def corridor_points(pairs: Pairs, boxes: Array, nearby: int) -> Array:
    """Return the points for `points_to_paths` that lie between the boxes of a run, and in no box."""
    boxes = boxes.take(sort_order(boxes[:, PAIR], boxes[:, 0], boxes[:, 2]), axis=0)
    strips = _strips(boxes, _successors(boxes))
    return _points(pairs.table, boxes, strips.take(sort_order(*strips.T[:3]), axis=0), nearby)


@kernel
def _successors(boxes: Matrix[np.int32]) -> Array:
    """Return int64[n]: for each box, the nearest box that follows it in both texts, or -1.

    The boxes are sorted by their pair, and then by their start in a.
    """
    successors, end = np.full(len(boxes), -1), 0
    for box in range(len(boxes)):
        while end < len(boxes) and boxes[end, PAIR] <= boxes[box, PAIR]:
            end += 1
        nearest = 2 * MAX_STEP + 1
        after = box + 1 + first_not_below(boxes[box + 1 : end, 0], boxes[box, 1] - FLANK)
        for other in range(after, min(after + LOOK_AHEAD, end)):
            step_a, step_b = boxes[other, 0] - boxes[box, 1], boxes[other, 2] - boxes[box, 3]
            if step_a <= MAX_STEP and -FLANK <= step_b <= MAX_STEP and step_a + step_b < nearest:
                successors[box], nearest = other, step_a + step_b
    return successors


@kernel
def _strips(boxes: Matrix[np.int32], successors: Vector[np.int64]) -> Array:
    """Return the square tiles that cover the gaps in each run of three boxes or more, and half a tile around.

    They come as int32[n, 4] strips, which may overlap: a pair, a row of tiles, and a range of columns.
    """
    follows, strips, count = np.zeros(len(boxes), np.bool_), np.empty((64, 4), np.int32), 0
    for box, other in enumerate(successors):
        if other < 0:
            continue
        follows[other] = True
        if follows[box] or successors[other] >= 0:
            top, left = max(0, boxes[box, 1] - TILE // 2), max(0, boxes[box, 3] - TILE // 2)
            for row in range(top // TILE, (boxes[other, 0] + TILE // 2) // TILE + 1):
                strips = with_room(strips, count + 1)
                strips[count, 0], strips[count, 1] = boxes[box, PAIR], row
                strips[count, 2], strips[count, 3] = left // TILE, (boxes[other, 2] + TILE // 2) // TILE + 1
                count += 1
    return strips[:count]


@kernel
def _points(table: Matrix[np.int64], boxes: Matrix[np.int32], strips: Matrix[np.int32], nearby: int) -> Array:
    """Return int32[p, 4]: the points in the sorted strips where two or more equal tokens begin.

    A point needs so many matching tokens `nearby`.
    """
    newest, entries = new_grid(largest(table[:, A]))
    points, count, entered, done = np.empty((64, 4), np.int32), 0, wide(0), 0
    # For the row of tiles in hand, a chained hash table of a's token pairs.
    latest, before = np.empty(SLOTS, np.int8), np.empty(TILE, np.int8)
    found = np.empty(TILE, np.uint8)
    for strip in range(len(strips)):
        pair, top = wide(strips[strip, 0]), strips[strip, 1] * TILE
        a, b = side_of(table, pair, wide(A)).ids, side_of(table, pair, wide(B)).ids
        while entered < len(boxes) and boxes[entered, PAIR] <= pair:
            entries = enter(newest, entries, entered, wide(boxes[entered, 0]), wide(boxes[entered, 1]))
            entered += 1
        if not strip or pair != strips[strip - 1, 0] or strips[strip, 1] != strips[strip - 1, 1]:
            latest[:], done, tokens = -1, 0, a[top : top + TILE + 1]
            for row in range(len(tokens) - 1):
                slot = _slot(tokens[row], tokens[row + 1])
                before[row], latest[slot] = latest[slot], row
        for tile in range(max(done, strips[strip, 2]), strips[strip, 3]):
            if count + TILE_POINTS > len(points):
                points = with_room(points, count + TILE_POINTS)
            full, tokens, hits = count + TILE_POINTS, b[tile * TILE : (tile + 1) * TILE + 1], np.uint64(0)
            for column in range(len(tokens) - 1):  # without a branch, which would often be mispredicted
                found[hits] = column
                hits += np.uint64(latest[_slot(tokens[column], tokens[column + 1])] >= 0)
            for hit in range(hits):
                j = tile * TILE + found[hit]
                row = wide(latest[_slot(b[j], b[j + 1])])
                while row >= 0 and count < full:
                    i, row = top + row, wide(before[row])
                    if _begins_match(a, b, i, j, nearby) and not is_inside(
                        newest, entries, boxes, pair, i, j
                    ):
                        points[count, 0], points[count, 1], points[count, 2], points[count, 3] = pair, i, j, 0
                        count += 1
        done = max(done, strips[strip, 3])
    return points[:count]


@borrowing
def _slot(first: np.uint32, second: np.uint32) -> np.uint64:
    return np.uint64(first * np.uint64(157) + second) % np.uint64(SLOTS)


@borrowing
def _begins_match(a: Array, b: Array, i: int, j: int, nearby: int) -> bool:
    """Whether two equal tokens begin at (i, j), and enough match around it, at most two off its diagonal."""
    if a[i] != b[j] or a[i + 1] != b[j + 1] or (i and j and a[i - 1] == b[j - 1]):
        return False
    matches = 0
    if min(i, j) >= FLANK + 2 and min(len(a) - i, len(b) - j) >= FLANK + 4:  # fixed bounds are unrolled
        around_a, around_b = a[i - FLANK :], b[j - FLANK - 2 :]
        for shift in range(5):
            matches += _count_equal(around_a, around_b[shift:])
        return matches >= nearby
    for along in range(max(-FLANK, -i), min(FLANK + 2, len(a) - i)):
        for other in range(max(along - 2, -j), min(along + 3, len(b) - j)):
            matches += a[i + along] == b[j + other]
    return matches >= nearby


@borrowing
def _count_equal(a: Array, b: Array) -> int:
    """Compare the 2 * `FLANK` + 2 tokens at the start of a and b. The loop is vectorised."""
    equal = narrow((a[2 * FLANK] == b[2 * FLANK]) + (a[2 * FLANK + 1] == b[2 * FLANK + 1]))
    for place in range(2 * FLANK):
        equal = narrow(equal + (a[place] == b[place]))
    return wide(equal)
