"""The literal pass's rules: which alignments of two texts are parallels."""

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel_aligner.boxes import are_uncovered
from tendrel_aligner.corridors import corridor_points
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import NO_SYNONYMS, Pair
from tendrel_aligner.paths import Paths, points_around, points_to_paths
from tendrel_aligner.sections import paths_to_sections
from tendrel_aligner.smith_waterman import Scoring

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


def chains_to_paths(pair: Pair, chains: Candidates, min_words: int) -> Paths:
    """Extend an alignment from the start of each chain, best chain first.

    A long chain is also extended from its end, unless the first alignment reached that end.
    """
    boxes = pair.boxes(chains)
    long = np.flatnonzero(chains.score >= LONG_CHAIN)
    chain = np.append(np.arange(len(boxes)), long)
    points = points_around(np.concatenate([boxes[:, ::2], boxes[long, 1::2] - 1]), 0)
    order = np.lexsort((points[:, 1], points[:, 0], -chains.score[chain]))
    paths = points_to_paths(pair.a, pair.b, NO_SYNONYMS, ENDS, points[order], pair.same, min_words)
    return Paths(paths.matches, paths.first, paths.last, chain[order][paths.origin])


def literal_boxes(pair: Pair, chains: Candidates) -> Array:
    """Return the parallels that have enough evidence alone, and the weaker parallels in their corridors."""
    paths = chains_to_paths(pair, chains, MIN_WORDS)
    if not len(paths.first):
        return np.empty((0, 4), np.int32)
    folded = chains.frequent[paths.origin] & (paths.last - paths.first <= LONGEST_FOLDED)
    if pair.same:
        boxes = _with_evidence(pair, paths[~folded], REPEAT_BITS, REPEAT_BITS)
    else:
        boxes = _with_evidence(pair, paths[~folded], STRONG_BITS, CORRIDOR_BITS)
        if len(points := corridor_points(pair.a, pair.b, boxes)):
            paths = points_to_paths(pair.a, pair.b, NO_SYNONYMS, ENDS, points, False, MIN_WORDS)
            boxes = np.concatenate([boxes, _with_evidence(pair, paths, CORRIDOR_BITS, CORRIDOR_BITS)])
    return boxes[are_uncovered(boxes)] if len(boxes) > 1 else boxes


def _with_evidence(pair: Pair, paths: Paths, needed: float, needed_by_section: float) -> Array:
    """Return the boxes of the sections that have enough evidence, alone or with their path.

    The best is first.
    """
    sections = paths_to_sections(paths)
    whole, _ = weigh(pair.a, pair.b, NO_SYNONYMS, EVIDENCE, paths)
    own, words = weigh(pair.a, pair.b, NO_SYNONYMS, EVIDENCE, sections)
    enough = (np.maximum(own, whole[sections.origin]) >= needed) & (own >= needed_by_section)
    long = np.flatnonzero(~enough & (sections.last - sections.first >= min(VERBATIM_TOKENS.values())))
    if len(long):
        enough[long] = _is_verbatim(pair, sections[long])
    rows = np.flatnonzero(enough & (words >= MIN_WORDS))
    return sections[rows[np.argsort(-own[rows], kind="stable")]].boxes


def _is_verbatim(pair: Pair, paths: Paths) -> Array:
    """Whether each path has `VERBATIM_TOKENS` matching tokens.

    Each difference counts as minus one, and wording that either text often repeats counts for less.
    """
    tokens, _ = weigh(pair.a, pair.b, NO_SYNONYMS, COUNTING, paths)
    needed = np.array([VERBATIM_TOKENS[language] for language in Language])
    return np.asarray(tokens >= needed[pair.languages[paths.boxes[:, 0]]])
