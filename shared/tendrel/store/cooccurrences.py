"""How many other parallels contain each one's source span (Nehrdich 2020, note 17).

The count changes with every book that arrives or leaves, so it is taken when a work is read.
"""

import numpy as np

from tendrel.runtime.arrays import Array

TOLERANCE = 2
SWEPT_LENGTHS = 256
SWEPT_TOKENS = 500
"""Counting one span in a wavelet matrix takes as long as sweeping about so many tokens."""


def cooccurrences(starts: Array, ends: Array) -> Array:
    """Count, for each span of tokens, the other spans that contain it.

    Nearly all spans are short, and those are swept for as many lengths as is the cheaper way.
    """
    lengths = ends - starts
    longest = min(SWEPT_LENGTHS, SWEPT_TOKENS * len(starts) // (int(ends.max(initial=0)) + 1))
    counts = _sweep(starts, ends, min(longest, int(lengths.max(initial=0))))
    if (is_long := lengths > longest).any():
        may_contain = lengths > longest - 2 * TOLERANCE
        counts[is_long] = _count_by_bits(starts[may_contain], ends[may_contain])[is_long[may_contain]]
    return counts


def _sweep(starts: Array, ends: Array, longest: int) -> Array:
    """Return the counts of the spans up to the `longest`, with one pass over the text for each length.

    At a step, `reaching[p]` counts the spans that start by p and end at p + `reach` or later. The next step
    adds those that end one token sooner.
    """
    size, margin = int(ends.max(initial=0)) + TOLERANCE + 1, 2 * TOLERANCE
    lengths = np.minimum(ends - starts, longest + 1).astype(np.uint16)
    order = np.argsort(lengths, kind="stable")
    bounds = np.append(0, np.cumsum(np.bincount(lengths, minlength=longest + 2)))
    starts, ends = starts.take(order), ends.take(order)
    longer, found = slice(bounds[longest + 1], None), np.zeros(len(starts), np.int32)
    opened = np.bincount(starts[longer], minlength=size) - np.bincount(ends[longer] - longest, minlength=size)
    reaching, ending = np.cumsum(opened, dtype=np.int32), np.zeros(margin + size + longest, np.int32)
    np.add.at(ending, ends[longer] + margin, np.int32(1))
    for reach in range(longest, -margin - 1, -1):
        if reach >= 0:
            np.add.at(ending, ends[bounds[reach] : bounds[reach + 1]] + margin, np.int32(1))
        reaching += ending[margin + reach :][:size]
        if (length := reach + margin) <= longest:
            rows = slice(bounds[length], bounds[length + 1])
            found[rows] = reaching.take(starts[rows] + TOLERANCE) - 1
    counts = np.empty_like(found)
    counts[order] = found
    return counts


def _count_by_bits(starts: Array, ends: Array) -> Array:
    """Return the counts of any spans, in O(n log n).

    In the order of their starts, those that begin early enough are a prefix. Among it, the ends that
    reach far enough are counted as in a wavelet matrix: a bit at a time, for all spans at once.
    """
    spans, labels, copies = np.unique(
        starts.astype(np.int64) << 32 | ends, return_inverse=True, return_counts=True
    )
    starts, values = spans >> 32, spans & 0xFFFFFFFF
    reach = np.maximum(values - TOLERANCE, 0)
    low, high = np.zeros(len(spans), np.int64), np.searchsorted(starts, starts + TOLERANCE, "right")
    counts = np.zeros(len(spans), np.int64)
    for bit in reversed(range(int(values.max(initial=0)).bit_length())):
        is_one, needs_one = values >> bit & 1 == 1, reach >> bit & 1 == 1
        zeros, ones = _running(~is_one), _running(copies * is_one)
        counts += np.where(needs_one, 0, ones[high] - ones[low])
        low, high = (np.where(needs_one, zeros[-1] + edge - zeros[edge], zeros[edge]) for edge in (low, high))
        order = np.argsort(is_one, kind="stable")
        values, copies = values[order], copies[order]
    equal = _running(copies)
    return np.asarray(counts + equal[high] - equal[low] - 1, np.int32)[labels]


def _running(values: Array) -> Array:
    return np.append(0, np.cumsum(values))
