"""The literal pass's rules: which alignments of two texts are parallels."""

from dataclasses import replace

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.language import Language
from tendrel.runtime.arrays import Array, descending, sort_order
from tendrel_aligner.boxes import PAIR, by_pair, uncovered
from tendrel_aligner.corridors import corridor_points
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import Pairs
from tendrel_aligner.paths import Paths, points_at, points_to_paths
from tendrel_aligner.sections import paths_to_sections
from tendrel_aligner.similarity import first_languages
from tendrel_aligner.smith_waterman import NO_SYNONYMS, Scoring

# Nehrdich's +1, -1, -0.8 and -0.3, in bits: an average token has about 9.
ENDS = Scoring(match=0.0, match_per_bit=1.0, mismatch=7.0, gap_open=7.0, gap_extend=3.5, window=32, drop=60.0)
EVIDENCE = ENDS._replace(mismatch=4.0, gap_open=4.0, gap_extend=2.0)
COUNTING = ENDS._replace(match=1.0, match_per_bit=0.0, mismatch=1.0, gap_open=1.0, gap_extend=1.0)

MIN_WORDS = 7
# Evidence needed, set by reading samples at each level from works outside the bench set.
STRONG_BITS = 44
REPEAT_BITS = 64  # inside one work, where an author's turns of phrase match each other
CORRIDOR_BITS = 24
VERBATIM_TOKENS = {language: language.rules.traits.VERBATIM_TOKENS for language in Language}
"""This many equal tokens in a row are a parallel even with little evidence, as a famous verse has."""
LONGEST_FOLDED = 64
"""A formula that is longer than this many tokens is a parallel, however many works have it."""
LONG_CHAIN = 16


def chains_to_paths(pairs: Pairs, chains: Candidates, min_words: int) -> Paths:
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
    paths = points_to_paths(pairs, NO_SYNONYMS, ENDS, points, min_words)
    return replace(paths, origin=chain[order[paths.origin]])


def literal_boxes(pairs: Pairs, chains: Candidates) -> Array:
    """Return the parallels that have enough evidence alone, and the weaker parallels in their corridors."""
    paths = chains_to_paths(pairs, chains, MIN_WORDS)
    folded = chains.frequent[paths.origin] & (paths.last - paths.first <= LONGEST_FOLDED)
    strong = _with_evidence(pairs, paths[~folded], STRONG_BITS)
    points = corridor_points(pairs, strong[~pairs.are_same(strong[:, PAIR])])
    paths = points_to_paths(pairs, NO_SYNONYMS, ENDS, points, MIN_WORDS)
    return uncovered(by_pair(strong, _with_evidence(pairs, paths, CORRIDOR_BITS)))


def _with_evidence(pairs: Pairs, paths: Paths, needed: float) -> Array:
    """Return the boxes of the sections that have enough evidence, alone or with their path.

    Each pair's best is first.
    """
    sections = paths_to_sections(paths)
    own, words = weigh(pairs, NO_SYNONYMS, EVIDENCE, sections)
    whole, is_parted = np.zeros(len(paths)), np.bincount(sections.origin, minlength=len(paths)) > 1
    whole[is_parted], _ = weigh(pairs, NO_SYNONYMS, EVIDENCE, paths[is_parted])
    enough = np.where(
        pairs.are_same(sections.pair),
        own >= REPEAT_BITS,
        (np.maximum(own, whole[sections.origin]) >= needed) & (own >= CORRIDOR_BITS),
    )
    long = np.flatnonzero(~enough & (sections.last - sections.first >= min(VERBATIM_TOKENS.values())))
    enough[long] = _is_verbatim(pairs, sections[long])
    rows = np.flatnonzero(enough & (words >= MIN_WORDS))
    return sections[rows[sort_order(sections.pair[rows], descending(own[rows]))]].boxes


def _is_verbatim(pairs: Pairs, paths: Paths) -> Array:
    """Whether each path has `VERBATIM_TOKENS` matching tokens.

    Each difference counts as minus one, and wording that either text often repeats counts for less.
    """
    tokens, _ = weigh(pairs, NO_SYNONYMS, COUNTING, paths)
    needed = np.array([VERBATIM_TOKENS[language] for language in Language])
    return np.asarray(tokens >= needed[first_languages(pairs.table, paths.boxes)])
