"""The literal pass's rules: which alignments of two texts are parallels."""

from dataclasses import replace

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.lang import Thresholds
from tendrel.language import Language
from tendrel.runtime.arrays import Array, descending, sort_order
from tendrel_aligner.boxes import PAIR, by_pair, uncovered
from tendrel_aligner.corridors import corridor_points
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import Pairs
from tendrel_aligner.paths import Paths, points_at, points_to_paths
from tendrel_aligner.sections import paths_to_sections
from tendrel_aligner.similarity import first_languages, have_sentences
from tendrel_aligner.smith_waterman import NO_SYNONYMS, Scoring

# Nehrdich's +1, -1, -0.8 and -0.3, in bits: an average token has about 9.
ENDS = Scoring(match=0.0, match_per_bit=1.0, mismatch=7.0, gap_open=7.0, gap_extend=3.5, window=32, drop=60.0)
EVIDENCE = ENDS._replace(mismatch=4.0, gap_open=4.0, gap_extend=2.0)
COUNTING = ENDS._replace(match=1.0, match_per_bit=0.0, mismatch=1.0, gap_open=1.0, gap_extend=1.0)

VERBATIM_TOKENS = {language: language.rules.traits.VERBATIM_TOKENS for language in Language}
"""This many equal tokens in a row are a parallel even with little evidence, as a famous verse has."""
LONG_CHAIN = 16


def _ends(limits: Thresholds) -> Scoring:
    costs = ("mismatch", "gap_open", "gap_extend", "drop")
    return ENDS._replace(**{name: getattr(ENDS, name) * limits.edge_costs for name in costs})


def chains_to_paths(limits: Thresholds, pairs: Pairs, chains: Candidates, min_words: int) -> Paths:
    """Extend an alignment from the start of each chain, best chain first.

    A long chain is also extended from its end, unless the first alignment reached that end.
    """
    boxes = pairs.boxes(chains)
    long = np.flatnonzero(chains.score >= LONG_CHAIN)
    chain = np.append(np.arange(len(boxes)), long)
    i, j = (np.append(boxes[:, start], boxes[long, start + 1] - 1) for start in (0, 2))
    pair = boxes[chain, PAIR]
    order = sort_order(pair, -chains.score[chain].astype(np.int32), i, j)
    points = points_at(pair, i, j).take(order, axis=0)
    paths = points_to_paths(pairs, NO_SYNONYMS, _ends(limits), points, min_words)
    return replace(paths, origin=chain[order[paths.origin]])


def literal_boxes(limits: Thresholds, pairs: Pairs, chains: Candidates) -> Array:
    """Return the parallels that have enough evidence alone, and the weaker parallels in their corridors."""
    paths = chains_to_paths(limits, pairs, chains, limits.matches)
    folded = chains.frequent[paths.origin] & (paths.last - paths.first <= limits.longest_formula)
    strong = _with_evidence(limits, pairs, paths[~folded], limits.strong_bits)
    points = corridor_points(pairs, strong[~pairs.are_same(strong[:, PAIR])], limits.nearby_matches)
    paths = points_to_paths(pairs, NO_SYNONYMS, _ends(limits), points, limits.matches)
    return uncovered(by_pair(strong, _with_evidence(limits, pairs, paths, limits.corridor_bits)))


def _with_evidence(limits: Thresholds, pairs: Pairs, paths: Paths, needed: float) -> Array:
    """Return the boxes of the sections that have enough evidence, alone or with their path.

    Each pair's best is first.
    """
    sections = paths_to_sections(paths)
    costs = EVIDENCE._replace(stock=limits.stock_share)
    own, words = weigh(pairs, NO_SYNONYMS, costs, sections)
    whole, is_parted = np.zeros(len(paths)), np.bincount(sections.origin, minlength=len(paths)) > 1
    whole[is_parted], _ = weigh(pairs, NO_SYNONYMS, costs, paths[is_parted])
    enough = np.where(
        pairs.are_same(sections.pair),
        own >= limits.repeat_bits,
        (np.maximum(own, whole[sections.origin]) >= needed) & (own >= limits.corridor_bits),
    )
    if limits.sentence_bits:
        short = np.flatnonzero(~enough & (own >= limits.sentence_bits) & ~pairs.are_same(sections.pair))
        enough[short] = have_sentences(pairs.table, sections[short].boxes, limits.shortest_formula)
    long = np.flatnonzero(~enough & (sections.last - sections.first >= min(VERBATIM_TOKENS.values())))
    enough[long] = _is_verbatim(limits, pairs, sections[long])
    rows = np.flatnonzero(enough & (words >= limits.matches))
    return sections[rows[sort_order(sections.pair[rows], descending(own[rows]))]].boxes


def _is_verbatim(limits: Thresholds, pairs: Pairs, paths: Paths) -> Array:
    """Whether each path has `VERBATIM_TOKENS` matching tokens.

    Each difference counts as minus one, and wording that either text often repeats counts for less.
    """
    tokens, _ = weigh(pairs, NO_SYNONYMS, COUNTING._replace(stock=limits.stock_share), paths)
    needed = np.array([VERBATIM_TOKENS[language] for language in Language])
    return np.asarray(tokens >= needed[first_languages(pairs.table, paths.boxes)])
