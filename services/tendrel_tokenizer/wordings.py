"""Telling which spans of a text are equal."""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Vector, hash_spans, kernel, prefetch, wide

AHEAD = 16


def distinct_spans(values: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The first span of each distinct wording, and for each span which of them it has."""
    return _number(hash_spans(values, starts, ends))


@kernel
def _number(hashes: Vector[np.uint64]) -> tuple[Array, Array]:
    """Return int32[d] first rows and int32[n] labels. The hashes are well mixed, so they index a table."""
    size = 1
    while size < 2 * len(hashes):
        size *= 2
    table, mask = np.zeros(size, np.int32), np.uint64(size - 1)  # one more than a label, or 0
    firsts, labels, count = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32), 0
    for row in range(len(hashes)):
        prefetch(wide(table.ctypes.data) + 4 * wide(hashes[min(row + AHEAD, len(hashes) - 1)] & mask))
        slot = hashes[row] & mask
        while table[slot] and hashes[firsts[table[slot] - 1]] != hashes[row]:
            slot = slot + np.uint64(1) & mask
        if not table[slot]:
            firsts[count], table[slot] = row, count + 1
            count += 1
        labels[row] = table[slot] - 1
    return firsts[:count], labels
