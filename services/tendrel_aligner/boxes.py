"""Boxes: a span of each of two texts, as rows of (a start, a end, b start, b end).

A `grid` finds the boxes at a place in a. It is a pair of arrays: by bucket of positions the newest entry,
and by entry its box and the entry before.
"""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import kernel, wide

BUCKET = 32


@kernel
def with_room(rows: Array, needed: int) -> Array:
    """The int32[n, columns] rows themselves, or a longer copy if `needed` rows do not fit."""
    if needed <= len(rows):
        return rows
    longer = np.empty((2 * needed, rows.shape[1]), np.int32)
    longer.reshape(-1)[: rows.size] = rows.reshape(-1)
    return longer


@kernel
def new_grid(length: int) -> tuple[Array, Array]:
    entries = np.empty((64, 2), np.int32)
    entries[0, 0] = 1  # entry 0 ends every list, and holds the number of entries in use
    return np.zeros(length // BUCKET + 1, np.int32), entries


@kernel
def enter(newest: Array, entries: Array, box: int, start: int, end: int) -> Array:
    """Enter a box that spans `start:end` of a, and return the entries, which may have moved."""
    entries = with_room(entries, entries[0, 0] + (end - start) // BUCKET + 2)
    for bucket in range(start // BUCKET, (end - 1) // BUCKET + 1):
        entry = entries[0, 0]
        entries[entry, 0], entries[entry, 1] = box, newest[bucket]
        newest[bucket], entries[0, 0] = entry, entry + 1
    return entries


@kernel
def is_inside(newest: Array, entries: Array, boxes: Array, i: int, j: int) -> bool:
    """Whether a box of the grid holds position i of a with position j of b."""
    entry = newest[i // BUCKET]
    while entry:
        box = entries[entry, 0]
        if boxes[box, 0] <= i < boxes[box, 1] and boxes[box, 2] <= j < boxes[box, 3]:
            return True
        entry = entries[entry, 1]
    return False


@kernel
def unshadowed(boxes: Array) -> Array:
    """Return bool[n]: which of the int32[n, 4] boxes, best first, have their middle in no better one."""
    kept = np.zeros(len(boxes), np.bool_)
    newest, entries = new_grid(wide(boxes[:, 1].max()) if len(boxes) else 0)
    for box in range(len(boxes)):
        middle = (boxes[box, 0] + boxes[box, 1]) // 2, (boxes[box, 2] + boxes[box, 3]) // 2
        if not is_inside(newest, entries, boxes, *middle):
            kept[box] = True
            entries = enter(newest, entries, box, wide(boxes[box, 0]), wide(boxes[box, 1]))
    return kept


@kernel
def echoes(boxes: Array, share: float) -> Array:
    """Return bool[n]: which int32[n, 4] boxes, best first, have `share` of each span in better ones."""
    is_echo = np.zeros(len(boxes), np.bool_)
    in_a, in_b = np.zeros(boxes[:, 1].max(), np.uint8), np.zeros(boxes[:, 3].max(), np.uint8)
    for box in range(len(boxes)):
        a, b = in_a[boxes[box, 0] : boxes[box, 1]], in_b[boxes[box, 2] : boxes[box, 3]]
        is_echo[box] = a.sum() >= share * len(a) and b.sum() >= share * len(b)
        if not is_echo[box]:
            a[:], b[:] = 1, 1
    return is_echo


@kernel
def explained(boxes: Array, others: Array) -> Array:
    """Return float64[n]: the share of each box's span of a that `others` pair with its span of b."""
    newest, entries = new_grid(wide(max(boxes[:, 1].max(), others[:, 1].max())))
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
