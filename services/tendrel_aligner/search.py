"""The rules of search. A hit is a parallel of the query, or any match that covers most of a short query."""

import math

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array
from tendrel_aligner.boxes import are_uncovered
from tendrel_aligner.literal import chains_to_paths, literal_boxes
from tendrel_aligner.pairs import Pair
from tendrel_aligner.paths import Paths
from tendrel_aligner.reworded import hits_to_paths, reworded_boxes, whole_clauses
from tendrel_aligner.smith_waterman import SynonymTable

SHORT_QUERY = 48
"""Up to this many tokens, a query may have too little evidence for a parallel, and is judged by coverage."""
LITERAL_COVERAGE = 0.6
REWORDED_COVERAGE = 0.4
MIN_MATCHES = 3
ALWAYS_ENOUGH = 8
"""This many matching tokens are always a hit. They are half a verse, which may be all that a work quotes."""


def literal_hits(pair: Pair, chains: Candidates) -> Array:
    boxes = literal_boxes(pair, chains)
    if len(pair.a.ids) <= SHORT_QUERY:
        covering = chains_to_paths(pair, chains, min(ALWAYS_ENOUGH, _needed(pair, LITERAL_COVERAGE)))
        boxes = np.concatenate([boxes, _longest_first(covering)])
    return boxes[are_uncovered(boxes)]


def reworded_hits(pair: Pair, synonyms: SynonymTable, hits: Candidates, literal: Array) -> Array:
    if len(pair.a.ids) > SHORT_QUERY:
        return reworded_boxes(pair, synonyms, hits, literal)
    covering = hits_to_paths(pair, synonyms, hits, literal[:0], _needed(pair, REWORDED_COVERAGE))
    boxes = np.concatenate([literal, whole_clauses(pair, _longest_first(covering))])
    boxes[:, :2] = 0, len(pair.a.ids)  # so that a place that a literal hit has shown is not shown again
    return boxes[len(literal) :][are_uncovered(boxes)[len(literal) :]]


def _needed(pair: Pair, coverage: float) -> int:
    return max(MIN_MATCHES, math.ceil(coverage * len(pair.a.ids)))


def _longest_first(paths: Paths) -> Array:
    return paths[np.argsort(paths.first - paths.last, kind="stable")].boxes
