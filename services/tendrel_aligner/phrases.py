"""Scoring a pair of short phrases with each of the scores that the passes use."""

import numpy as np

from tendrel.runtime.arrays import frozen
from tendrel.text.tokens import CONTEXTS
from tendrel_aligner import literal, reworded
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import NO_SYNONYMS, Pair
from tendrel_aligner.paths import points_to_paths
from tendrel_aligner.smith_waterman import Scoring, Side, SynonymTable


def phrase_scores(pair: Pair, synonyms: SynonymTable) -> dict[str, float]:
    """The scores of the best alignments that grow from any token that the two share."""
    points = np.pad(np.argwhere(pair.a.ids[:, None] == pair.b.ids), ((0, 0), (0, 1)))

    def best(a: Side, b: Side, synonyms: SynonymTable, ends: Scoring, costs: Scoring) -> float:
        paths = points_to_paths(a, b, synonyms, ends, points, False, 1)
        return float(weigh(a, b, synonyms, costs, paths)[0].max(initial=0))

    a, b = _out_of_context(pair.a), _out_of_context(pair.b)
    return {
        "literal evidence": best(pair.a, pair.b, NO_SYNONYMS, literal.ENDS, literal.EVIDENCE),
        "literal alignment": best(a, b, NO_SYNONYMS, literal.ENDS, literal.ENDS),
        "semantic alignment": best(a, b, synonyms, reworded.ENDS, reworded.ENDS),
    }


def _out_of_context(side: Side) -> Side:
    """Drop the tokens' context, as Smith-Waterman does.

    The evidence of a path is then its alignment score.
    """
    alone = np.repeat(side.surprisal[:, :1], CONTEXTS, axis=1)
    return side._replace(surprisal=frozen(alone), recurrences=frozen(np.ones_like(side.recurrences)))
