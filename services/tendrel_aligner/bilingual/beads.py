"""Aligning two texts sentence by sentence.

A bead is the field's word for a few sentences of one text together with their translation. First, similar
windows of the two texts become anchors. Chains of anchors form sections. Then dynamic programming finds the
beads along each section, and whatever is left of either text is listed without a partner.
"""

from dataclasses import replace

import numpy as np

from tendrel.contracts.bilingual import CONTEXT_TOKENS, Beads
from tendrel.contracts.matches import Candidates
from tendrel.encoder import FEATURES, NONE
from tendrel.language import LanguagePair
from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, runs
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.bead_paths import Side, best_path
from tendrel_aligner.bilingual.chains import nearest_rows, sections
from tendrel_aligner.bilingual.evidence import Passage, evidence
from tendrel_aligner.bilingual.joined_text import JoinedText
from tendrel_aligner.bilingual.ranker import RankerNetwork, log_odds, logistic
from tendrel_aligner.bilingual.texts import Text

MOST_ANCHORS = 6000
NEIGHBOURS = 4
FIXED_ANCHOR = 4.0
"""In a chain, a pair that a person has fixed counts as a hit with this cosine."""
FORM_COST = 0.03
"""For pairing verse with prose, as translators sometimes do."""
ROOT_FORM_COST = 0.6
"""The same if one text is a root text in verse, and the other has its verses among the prose."""
MOSTLY_VERSE = 0.7
LEAST_SECTION = 0.1
"""A section whose beads have a lower mean score is a chance likeness."""
LEAST_EDGE = 0.03
"""A section begins and ends with a bead of at least this score."""
UNPAIRED_LENGTH = 120
"""A passage without a partner is listed in rows of about so many characters."""


def align(first: Text, second: Text, fixed: Beads | None = None) -> Beads:
    """Return rows that hold each token of both texts once. What has no partner is a bead with an empty side.

    The `fixed` beads, which overlap in neither text, are among them as they are.
    """
    fixed = Beads.empty() if fixed is None else fixed
    sides = (
        Side(first, fixed.first_start, fixed.first_end),
        Side(second, fixed.second_start, fixed.second_end),
    )
    return _with_omissions(_in_sections(paired(*sides), fixed[fixed.is_pair]), *sides)


def paired(first: Side, second: Side, least: float = LEAST_SECTION) -> list[Beads]:
    """Return the pairs of each section whose mean score is at least `least`, without the fixed pairs."""
    texts, found = (first.text, second.text), []
    taken, has_root = np.zeros(sum(len(it.rows) for it in texts) + 2, np.int8), _has_root(*texts)
    for anchors in _sections(first, second, of_verse=has_root):
        deadlines.check()
        edges = best_path(first, second, anchors, ROOT_FORM_COST if has_root else FORM_COST)
        # A section goes on past its anchors, but must not overlap a better section.
        places = edges + np.array([[0], [0], [len(texts[0].rows)], [len(texts[0].rows)]])
        used = np.append(0, np.cumsum(taken))[places]
        kept = _longest_run((used[0] == used[1]) & (used[2] == used[3]))
        is_fixed, scores = first.is_fixed[edges[0, kept]], _scores(*texts, edges[:, kept])
        scores[is_fixed] = 1
        if not len(sure := np.flatnonzero(scores >= LEAST_EDGE)):
            continue
        rows = np.arange(sure[0], sure[-1] + 1)
        if scores[rows].mean() >= least or is_fixed.any():
            opening, closing = places[:, kept[sure[[0, -1]]]].T
            taken[opening[0] : closing[1]] = taken[opening[2] : closing[3]] = 1
            rows = rows[~is_fixed[rows]]
            found.append(Beads.of(edges[:, kept[rows]], scores[rows]))
    return found


def _has_root(*texts: Text) -> bool:
    """Whether one text is in verse, and the other is not but has enough verses to hold much of it."""
    other, root = sorted(texts, key=lambda text: text.is_verse.mean())
    is_enough = other.is_verse.mean() * other.characters >= root.characters / 2
    return bool(root.is_verse.mean() >= MOSTLY_VERSE > other.is_verse.mean() and is_enough)


def _sections(first: Side, second: Side, *, of_verse: bool) -> list[Array]:
    """Return the anchors of each section, best section first.

    Each is int[2, anchors]: positions in the first text and in the second. The windows of the shorter text
    are the queries.
    """
    source, target = sorted((first, second), key=lambda side: side.text.characters)
    starts, ends, queries = source.text.windows(MOST_ANCHORS, of_verse=of_verse)
    there, there_ends, vectors = target.text.windows(of_verse=of_verse)
    nearest, scores = nearest_rows(queries, vectors, NEIGHBOURS)
    asked, found = np.repeat(np.arange(len(queries)), nearest.shape[1]), nearest.ravel()
    spans = np.stack([starts[asked], ends[asked], there[found], there_ends[found]])
    is_free = ~source.is_fixed[spans[0]] & ~target.is_fixed[spans[2]]
    fixed = np.stack([source.starts, source.ends, target.starts, target.ends])
    fixed = fixed[:, (fixed[0] < fixed[1]) & (fixed[2] < fixed[3])]
    spans = np.hstack([spans[:, is_free], fixed])
    cosines = np.append(scores.ravel()[is_free], np.full(fixed.shape[1], FIXED_ANCHOR))
    places, size = spans, len(source.text.rows)
    if of_verse:  # chained as if the prose were not there
        ours, theirs = (np.append(0, np.cumsum(it.text.is_verse | it.is_fixed)) for it in (source, target))
        places, size = np.vstack([ours[spans[:2]], theirs[spans[2:]]]), ours[-1]
    hits = Candidates(*(np.zeros(len(cosines), np.int32), *places, cosines, np.arange(len(cosines))))
    stretch = LanguagePair(source.text.language, target.text.language).stretch
    chains = sorted(sections(hits, stretch, size / max(1, len(queries))), key=lambda it: -it[0])
    return [spans[[0, 2] if source is first else [2, 0]][:, chain.frequent] for _, chain in chains]


