"""Hits that line up along a diagonal, which are far better evidence than one hit alone."""

from dataclasses import replace

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Vector, kernel

NEAR = 96
"""A hit supports another hit that is within this many tokens."""
DRIFT = 32
CONVINCING_ALONE = 0.85
"""A hit with at least this cosine needs no support."""
MIN_SUPPORT = 1.2
"""The summed cosines of about two supporting hits.

Accepting a single supporter gives the aligner far more work, for few more parallels.
"""


def supported(hits: Candidates) -> Candidates:
    """Return the hits that are worth aligning. The cosines of a hit's supporters are added to its score."""
    backing = np.zeros(len(hits), np.float32)
    diagonal = hits.target_start.astype(np.int64) - hits.source_start
    # Two hits within DRIFT of each other share a band in at least one of these two divisions into bands.
    for shift in (0, DRIFT):
        band = hits.target.astype(np.int64) << 32 | (diagonal + shift) // (2 * DRIFT) + (1 << 31)
        order = np.lexsort((hits.source_start, band))
        by_band = hits[order]
        support = _support(
            band[order], by_band.source_start, by_band.source_end, by_band.target_start, by_band.score
        )
        backing[order] = np.maximum(backing[order], support)
    return replace(hits, score=hits.score + backing)[
        (backing >= MIN_SUPPORT) | (hits.score >= CONVINCING_ALONE)
    ]


@kernel
def _support(
    band: Vector[np.int64],
    start: Vector[np.int32],
    end: Vector[np.int32],
    target: Vector[np.int32],
    score: Vector[np.float32],
) -> Array:
    """Return float32[n]: the summed scores of each hit's supporters.

    The hits are sorted by band and start.
    """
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
