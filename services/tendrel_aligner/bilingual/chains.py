"""Chains of hits that follow each other in both texts, as those of a translation do."""

from collections.abc import Iterator

import numpy as np

from tendrel.arrays import Array, groups
from tendrel.kernels import kernel
from tendrel.matches import Candidates
from tendrel.translations import Kinship

# Chosen on listed pairs of the concordance other than those that are scored, and on the development pairs.
CHANCE = 0.3
"""A hit counts for as much as its cosine passes this."""
SKIP_COST = 0.06
DRIFT_COST = 0.12
LOOK_BACK = 400
LEAST_SECTION = 2.5
"""The weight that a chain needs to count beside the best."""
SURPLUS_COST = 0.03
"""For each factor of e by which a work is longer than the text: a sūtra comes before a book that holds it."""


def sections(hits: Candidates, stretch: float, step: float) -> Iterator[tuple[float, Candidates]]:
    """The chains in one target, each with its weight, best first, apart from each other in both texts.

    `stretch` is the target's tokens for each of the source's, and `step` the distance between its queries.
    """
    hits, least = hits[np.lexsort((hits.target_start, hits.source_start))], 0.0
    while len(hits):
        here, there = hits.source_start.astype(np.float64), hits.target_start / stretch
        weight, members = _best_chain(here, there, hits.score.astype(np.float64) - CHANCE, step)
        if weight <= least:
            return
        yield weight, (chain := hits[members])
        before = (hits.source_end <= chain.source_start[0], hits.target_end <= chain.target_start[0])
        after = (hits.source_start >= chain.source_end[-1], hits.target_start >= chain.target_end[-1])
        hits, least = hits[(before[0] | after[0]) & (before[1] | after[1])], LEAST_SECTION


def kinship(hits: Candidates, passages: int, tokens: int, stretch: float, sizes: dict[int, int]) -> Kinship:
    """From the hits of so many passages of a text of so many tokens."""
    rows = []
    for target, ours in groups(hits.target):
        if target in sizes and (found := list(sections(hits[ours], stretch, tokens / passages))):
            weights, chains = zip(*found, strict=True)
            chained = Candidates.concatenate(chains)
            surplus = abs(np.log(sizes[target] / (tokens * stretch)))
            score = sum(weights) / passages / (1 - CHANCE) * max(0.0, 1 - SURPLUS_COST * surplus)
            rows.append(
                (target, chained.target_start.min(), chained.target_end.max(), score, len(chained) / passages)
            )
    table = np.array(sorted(rows, key=lambda row: -row[3])).reshape(-1, 5).T
    return Kinship(*table[:3].astype(np.int32), *table[3:])


@kernel
def _best_chain(source: Array, target: Array, weight: Array, step: float) -> tuple[float, Array]:
    """For float64[n] hits in the order of `source`, the best chain's weight less its costs, and its rows."""
    best, previous = weight.copy(), np.full(len(weight), -1)
    for hit in range(len(weight)):
        for earlier in range(hit - 1, max(-1, hit - 1 - LOOK_BACK), -1):
            along, across = source[hit] - source[earlier], target[hit] - target[earlier]
            if along > 0 and across > 0 and best[earlier] + weight[hit] > best[hit]:
                cost = SKIP_COST * max(0.0, np.log(along / step))
                cost += DRIFT_COST * np.log1p(abs(across - along) / (8 + along / 4)) ** 2
                if best[earlier] + weight[hit] - cost > best[hit]:
                    best[hit], previous[hit] = best[earlier] + weight[hit] - cost, earlier
    members = [np.int64(best.argmax())]
    while previous[members[-1]] >= 0:
        members.append(previous[members[-1]])
    return best[members[0]], np.array(members[::-1])
