"""How many other parallels contain each one's source span (Nehrdich 2020, note 17).

The count changes with every book that arrives or leaves, so it is taken when a work is read.
"""

import numpy as np

from tendrel.runtime.arrays import Array

TOLERANCE = 2


def cooccurrences(starts: Array, ends: Array) -> Array:
    """Count, for each span of tokens, the other spans that contain it, in O(n log n).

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
