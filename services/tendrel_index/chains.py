"""Chains: anchors that follow each other closely along a diagonal."""

from dataclasses import replace

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array, sort_order
from tendrel.runtime.kernels import Matrix, kernel, largest
from tendrel_index.anchors import Anchors
from tendrel_index.segments import MARGIN, Segment

# The aligner must be able to cross each gap of a chain, so these limits are well inside its window.
MAX_GAP = 8
MAX_SHIFT = 8


def anchors_to_chains(anchors: Anchors, segment: Segment, same: bool) -> Candidates:
    """Chain the anchors. The result is the same whichever of two texts was the query."""
    revision = segment.revisions[anchors.text]
    source, target = anchors.source - MARGIN, anchors.target - segment.bounds[anchors.text] - MARGIN
    rows = np.stack([revision, source, target, anchors.length, anchors.frequent], axis=1)
    rows = rows.take(sort_order(revision, source + target), axis=0)
    chains = Candidates(*_chains(rows, same).T)
    return replace(chains, score=chains.score.astype(np.float32), frequent=chains.frequent.astype(bool))


@kernel
def _chains(anchors: Matrix[np.int32], same: bool) -> Array:
    """Return int32[m, 7], the columns of `Candidates`.

    `anchors` is int32[n, 5]: revision, source, target, length and frequent, sorted by revision and then
    by source + target. Each anchor joins the chain that then scores best, or starts a new chain.
    """
    chains, count, first_of_text = np.empty((len(anchors), 7), np.int32), 0, 0
    if not len(anchors):
        return chains
    origin = largest(anchors[:, 1]) + largest(anchors[:, 3]) + MAX_SHIFT
    ending_on = np.full(origin + largest(anchors[:, 2]) + MAX_SHIFT + 1, -1, np.int32)  # by diagonal
    for row in range(len(anchors)):
        revision, s, t, length, frequent = anchors[row]
        if row and revision != anchors[row - 1, 0]:
            first_of_text = count
        best, best_score = count, length
        for diagonal in range(t - s - MAX_SHIFT, t - s + MAX_SHIFT + 1):
            chain = ending_on[origin + diagonal]
            if chain < first_of_text or chains[chain, 4] - chains[chain, 2] != diagonal:
                continue
            source_gap, target_gap = s - chains[chain, 2], t - chains[chain, 4]
            gain = length + min(0, source_gap, target_gap)
            gap = max(source_gap, target_gap, abs(source_gap - target_gap))
            if gap > min(MAX_GAP, gain, chains[chain, 5]) or (same and t + length > chains[chain, 1]):
                continue
            if chains[chain, 5] + gain - gap >= best_score:
                best, best_score = chain, chains[chain, 5] + gain - gap
        if best == count:
            chains[best, 0], chains[best, 1], chains[best, 3], chains[best, 6] = revision, s, t, frequent
            count += 1
        chains[best, 2], chains[best, 4], chains[best, 5] = s + length, t + length, best_score
        chains[best, 6] &= frequent
        ending_on[origin + t - s] = best
    return chains[:count]
