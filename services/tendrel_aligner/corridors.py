"""Corridors: the areas between parallels that follow each other in both texts.

A commentary follows its root text in this way. A match by chance is unlikely in so small an area. So two
equal tokens are enough to start an alignment there, and a short quoted lemma is accepted.
"""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, first_not_below, kernel, subroutine, wide, with_room
from tendrel_aligner.boxes import enter, is_inside, new_grid
from tendrel_aligner.smith_waterman import Side

MIN_RUN = 3
MAX_STEP = 2000
"""The most tokens, in either text, between one parallel of a run and the next."""
LOOK_AHEAD = 32
TILE = 128
FLANK = 8
MIN_NEARBY_MATCHES = 6
TILE_POINTS = 64
"""The most points in a tile. Only a text that repeats a few tokens over and over reaches this limit."""


def corridor_points(a: Side, b: Side, boxes: Array) -> Array:
    """Return the points for `points_to_paths` that lie between the boxes of a run, and in no box."""
    if len(boxes) < MIN_RUN:
        return np.empty((0, 3), np.int32)
    boxes = boxes[np.lexsort((boxes[:, 2], boxes[:, 0]))]
    return _points(a.ids, b.ids, boxes, np.unique(_tiles(boxes, _successors(boxes))))


@kernel
def _successors(boxes: Matrix[np.int32]) -> Array:
    """Return int64[n]: for each box, the nearest box that follows it in both texts, or -1.

    The boxes are sorted by their start in a.
    """
    successors = np.full(len(boxes), -1)
    for box in range(len(boxes)):
        nearest = 2 * MAX_STEP + 1
        after = max(box + 1, first_not_below(boxes[:, 0], boxes[box, 1] - FLANK))
        for other in range(after, min(after + LOOK_AHEAD, len(boxes))):
            step_a, step_b = boxes[other, 0] - boxes[box, 1], boxes[other, 2] - boxes[box, 3]
            if step_a <= MAX_STEP and -FLANK <= step_b <= MAX_STEP and step_a + step_b < nearest:
                successors[box], nearest = other, step_a + step_b
    return successors


@kernel
def _tiles(boxes: Matrix[np.int32], successors: Vector[np.int64]) -> Array:
    """Return the square tiles that cover the gaps in each run of boxes, with a margin of half a tile.

    Each tile is an int64: row << 32 | column.
    """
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
def _points(
    a: Vector[np.uint32], b: Vector[np.uint32], boxes: Matrix[np.int32], tiles: Vector[np.int64]
) -> Array:
    """Return int32[p, 3]: the points in the sorted tiles where two or more equal tokens begin.

    A point needs more matching tokens near it.
    """
    newest, entries = new_grid(len(a))
    for box in range(len(boxes)):
        entries = enter(newest, entries, box, wide(boxes[box, 0]), wide(boxes[box, 1]))
    points, count = np.zeros((64, 3), np.int32), 0
    latest, before, hashed = np.empty(8 * TILE, np.int32), np.empty(TILE, np.int32), -1  # a's token pairs
    for tile in tiles:
        top, left = wide(tile >> 32) * TILE, wide(tile & 0xFFFFFFFF) * TILE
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
                if begins and _has_nearby_matches(a, b, i, j) and not is_inside(newest, entries, boxes, i, j):
                    points[count, 0], points[count, 1], points[count, 2] = i, j, 0
                    count += 1
                i = wide(before[i - top])
    return points[:count]


@subroutine
def _has_nearby_matches(a: Array, b: Array, i: int, j: int) -> bool:
    """Whether enough tokens match around the point (i, j), at most two tokens off its diagonal."""
    matches = 0
    for along in range(max(-FLANK, -i), min(FLANK + 2, len(a) - i)):
        for other in range(max(along - 2, -j), min(along + 3, len(b) - j)):
            matches += a[i + along] == b[j + other]
    return matches >= MIN_NEARBY_MATCHES
