"""Hits that line up along a diagonal, which are far better evidence than one hit alone."""

from dataclasses import replace

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import kernel

NEAR = 96
"""Tokens within which one hit supports another."""
DRIFT = 32
CONVINCING_ALONE = 0.85
"""The cosine from which a hit needs no support."""
MIN_SUPPORT = 1.2
"""The cosines of two others. Accepting one gives the aligner far more work, for few more parallels."""


def supported(hits: Candidates) -> Candidates:
    """The hits worth aligning, each with its supporters' cosines added to its score."""
    backing = np.zeros(len(hits), np.float32)
    diagonal = hits.target_start.astype(np.int64) - hits.source_start
    # Two hits within DRIFT of each other share a band in at least one of these two rulings.
    for shift in (0, DRIFT):
        band = hits.target.astype(np.int64) << 32 | (diagonal + shift) // (2 * DRIFT) + (1 << 31)
        order = np.lexsort((hits.source_start, band))
        ruled = hits[order]
        support = _support(band[order], ruled.source_start, ruled.source_end, ruled.target_start, ruled.score)
        backing[order] = np.maximum(backing[order], support)
    return replace(hits, score=hits.score + backing)[
        (backing >= MIN_SUPPORT) | (hits.score >= CONVINCING_ALONE)
    ]


@kernel
def _support(band: Array, start: Array, end: Array, target: Array, score: Array) -> Array:
    """Return float32[n], for hits sorted by band and start: the scores of those that follow or lead each."""
    support = np.zeros(len(band), np.float32)
    for hit in range(len(band)):
        for later in range(hit + 1, len(band)):
            step = start[later] - start[hit]
            if band[later] != band[hit] or step > NEAR:
                break
            target_step = target[later] - target[hit]
            if start[later] >= end[hit] and target_step > 0 and abs(target_step - step) <= DRIFT:
                support[hit] += score[later]
                support[later] += score[hit]
    return support
