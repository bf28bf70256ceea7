"""The evidence of a path: how much likelier its shared wording is as reuse than as chance, in bits."""

import math

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, borrowing, kernel, narrow, wide
from tendrel.text.tokens import CONTEXTS, CONTINUES_COMPOUND, STEPS_PER_BIT, STOCK
from tendrel_aligner.pairs import A, B, Pairs, side_of
from tendrel_aligner.paths import Paths
from tendrel_aligner.smith_waterman import UNIT, Scoring, SynonymTable, costs_of, row_of, skip_cost

RECURRENCE_WEIGHTS = 1 / (1 + 0.25 * np.log2(np.maximum(np.arange(256), 4) / 4))
"""The weight of a match, indexed by `Tokens.recurrences`.

A commentary repeats a quoted phrase a few times. A phrase that recurs more often is the author's habit, and
proves less.
"""
TOPIC_REACH = 128
"""A token that is frequent within this many tokens of a match belongs to the topic, and proves less."""


def weigh(pairs: Pairs, synonyms: SynonymTable, costs: Scoring, paths: Paths) -> tuple[Array, Array]:
    """Return the evidence of each path, and the number of its matching words."""
    return _weigh(pairs.table, synonyms, costs, paths.matches, paths.first, paths.last, paths.pair)


@borrowing
def _nearby(ids: Array, position: int) -> int:
    """Count the other tokens within `TOPIC_REACH` that are equal to the token at `position`."""
    token, count = ids[position], narrow(-1)
    around = ids[max(0, position - TOPIC_REACH) : position + TOPIC_REACH]
    for other in range(len(around)):
        count = narrow(count + (around[other] == token))
    return wide(count)


@kernel
def _weigh(
    table: Matrix[np.int64],
    synonyms: SynonymTable,
    costs: Scoring,
    matches: Matrix[np.int32],
    first: Vector[np.int32],
    last: Vector[np.int32],
    pair: Vector[np.int32],
) -> tuple[Array, Array]:
    """Return the float64[n] evidence and int32[n] words of the n paths `matches[first:last]`.

    A match scores the token's surprisal, given the unbroken matches before it. The later tokens of a compound
    score nothing. With `synonyms`, a match scores at most its surprisal among the tokens around it in both
    texts.
    """
    evidence, words = np.zeros(len(first)), np.zeros(len(first), np.int32)
    gap_costs = costs_of(costs)
    for path in range(len(first)):
        a, b = side_of(table, wide(pair[path]), wide(A)), side_of(table, wide(pair[path]), wide(B))
        context = 0
        for match in range(first[path], last[path]):
            i, j = matches[match, 0], matches[match, 1]
            if match > first[path]:
                skipped = i - matches[match - 1, 0] - 1, j - matches[match - 1, 1] - 1
                if skipped[0] or skipped[1]:
                    evidence[path] -= skip_cost(gap_costs, skipped[0], skipped[1]) / UNIT
                    context = 0
            share = 1.0
            if a.ids[i] != b.ids[j]:
                entry, synonym = row_of(synonyms, a.ids[i]), 0
                while synonyms.others[entry, synonym] != b.ids[j]:
                    synonym += 1
                share, context = synonyms.likeness[entry, synonym], -1
            if context <= 0 or not (a.flags[i] | b.flags[j]) & CONTINUES_COMPOUND:
                known = min(max(context, 0), CONTEXTS - 1)
                bits = min(a.surprisal[i, known], b.surprisal[j, known]) / STEPS_PER_BIT
                others = _nearby(a.ids, i) if len(synonyms.ids) else 0
                others = min(others, _nearby(b.ids, j)) if others > 1 else 0
                if others > 1:
                    bits = min(bits, math.log2(2 * TOPIC_REACH / (others - 1)))
                recurrences = max(a.recurrences[i], b.recurrences[j])
                share *= RECURRENCE_WEIGHTS[recurrences] * (costs.stock if recurrences == STOCK else 1.0)
                evidence[path] += share * (costs.match + costs.match_per_bit * bits)
                words[path] += 1
            context += 1
    return evidence, words
