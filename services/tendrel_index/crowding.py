"""When wording is too frequent to be paired: the one rule of the seed index and the vector index.

Only the works that a query looks among are counted. A work's repeats count in full against that work, and
against any other for at most a small share of the limit. So no book can crowd out the parallels of others.
"""

import numpy as np

from tendrel.runtime.arrays import Array

FREQUENT = 64
"""Short wording that the library has more often is a formula. Above 50, for 50 editions of one sūtra."""
REPEATS = 12
"""How often one work may have the same wording before its occurrences are no longer all paired."""


def share_of(limit: int) -> int:
    """The most that one work counts against others. With 50 editions, `REPEATS` more are not `FREQUENT`."""
    return max(1, limit * REPEATS // FREQUENT)


def uncrowded(wordings: Array, counts: Array, limit: int) -> Array:
    """Which rows are within the limit. Each has a wording's number, and how often one work has it."""
    shares = np.minimum(counts, share_of(limit))
    return np.asarray(np.bincount(wordings, shares)[wordings] - shares + counts <= limit)