def _scores(first: Text, second: Text, edges: Array) -> Array:
    """Score each bead as a search for its translation would, if it found no rival."""
    languages = LanguagePair(first.language, second.language)

    def score(start: int, end: int, there: int, there_end: int) -> float:
        ours, low = first[start:end], max(0, there - CONTEXT_TOKENS)
        around = second[low : there_end + CONTEXT_TOKENS]
        rows = np.vstack([np.full((1, FEATURES), NONE, np.int32), around.rows])
        flags = np.append(np.uint8(ENDS_CLAUSE | ENDS_SENTENCE), around.flags)
        searched = JoinedText(second.encoder, second.language, rows, flags, np.array([1]))
        passage = Passage(first.encoder, languages, ours.rows, ours.flags, 0, end - start)
        span = np.array([[there], [there_end]]) - low + 1
        merit = RankerNetwork.of(passage)(evidence(passage, searched, *span))
        return float(log_odds(passage, searched, span[0], span[1], merit)[0])

    return logistic(np.array([score(*bead) for bead in edges.T.tolist()], np.float32))


def _in_sections(found: list[Beads], fixed: Beads) -> Beads:
    """All pairs in the order of the first text. A fixed pair belongs to the section that it continues."""
    numbered = [replace(it, section=it.section + number) for number, it in enumerate(found, 1)]
    ones = np.ones(len(fixed), np.float32)
    beads = Beads.concatenate([*numbered, replace(fixed, score=ones, section=np.zeros(len(fixed), np.int32))])
    if not len(beads := beads[np.argsort(beads.first_start)]):
        return beads
    rank = np.argsort(np.argsort(beads.second_start))
    latest = beads.section[np.maximum.accumulate(np.arange(len(beads)) * (beads.section > 0))]
    is_new = (np.diff(rank) != 1) | ((np.diff(latest) != 0) & (latest[:-1] > 0))
    return replace(beads, section=np.cumsum(np.append(True, is_new)).astype(np.int32))


def _with_omissions(pairs: Beads, first: Side, second: Side) -> Beads:
    """A row without a partner follows the pair that comes before it in its own text."""
    parts, keys = [pairs], [np.stack([np.arange(len(pairs)), np.zeros(len(pairs)), pairs.first_start])]
    for number, (side, own) in enumerate(((first, pairs), (second, pairs.swapped()))):
        starts, ends = _unpaired(side, own)
        order = np.argsort(own.first_start)
        before = np.append(-1, order)[np.searchsorted(own.first_start[order], starts)]
        # What opens a text comes just before the pair that follows it.
        follows = np.where(before < 0, order[0] if len(order) else 0, before)
        other_edges = np.where(
            before < 0, *(np.append(it, 0)[follows] for it in (own.second_start, own.second_end))
        )
        rows = np.stack([starts, ends, other_edges, other_edges])
        beads = Beads.of(rows, np.zeros(len(starts)), np.append(own.section, 1)[follows])
        parts.append(beads.swapped() if number else beads)
        keys.append(np.stack([follows, np.where(before < 0, number - 2, number + 1), starts]))
    beads = Beads.concatenate(parts)[np.lexsort(np.hstack(keys)[::-1])]
    # An empty side lies where the rows before it have got to.
    reached = np.maximum.accumulate(np.where(beads.first_start < beads.first_end, beads.first_end, 0))
    starts = np.where(beads.first_start < beads.first_end, beads.first_start, reached)
    return replace(beads, first_start=starts.astype(np.int32), first_end=reached.astype(np.int32))


def _unpaired(side: Side, pairs: Beads) -> tuple[Array, Array]:
    """The rows of what no pair has, of the text that is first in `pairs`. They end where sentences do."""
    text = side.text
    changes = np.zeros(len(text.rows) + 1, np.int32)
    changes[pairs.first_start] += 1
    changes[pairs.first_end] -= 1
    is_free = np.cumsum(changes)[:-1] == 0
    gap_starts, gap_ends = runs(is_free)
    cuts = side.cuts[1:-1][is_free[side.cuts[1:-1]] & ~side.is_fixed[side.cuts[1:-1]]]
    gap = np.searchsorted(gap_starts, cuts, "right") - 1
    size = UNPAIRED_LENGTH * text.scale
    row = (cuts - gap_starts[gap]) // size
    is_inside = (row > 0) & (gap_ends[gap] - cuts > size / 4)
    order = np.lexsort((text.flags[cuts - 1] & ENDS_SENTENCE == 0, row, gap))
    order = order[is_inside[order]]
    is_best = (np.diff(gap[order], prepend=-1) != 0) | (np.diff(row[order], prepend=-1) != 0)
    edges = [
        gap_starts,
        gap_ends,
        cuts[order[is_best]],
        *(it[side.starts < side.ends] for it in (side.starts, side.ends)),
    ]
    bounds = np.unique(np.concatenate(edges))
    return bounds[:-1][is_free[bounds[:-1]]], bounds[1:][is_free[bounds[:-1]]]


def _longest_run(mask: Array) -> Array:
    return max(map(np.arange, *runs(mask)), key=len, default=np.arange(0))
