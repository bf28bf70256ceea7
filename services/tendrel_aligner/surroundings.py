"""How much wording two texts share around a point: a quick test of whether to align them there."""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, kernel, wide
from tendrel.text.tokens import STEPS_PER_BIT
from tendrel_aligner.pairs import A, B, Pairs, prefetch_point, side_of

REACH = 32
"""So many tokens are looked at on each side of the point."""
DRIFT = 12
"""How far off the point's diagonal wording may match."""
SLOTS = 2048
AHEAD = 3


def shared_bits(pairs: Pairs, points: Array) -> Array:
    return _shared_steps(pairs.table, points) / STEPS_PER_BIT


@kernel
def _shared_steps(table: Matrix[np.int64], points: Matrix[np.int32]) -> Array:
    """Return int32[p] for p points: the surprisal of the pairs of adjacent tokens that both texts have there.

    Of a pair that a has several times, only the last occurrence counts.
    """
    steps, offsets = np.zeros(len(points), np.int32), np.zeros(SLOTS, np.int8)
    for point in range(len(points)):
        coming = min(point + AHEAD, len(points) - 1)
        prefetch_point(table, points, coming, REACH)
        pair, i, j = wide(points[point, 0]), wide(points[point, 1]), wide(points[point, 2])
        a, b = side_of(table, pair, wide(A)), side_of(table, pair, wide(B))
        low, high = -min(REACH, i), min(REACH, len(a.ids) - 1 - i)
        for offset in range(low, high):
            at = np.uint64(i + offset)
            offsets[(a.ids[at] * np.uint64(157) + a.ids[at + np.uint64(1)]) % np.uint64(SLOTS)] = offset
        total, follows = 0, False
        for offset in range(-min(REACH, j), min(REACH, len(b.ids) - 1 - j) if low < high else -REACH):
            at, on = np.uint64(j + offset), np.uint64(j + offset + 1)
            found = offsets[(b.ids[at] * np.uint64(157) + b.ids[on]) % np.uint64(SLOTS)]
            there = np.uint64(i + min(max(found, low), high - 1))  # a slot may be left from an earlier point
            is_shared = (a.ids[there] == b.ids[at]) & (a.ids[there + np.uint64(1)] == b.ids[on])
            is_shared &= abs(found - offset) <= DRIFT
            total += is_shared * (b.surprisal[on, 1] + (not follows) * b.surprisal[at, 0])
            follows = is_shared
        steps[point] = total
    return steps
