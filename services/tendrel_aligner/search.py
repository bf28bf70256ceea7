"""The rules of search. A hit is a parallel of the query, or any match that covers most of a short query."""

import math

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.lang import Thresholds
from tendrel.runtime.arrays import Array, sort_order
from tendrel_aligner.boxes import PAIR, are_uncovered, by_pair, uncovered
from tendrel_aligner.literal import chains_to_paths, literal_boxes
from tendrel_aligner.pairs import A, Pairs
from tendrel_aligner.paths import Paths
from tendrel_aligner.reworded import hits_to_paths, reworded_boxes, whole_clauses
from tendrel_aligner.smith_waterman import SynonymTable

SHORT_QUERY = 48
"""Up to this many tokens, a query may have too little evidence for a parallel, and is judged by coverage."""
LITERAL_COVERAGE = 0.6
REWORDED_COVERAGE = 0.4
MIN_MATCHES = 3


def literal_hits(limits: Thresholds, pairs: Pairs, chains: Candidates) -> Array:
    boxes = literal_boxes(limits, pairs, chains)
    if _query_length(pairs) > SHORT_QUERY:
        return boxes
    least, most = limits.hit_matches[0], limits.hit_matches[-1]
    covering = chains_to_paths(limits, pairs, chains, min(most, max(least, _needed(pairs, LITERAL_COVERAGE))))
    return uncovered(by_pair(boxes, _longest_first(covering)))


def reworded_hits(pairs: Pairs, synonyms: SynonymTable, hits: Candidates, literal: Array) -> Array:
    if _query_length(pairs) > SHORT_QUERY:
        return reworded_boxes(pairs, synonyms, hits, literal)
    covering = hits_to_paths(pairs, synonyms, hits, literal[:0], _needed(pairs, REWORDED_COVERAGE))
    boxes = np.concatenate([literal, whole_clauses(pairs.table, _longest_first(covering))])
    boxes[:, :2] = 0, _query_length(pairs)  # so that a place that a literal hit has shown is not shown again
    order = sort_order(boxes[:, PAIR])
    return boxes[order[are_uncovered(boxes[order]) & (order >= len(literal))]]


def _query_length(pairs: Pairs) -> int:
    return int(pairs.table[0, A])


def _needed(pairs: Pairs, coverage: float) -> int:
    return max(MIN_MATCHES, math.ceil(coverage * _query_length(pairs)))


def _longest_first(paths: Paths) -> Array:
    return paths[sort_order(paths.first - paths.last)].boxes
