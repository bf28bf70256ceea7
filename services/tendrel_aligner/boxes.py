"""Boxes. A box is a span of text a with a span of text b, as the row (a start, a end, b start, b end).

A grid finds the boxes at a position of a. It is a linked list for each bucket of positions, in two arrays.
`newest` has the first entry of each bucket. `entries` has each entry's box, and the next entry.
"""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, kernel, largest, subroutine, wide, with_room

BUCKET = 32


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


@subroutine
def is_inside(newest: Array, entries: Array, boxes: Array, i: int, j: int) -> bool:
    """Whether any box of the grid contains the point (i, j), where i is in a and j is in b."""
    entry = newest[i // BUCKET]
    while entry:
        box = entries[entry, 0]
        if boxes[box, 0] <= i < boxes[box, 1] and boxes[box, 2] <= j < boxes[box, 3]:
            return True
        entry = entries[entry, 1]
    return False


@kernel
def are_uncovered(boxes: Matrix[np.int32]) -> Array:
    """Return bool[n] for int32[n, 4] boxes, best first: true if no better box contains the box's middle."""
    kept = np.zeros(len(boxes), np.bool_)
    newest, entries = new_grid(largest(boxes[:, 1]))
    for box in range(len(boxes)):
        middle = (boxes[box, 0] + boxes[box, 1]) // 2, (boxes[box, 2] + boxes[box, 3]) // 2
        if not is_inside(newest, entries, boxes, middle[0], middle[1]):
            kept[box] = True
            entries = enter(newest, entries, box, wide(boxes[box, 0]), wide(boxes[box, 1]))
    return kept


@kernel
def are_redundant(boxes: Matrix[np.int32], share: float) -> Array:
    """Return bool[n] for int32[n, 4] boxes, best first: true if better boxes cover `share` of both spans."""
    is_redundant = np.zeros(len(boxes), np.bool_)
    in_a, in_b = np.zeros(largest(boxes[:, 1]), np.bool_), np.zeros(largest(boxes[:, 3]), np.bool_)
    for box in range(len(boxes)):
        a, b = in_a[boxes[box, 0] : boxes[box, 1]], in_b[boxes[box, 2] : boxes[box, 3]]
        is_redundant[box] = _count(a) >= share * len(a) and _count(b) >= share * len(b)
        if not is_redundant[box]:
            a[:], b[:] = True, True
    return is_redundant


@subroutine
def _count(is_set: Array) -> int:
    count = 0
    for place in range(len(is_set)):
        count += is_set[place]
    return count


@kernel
def explained(boxes: Matrix[np.int32], others: Matrix[np.int32]) -> Array:
    """Return float64[n]: the share of each box's span of a that `others` pair with its span of b."""
    newest, entries = new_grid(max(largest(boxes[:, 1]), largest(others[:, 1])))
    for other in range(len(others)):
        entries = enter(newest, entries, other, wide(others[other, 0]), wide(others[other, 1]))
    shares = np.zeros(len(boxes))
    for box in range(len(boxes)):
        for i in range(boxes[box, 0], boxes[box, 1]):
            entry = newest[i // BUCKET]
            while entry:
                other = others[entries[entry, 0]]
                if other[0] <= i < other[1] and other[2] < boxes[box, 3] and boxes[box, 2] < other[3]:
                    shares[box] += 1 / (boxes[box, 1] - boxes[box, 0])
                    break
                entry = entries[entry, 1]
    return shares
