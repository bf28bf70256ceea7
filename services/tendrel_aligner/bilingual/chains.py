"""Chains of hits that follow each other in both texts, as those of a translation do."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tendrel.contracts.bilingual import CounterpartScores
from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array, groups
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel

# Chosen on the development pairs, and checked on listed pairs of the concordance that are not scored.
CHANCE_COSINE = 0.3
"""The weight of a hit is its cosine minus this value, which unrelated passages reach."""
SKIP_COST = 0.06
DRIFT_COST = 0.12
LOOK_BACK = 400
GAP_TOKENS = 400
GAP_STEPS = 12
"""A section ends at a gap, in either text, that is longer than both `GAP_TOKENS` and this many steps."""
LEAST_SECTION = 2.5
"""The weight that every chain but the best needs, to count as a section."""
SURPLUS_COST = 0.03
"""The cost for each factor of e between a work's length and the expected length.

So a sūtra ranks before a collection that contains it.
"""
BLOCK = 1024


def nearest_rows(queries: Array, vectors: Array, count: int) -> tuple[Array, Array]:
    """For each query, the rows of up to `count` of the nearest vectors and their cosines, in no order."""
    shape = len(queries), min(count, len(vectors))
    nearest, scores = np.zeros(shape, np.int64), np.full(shape, -2, np.float32)
    for offset in range(0, len(vectors), BLOCK):
        _keep_best(queries @ vectors[offset : offset + BLOCK].T, offset, nearest, scores)
    return nearest, scores


def sections(hits: Candidates, stretch: float, step: float) -> Iterator[tuple[float, Candidates]]:
    """Yield the chains in one target with their weights. The chains overlap in neither text.

    `stretch` is the number of target tokens for one source token, and `step` is the distance between the
    source's queries. The first chains are the parts of one chain through the whole of both texts, which keeps
    repeated passages in order. The later chains are passages that the two texts have in different places.
    """
    hits = hits[np.lexsort((hits.target_start, hits.source_start))]
    longest_gap, is_first = float(max(GAP_TOKENS, GAP_STEPS * step)), True
    while len(hits):
        places = np.stack([hits.source_start, hits.target_start / stretch])
        weights = hits.score.astype(np.float64) - CHANCE_COSINE
        totals, members = _best_chain(places, weights, step, np.inf if is_first else longest_gap)
        firsts = np.append(0, np.flatnonzero(np.diff(places[:, members]).max(axis=0) > longest_gap) + 1)
        runs = [(totals[a], totals[b - 1], members[a:b]) for a, b in pairwise([*firsts, len(members)])]
        weighed = [(weights[rows[0]] + last - first, hits[rows]) for first, last, rows in runs]
        least = min(LEAST_SECTION, max(weight for weight, _ in weighed)) if is_first else LEAST_SECTION
        if not (kept := [(weight, chain) for weight, chain in weighed if weight >= least and weight > 0]):
            return
        for weight, chain in kept:
            yield weight, chain
            before = (hits.source_end <= chain.source_start[0], hits.target_end <= chain.target_start[0])
            after = (hits.source_start >= chain.source_end[-1], hits.target_start >= chain.target_end[-1])
            hits = hits[(before[0] | after[0]) & (before[1] | after[1])]
        is_first = False


def counterpart_scores(
    hits: Candidates, passages: int, tokens: int, stretch: float, sizes: dict[int, int]
) -> CounterpartScores:
    """Score each target as a translation of a text.

    The text has `tokens` tokens, and its `passages` queries found the hits.
    """
    rows = []
    for target, ours in groups(hits.target):
        if target in sizes and (found := list(sections(hits[ours], stretch, tokens / passages))):
            weights, chains = zip(*found, strict=True)
            chained = Candidates.concatenate(chains)
            surplus = abs(np.log(sizes[target] / (tokens * stretch)))
            score = sum(weights) / passages / (1 - CHANCE_COSINE) * max(0.0, 1 - SURPLUS_COST * surplus)
            rows.append(
                (target, chained.target_start.min(), chained.target_end.max(), score, len(chained) / passages)
            )
    table = np.array(sorted(rows, key=lambda row: -row[3])).reshape(-1, 5).T
    return CounterpartScores(*table[:3].astype(np.int32), *table[3:])


@kernel
def _keep_best(
    cosines: Matrix[np.float32],
    offset: int,
    nearest: Writable[Matrix[np.int64]],
    scores: Writable[Matrix[np.float32]],
) -> None:
    """Update each row's best `scores`, and their columns in `nearest`, with a block of further columns."""
    for row in range(len(cosines)):
        own, worst = cosines[row], scores[row].argmin()
        least = scores[row, worst]
        for column in range(len(own)):
            if own[column] > least:
                nearest[row, worst], scores[row, worst] = offset + column, own[column]
                worst = scores[row].argmin()
                least = scores[row, worst]


@kernel
def _best_chain(
    places: Matrix[np.float64], weight: Vector[np.float64], step: float, longest_gap: float
) -> tuple[Array, Array]:
    """Return the best chain's running total of weights minus costs, and the rows of its hits.

    `places` is float64[2, n]: each hit's position in the source and in the target. The hits are sorted by
    source.
    """
    source, target = places[0], places[1]
    best, previous = weight.copy(), np.full(len(weight), -1)
    for hit in range(len(weight)):
        for earlier in range(hit - 1, max(-1, hit - 1 - LOOK_BACK), -1):
            along, across = source[hit] - source[earlier], target[hit] - target[earlier]
            if along > longest_gap:
                break
            if along > 0 and 0 < across <= longest_gap and best[earlier] + weight[hit] > best[hit]:
                cost = SKIP_COST * max(0.0, np.log(along / step))
                cost += DRIFT_COST * np.log1p(abs(across - along) / (8 + along / 4)) ** 2
                if best[earlier] + weight[hit] - cost > best[hit]:
                    best[hit], previous[hit] = best[earlier] + weight[hit] - cost, earlier
    members = [np.int64(best.argmax())]
    while previous[members[-1]] >= 0:
        members.append(previous[members[-1]])
    rows = np.array(members[::-1])
    return best[rows], rows
