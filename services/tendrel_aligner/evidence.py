"""Evidence: by how many bits a path's shared wording is likelier as reuse than as chance."""

import math

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import kernel
from tendrel.text.tokens import CONTEXTS, CONTINUES_COMPOUND, STEPS_PER_BIT
from tendrel_aligner.paths import Paths
from tendrel_aligner.smith_waterman import UNIT, Meanings, Scoring, Side, costs_of, crossing, row_of

HABIT_WEIGHTS = 1 / (1 + 0.25 * np.log2(np.maximum(np.arange(256), 4) / 4))
"""By `Tokens.recurrences`. A commentary takes up a phrase a few times; beyond that it is a habit."""
TOPIC_REACH = 128
"""Tokens on each side of a match in which its topic is seen."""


def weigh(a: Side, b: Side, meanings: Meanings, costs: Scoring, paths: Paths) -> tuple[Array, Array]:
    """Each path's evidence, and how many words match in it."""
    return _weigh(a, b, meanings, costs, paths.matches, paths.first, paths.last)


@kernel
def _nearby(ids: Array, position: int) -> int:
    """How many other tokens within `TOPIC_REACH` are the same as this one."""
    token, count = ids[position], -1
    around = ids[max(0, position - TOPIC_REACH) : position + TOPIC_REACH]
    for other in range(len(around)):
        count += around[other] == token
    return count


@kernel
def _weigh(
    a: Side, b: Side, meanings: Meanings, costs: Scoring, matches: Array, first: Array, last: Array
) -> tuple[Array, Array]:
    """Return float64[n] and int32[n] for the n paths `matches[first:last]`.

    A match earns its surprisal after the unbroken matches before it, and the rest of a compound nothing.
    With `meanings`, it earns no more than it is surprising among the tokens around it in both texts.
    """
    evidence, words = np.zeros(len(first)), np.zeros(len(first), np.int32)
    gap_costs = costs_of(costs)
    for path in range(len(first)):
        context = 0
        for match in range(first[path], last[path]):
            i, j = matches[match, 0], matches[match, 1]
            if match > first[path]:
                skipped = i - matches[match - 1, 0] - 1, j - matches[match - 1, 1] - 1
                if skipped[0] or skipped[1]:
                    evidence[path] -= crossing(gap_costs, *skipped) / UNIT
                    context = 0
            share = 1.0
            if a.ids[i] != b.ids[j]:
                entry, synonym = row_of(meanings.ids, a.ids[i]), 0
                while meanings.others[entry, synonym] != b.ids[j]:
                    synonym += 1
                share, context = meanings.likeness[entry, synonym], -1
            if context <= 0 or not (a.flags[i] | b.flags[j]) & CONTINUES_COMPOUND:
                known = min(max(context, 0), CONTEXTS - 1)
                bits = min(a.surprisal[i, known], b.surprisal[j, known]) / STEPS_PER_BIT
                others = min(_nearby(a.ids, i), _nearby(b.ids, j)) if len(meanings.ids) else 0
                if others > 1:
                    bits = min(bits, math.log2(2 * TOPIC_REACH / (others - 1)))
                share *= HABIT_WEIGHTS[max(a.recurrences[i], b.recurrences[j])]
                evidence[path] += share * (costs.match + costs.match_per_bit * bits)
                words[path] += 1
            context += 1
    return evidence, words
