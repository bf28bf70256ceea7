"""Boxes. A box is a span of text a with a span of text b, as the row (a start, a end, b start, b end, pair).

A grid finds the boxes at a position of a. It is a linked list for each bucket of positions, in two arrays.
`newest` has the first entry of each bucket. `entries` has each entry's box, and the next entry. Kernels take
boxes in the order of their pairs, so one grid serves all: a list ends at the first box of an earlier pair.
"""

import numpy as np

from tendrel.runtime.arrays import Array, sort_order
from tendrel.runtime.kernels import Matrix, borrowing, kernel, largest, subroutine, wide, with_room

BUCKET = 32
PAIR = 4
"""The column of a box that has the number of its pair."""


def by_pair(*parts: Array) -> Array:
    """Join arrays of boxes, in the order of their pairs and else as they come."""
    boxes = np.concatenate(parts)
    return boxes.take(sort_order(boxes[:, PAIR]), axis=0)


def uncovered(boxes: Array) -> Array:
    return boxes[are_uncovered(boxes)]


@subroutine
def new_grid(length: int) -> tuple[Array, Array]:
    entries = np.empty((64, 2), np.int32)
    entries[0, 0] = 1  # entry 0 ends every list, and holds the number of entries in use
    return np.zeros(length // BUCKET + 1, np.int32), entries


@subroutine
def enter(newest: Array, entries: Array, box: int, start: int, end: int) -> Array:
    """Add a box that spans `start:end` of a to the grid. Return `entries`, which may be a new array."""
    entries = with_room(entries, entries[0, 0] + (end - start) // BUCKET + 2)
    for bucket in range(start // BUCKET, (end - 1) // BUCKET + 1):
        entry = entries[0, 0]
        entries[entry, 0], entries[entry, 1] = box, newest[bucket]
        newest[bucket], entries[0, 0] = entry, entry + 1
    return entries


@borrowing
def is_inside(newest: Array, entries: Array, boxes: Array, pair: int, i: int, j: int) -> bool:
    """Whether any box of the pair contains the point (i, j), where i is in a and j is in b."""
    entry = newest[i // BUCKET]
    while entry and boxes[entries[entry, 0], PAIR] == pair:
        box = entries[entry, 0]
        if boxes[box, 0] <= i < boxes[box, 1] and boxes[box, 2] <= j < boxes[box, 3]:
            return True
        entry = entries[entry, 1]
    return False


@kernel
def are_uncovered(boxes: Matrix[np.int32]) -> Array:
    """Return bool[n] for boxes, each pair's best first: true if no better box contains the box's middle."""
    kept = np.zeros(len(boxes), np.bool_)
    newest, entries = new_grid(largest(boxes[:, 1]))
    for box in range(len(boxes)):
        i, j = (boxes[box, 0] + boxes[box, 1]) // 2, (boxes[box, 2] + boxes[box, 3]) // 2
        if not is_inside(newest, entries, boxes, wide(boxes[box, PAIR]), i, j):
            kept[box] = True
            entries = enter(newest, entries, box, wide(boxes[box, 0]), wide(boxes[box, 1]))
    return kept


@kernel
def are_redundant(boxes: Matrix[np.int32], share: float) -> Array:
    """Return bool[n] for boxes, each pair's best first: true if better boxes cover `share` of both spans."""
    is_redundant, first = np.zeros(len(boxes), np.bool_), 0
    in_a, in_b = np.zeros(largest(boxes[:, 1]), np.bool_), np.zeros(largest(boxes[:, 3]), np.bool_)
    for box in range(len(boxes)):
        while boxes[first, PAIR] != boxes[box, PAIR]:
            in_a[boxes[first, 0] : boxes[first, 1]], in_b[boxes[first, 2] : boxes[first, 3]] = False, False
            first += 1
        a, b = in_a[boxes[box, 0] : boxes[box, 1]], in_b[boxes[box, 2] : boxes[box, 3]]
        is_redundant[box] = _count(a) >= share * len(a) and _count(b) >= share * len(b)
        if not is_redundant[box]:
            a[:], b[:] = True, True
    return is_redundant


@borrowing
def _count(is_set: Array) -> int:
    count = 0
    for place in range(len(is_set)):
        count += is_set[place]
    return count


@kernel
def explained(boxes: Matrix[np.int32], others: Matrix[np.int32]) -> Array:
    """Return float64[n]: the share of each box's span of a that `others` pair with its span of b."""
    newest, entries = new_grid(max(largest(boxes[:, 1]), largest(others[:, 1])))
    shares, entered = np.zeros(len(boxes)), wide(0)
    for box in range(len(boxes)):
        while entered < len(others) and others[entered, PAIR] <= boxes[box, PAIR]:
            entries = enter(newest, entries, entered, wide(others[entered, 0]), wide(others[entered, 1]))
            entered += 1
        for i in range(boxes[box, 0], boxes[box, 1]):
            entry = newest[i // BUCKET]
            while entry and others[entries[entry, 0], PAIR] == boxes[box, PAIR]:
                other = entries[entry, 0]
                is_across = others[other, 2] < boxes[box, 3] and boxes[box, 2] < others[other, 3]
                if is_across and others[other, 0] <= i < others[other, 1]:
                    shares[box] += 1 / (boxes[box, 1] - boxes[box, 0])
                    break
                entry = entries[entry, 1]
    return shares
