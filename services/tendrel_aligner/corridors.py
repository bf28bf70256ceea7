"""Corridors: where parallels follow each other in both texts, as a commentary follows its root text.

Chance has little room there, so a pair of tokens is seed enough, and a short lemma is believable.
"""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import kernel, wide
from tendrel_aligner.boxes import enter, is_inside, new_grid, with_room
from tendrel_aligner.smith_waterman import Side

MIN_RUN = 3
MAX_STEP = 2000
"""The most tokens, in either text, between one parallel of a run and the next."""
LOOK_AHEAD = 32
TILE = 128
FLANK = 8
MIN_COMPANY = 6
TILE_POINTS = 64
"""More than real text has in a tile; a bound for text that repeats a few tokens over and over."""


def corridor_points(a: Side, b: Side, boxes: Array) -> Array:
    """Points for `points_to_paths`, between the boxes that form runs and outside all of them."""
    if len(boxes) < MIN_RUN:
        return np.empty((0, 3), np.int32)
    boxes = boxes[np.lexsort((boxes[:, 2], boxes[:, 0]))]
    return _points(a.ids, b.ids, boxes, np.unique(_tiles(boxes, _successors(boxes))))


@kernel
def _successors(boxes: Array) -> Array:
    """Return int64[n]: for boxes in the order of a, the nearest that follows each in both texts, or -1."""
    successors = np.full(len(boxes), -1)
    for box in range(len(boxes)):
        nearest = 2 * MAX_STEP + 1
        after = max(box + 1, np.searchsorted(boxes[:, 0], boxes[box, 1] - FLANK))
        for other in range(after, min(after + LOOK_AHEAD, len(boxes))):
            step_a, step_b = boxes[other, 0] - boxes[box, 1], boxes[other, 2] - boxes[box, 3]
            if step_a <= MAX_STEP and -FLANK <= step_b <= MAX_STEP and step_a + step_b < nearest:
                successors[box], nearest = other, step_a + step_b
    return successors


@kernel
def _tiles(boxes: Array, successors: Array) -> Array:
    """Return int64[t] of row << 32 | column: the tiles between a run's members, with half a tile more."""
    follows = np.zeros(len(boxes), np.bool_)
    tiles = [0][:0]
    for box, other in enumerate(successors):
        if other < 0:
            continue
        follows[other] = True
        if follows[box] or successors[other] >= 0:
            top, left = max(0, boxes[box, 1] - TILE // 2), max(0, boxes[box, 3] - TILE // 2)
            for row in range(top // TILE, (boxes[other, 0] + TILE // 2) // TILE + 1):
                for column in range(left // TILE, (boxes[other, 2] + TILE // 2) // TILE + 1):
                    tiles.append(row << 32 | column)
    return np.array(tiles)


@kernel
def _points(a: Array, b: Array, boxes: Array, tiles: Array) -> Array:
    """Return int32[p, 3]: where in the sorted tiles a run of two or more tokens begins, with more nearby."""
    newest, entries = new_grid(len(a))
    for box in range(len(boxes)):
        entries = enter(newest, entries, box, wide(boxes[box, 0]), wide(boxes[box, 1]))
    points, count = np.zeros((64, 3), np.int32), 0
    latest, before, hashed = np.empty(8 * TILE, np.int32), np.empty(TILE, np.int32), -1  # a's token pairs
    for tile in tiles:
        top, left = (tile >> 32) * TILE, (tile & 0xFFFFFFFF) * TILE
        if top != hashed:
            latest[:], hashed = -1, top
            for i in range(top, min(top + TILE, len(a) - 1)):
                slot = (a[i] * 31 + a[i + 1]) % len(latest)
                before[i - top], latest[slot] = latest[slot], i
        points, full = with_room(points, count + TILE_POINTS), count + TILE_POINTS
        for j in range(left, min(left + TILE, len(b) - 1)):
            i = wide(latest[(b[j] * 31 + b[j + 1]) % len(latest)])
            while i >= 0 and count < full:
                begins = a[i] == b[j] and a[i + 1] == b[j + 1] and not (i and j and a[i - 1] == b[j - 1])
                if begins and _has_company(a, b, i, j) and not is_inside(newest, entries, boxes, i, j):
                    points[count, 0], points[count, 1], points[count, 2] = i, j, 0
                    count += 1
                i = wide(before[i - top])
    return points[:count]


@kernel
def _has_company(a: Array, b: Array, i: int, j: int) -> bool:
    """Whether enough tokens match around the pair that begins at i and j, within two of its diagonal."""
    matches = 0
    for along in range(max(-FLANK, -i), min(FLANK + 2, len(a) - i)):
        for other in range(max(along - 2, -j), min(along + 3, len(b) - j)):
            matches += a[i + along] == b[j + other]
    return matches >= MIN_COMPANY
