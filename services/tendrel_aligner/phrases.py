"""Scoring a pair of short phrases with each of the scores that the passes use."""

from dataclasses import replace

import numpy as np

from tendrel.text.tokens import CONTEXTS, Tokens
from tendrel_aligner import literal, reworded
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import Pairs
from tendrel_aligner.paths import points_at, points_to_paths
from tendrel_aligner.smith_waterman import NO_SYNONYMS, Scoring, SynonymTable


def phrase_scores(first: Tokens, second: Tokens, synonyms: SynonymTable) -> dict[str, float]:
    """The scores of the best alignments that grow from any token that the two share."""
    pair, alone = _pair(first, second), _pair(_out_of_context(first), _out_of_context(second))
    a, b = (second, first) if pair.swapped[0] else (first, second)
    i, j = np.nonzero(a.ids[:, None] == b.ids)
    points = points_at(np.zeros_like(i), i, j)

    def best(pair: Pairs, synonyms: SynonymTable, ends: Scoring, costs: Scoring) -> float:
        paths = points_to_paths(pair, synonyms, ends, points, 1)
        return float(weigh(pair, synonyms, costs, paths)[0].max(initial=0))

    return {
        "literal evidence": best(pair, NO_SYNONYMS, literal.ENDS, literal.EVIDENCE),
        "literal alignment": best(alone, NO_SYNONYMS, literal.ENDS, literal.ENDS),
        "semantic alignment": best(alone, synonyms, reworded.ENDS, reworded.ENDS),
    }


def _pair(first: Tokens, second: Tokens) -> Pairs:
    """The two phrases, as if they were the revisions 1 and 2."""
    return Pairs.of(first, 1, [second], np.array([2]))


def _out_of_context(tokens: Tokens) -> Tokens:
    """Drop the tokens' context, as Smith-Waterman does.

    The evidence of a path is then its alignment score.
    """
    alone = np.repeat(tokens.surprisal[:, :1], CONTEXTS, axis=1)
    return replace(tokens, surprisal=alone, recurrences=np.ones_like(tokens.recurrences))
