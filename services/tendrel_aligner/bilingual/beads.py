"""Aligning two texts sentence by sentence.

A bead is the field's word for a few sentences of one text together with their translation. First, similar
windows of the two texts become anchors. Chains of anchors form sections. Then dynamic programming finds the
beads along each section.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tendrel.contracts.bilingual import Beads
from tendrel.contracts.matches import Candidates
from tendrel.contracts.vectors import unit
from tendrel.encoder import Encoder
from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array, runs
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel, subroutine
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.chains import sections
from tendrel_aligner.bilingual.evidence import Passage, evidence
from tendrel_aligner.bilingual.joined_text import JoinedText, clause_cuts, run_lengths
from tendrel_aligner.bilingual.ranker import RankerNetwork, probabilities

ANCHOR_CHARACTERS = 16
MOST_ANCHORS = 6000
NEIGHBOURS = 4
BLOCK = 1024
LONG_SENTENCE = 20
"""A sentence with at least this many characters may be split at its clauses."""
BAND = 12
"""The beads may lie this many sentences away from the anchors, or beyond the first and last anchor."""
MOST_SENTENCES = 3
MOST_CLAUSES = 20
# Chosen on the development pairs and on held-out pairs of the bitext.
LEAST_COSINE = 0.1
LENGTH_COST = 0.12
GAP_COST = 0.8
INSIDE_SENTENCE = 0.1
INSIDE_CLAUSE = 0.3


@dataclass(frozen=True, eq=False)
class Text:
    """A text to align. Its units are sentences, or clauses if its language does not mark sentences."""

    encoder: Encoder
    language: Language
    rows: Array
    flags: Array

    @cached_property
    def cuts(self) -> Array:
        inner = clause_cuts(self.encoder, self.rows, self.flags)
        if self.language.rules.clauses.MARKS_SENTENCES:
            closes = self.flags & ENDS_SENTENCE > 0
            inner = inner[(closes | (run_lengths(closes) >= LONG_SENTENCE))[inner - 1]]
        return np.union1d(inner, [0, len(self.rows)])

    def boundary_costs(self, cuts: Array) -> Array:
        """The cost of beginning or ending a bead at each of the cuts."""
        flags = np.where(cuts % len(self.rows), self.flags[cuts - 1], ENDS_CLAUSE | ENDS_SENTENCE)
        costs = INSIDE_SENTENCE * (flags & ENDS_SENTENCE == 0) + INSIDE_CLAUSE * (flags & ENDS_CLAUSE == 0)
        return np.asarray(costs, np.float32)

    @property
    def characters(self) -> float:
        """The text's length, on a scale that all languages share."""
        return len(self.rows) / self._scale

    def windows(self, most: int | None = None) -> tuple[Array, Array, Array]:
        """The starts, ends and vectors of runs of whole clauses, of similar length in both languages."""
        bounds, size = (
            np.union1d(self.cuts, np.flatnonzero(self.flags & ENDS_CLAUSE) + 1),
            ANCHOR_CHARACTERS * self._scale,
        )
        stride = max(size / 3, len(self.rows) / most if most else 0)
        starts = bounds[:-1][np.diff(bounds[:-1] // stride, prepend=-1) > 0]
        ends = bounds[np.searchsorted(bounds, np.minimum(starts + size, len(self.rows)))]
        return starts, ends, unit(self.encoder.sums(self.rows, starts, ends))

    @property
    def _scale(self) -> float:
        return self.language.rules.traits.RELATIVE_LENGTH


def align(first: Text, second: Text) -> Beads:
    """Return the beads of all sections. A passage that one text omits is a bead with one empty side."""
    found, taken = [], np.zeros(len(first.rows) + len(second.rows) + 2, np.int8)
    for anchors in _sections(first, second):
        beads = _beads(first, second, anchors)
        # A section goes on past its anchors, but must not overlap a better section.
        edges = np.stack([beads.first_start, beads.first_end, beads.second_start, beads.second_end])
        edges[2:] += len(first.rows)
        used = np.append(0, np.cumsum(taken))[edges]
        free = _longest_run((used[0] == used[1]) & (used[2] == used[3]))
        if len(beads := beads[free]):
            opening, closing = edges[:, free][:, [0, -1]].T
            taken[opening[0] : closing[1]] = taken[opening[2] : closing[3]] = 1
            found.append(_with_omissions(replace(beads, score=_scores(first, second, beads))))
    found.sort(key=lambda beads: beads.first_start[0])
    return Beads.concatenate([replace(it, section=it.section + number) for number, it in enumerate(found, 1)])


def _sections(first: Text, second: Text) -> list[Array]:
    """Return the anchors of each section, best section first.

    Each is int[2, anchors]: positions in the first text and in the second. The windows of the shorter text
    are the queries.
    """
    source, target = sorted((first, second), key=lambda text: text.characters)
    (starts, ends, queries), (there, there_ends, vectors) = source.windows(MOST_ANCHORS), target.windows()
    count = min(NEIGHBOURS, len(vectors))
    nearest, scores = (
        np.zeros((len(queries), count), np.int64),
        np.full((len(queries), count), -2, np.float32),
    )
    for offset in range(0, len(vectors), BLOCK):
        _keep_best(queries @ vectors[offset : offset + BLOCK].T, offset, nearest, scores)
    asked, found = np.repeat(np.arange(len(queries)), count), nearest.ravel()
    blank = np.zeros(len(asked), np.int32)
    spans = starts[asked], ends[asked], there[found], there_ends[found]
    hits = Candidates(blank, *spans, scores.ravel(), blank)
    found_chains = sections(
        hits, LanguagePair(source.language, target.language).stretch, len(source.rows) / len(queries)
    )
    chains = sorted(found_chains, key=lambda it: -it[0])
    order = 1 if source is first else -1
    return [np.stack([chain.source_start, chain.target_start][::order]) for _, chain in chains]


def _beads(first: Text, second: Text, anchors: Array) -> Beads:
    sentence = np.searchsorted(first.cuts, anchors[0], "right") - 1
    rows = np.arange(max(0, sentence[0] - 2 * BAND), min(len(first.cuts), sentence[-1] + 2 * BAND + 1))
    here, stretch = first.cuts[rows], LanguagePair(first.language, second.language).stretch
    # The band holds the whole rectangle between two anchors, and goes on at the usual slope outside them.
    reach = BAND * stretch * len(first.rows) / len(first.cuts)
    outside = stretch * (here - here.clip(anchors[0, 0], anchors[0, -1]))
    following = np.searchsorted(anchors[0], here)
    low = anchors[1, np.maximum(following - 1, 0)] + outside - reach
    high = anchors[1, np.minimum(following, len(sentence) - 1)] + outside + reach
    low, high = (np.searchsorted(second.cuts, edge).clip(max=len(second.cuts) - 1) for edge in (low, high))
    there = second.cuts[low[0] : high[-1] + 1]
    sentences = first.encoder.sums(first.rows, here[:-1], here[1:])
    clauses = second.encoder.sums(second.rows, there[:-1], there[1:])
    costs = first.boundary_costs(here), second.boundary_costs(there)
    path = _best_path(sentences, clauses, here, there, *costs, low - low[0], high - low[0] + 1, stretch)
    blank = np.zeros(len(path), np.int32)
    return Beads(*np.vstack([here[path[:, :2].T], there[path[:, 2:].T], blank, blank]).astype(np.int32))


def _scores(first: Text, second: Text, beads: Beads) -> Array:
    """Score each bead as a search for its translation would."""
    rows = np.vstack([np.full((1, 3), -1, np.int32), second.rows])
    flags = np.append(np.uint8(ENDS_CLAUSE | ENDS_SENTENCE), second.flags)
    searched = JoinedText(second.encoder, rows, flags, np.array([1]))

    def score(row: int) -> float:
        ours = first.rows[beads.first_start[row] : beads.first_end[row]]
        passage = Passage(first.encoder, LanguagePair(first.language, second.language), ours, 0, len(ours))
        start, end = np.array([[beads.second_start[row]], [beads.second_end[row]]], np.int64) + 1
        merit = RankerNetwork.of(passage)(evidence(passage, searched, start, end))
        return float(probabilities(passage, searched, start, end, merit)[0])

    return np.array(list(map(score, range(len(beads)))), np.float32)


def _with_omissions(beads: Beads) -> Beads:
    before, after = beads[:-1], beads[1:]
    blank = {"score": np.zeros(len(after), np.float32), "section": after.section}
    first = Beads(before.first_end, after.first_start, before.second_end, before.second_end, **blank)
    second = Beads(after.first_start, after.first_start, before.second_end, after.second_start, **blank)
    beads = Beads.concatenate([beads, first, second])
    beads = beads[(beads.first_start < beads.first_end) | (beads.second_start < beads.second_end)]
    return beads[np.lexsort((beads.second_start, beads.first_start))]


def _longest_run(mask: Array) -> slice:
    return max(map(slice, *runs(mask)), key=lambda run: run.stop - run.start, default=slice(0))


@kernel
def _keep_best(
    cosines: Matrix[np.float32],
    offset: int,
    nearest: Writable[Matrix[np.int64]],
    scores: Writable[Matrix[np.float32]],
) -> None:
    """Update each row's best `scores`, and their columns in `nearest`, with a block of further columns."""
    for row in range(len(cosines)):
        worst = scores[row].argmin()
        for column in range(cosines.shape[1]):
            if cosines[row, column] > scores[row, worst]:
                nearest[row, worst], scores[row, worst] = offset + column, cosines[row, column]
                worst = scores[row].argmin()


@kernel
def _best_path(
    sentences: Matrix[np.float32],
    clauses: Matrix[np.float32],
    here: Vector[np.int64],
    there: Vector[np.int64],
    costs_here: Vector[np.float32],
    costs_there: Vector[np.float32],
    low: Vector[np.int64],
    high: Vector[np.int64],
    stretch: float,
) -> Array:
    """Return int[beads, 4]: each bead's first and last cut in `here`, and then in `there`.

    `sentences` and `clauses` are the vectors between the cuts. Cut i of `here` may be paired with the cuts of
    `there` from `low[i]` up to `high[i]`. Each cell has two scores. `joined` is for a bead that ends in the
    cell. `apart` is for a gap, which has a cost only where it opens.
    """
    bases = np.cumsum(high - low) - high
    joined, apart = np.zeros((2, bases[-1] + high[-1]), np.float32)
    sizes, latest = np.zeros((len(joined), 2), np.uint8), np.full((len(joined), 2), -1, np.int32)
    lengths = _sum_lengths(clauses)
    best, end = np.float32(0), (-1, -1)
    for i in range(len(here)):
        first = max(0, low[i] - MOST_CLAUSES)
        dots = np.zeros((MOST_SENTENCES, high[i] - first), np.float32)
        total = np.zeros(sentences.shape[1], np.float32)
        for a in range(min(MOST_SENTENCES, i)):
            total += sentences[i - a - 1]
            scale = 1 / np.sqrt((total * total).sum() + 1e-9)
            for j in range(first, high[i] - 1):
                dot = np.float32(0)
                for d in range(len(total)):
                    dot += total[d] * clauses[j, d]
                dots[a, j - first + 1] = dots[a, j - first] + dot * scale
        for j in range(low[i], high[i]):
            cell, score = bases[i] + j, np.float32(-np.inf)
            for a in range(1, min(MOST_SENTENCES, i) + 1):
                characters = here[i] - here[i - a]
                for k in range(max(low[i - a], j - MOST_CLAUSES), min(high[i - a], j)):
                    cosine = (dots[a - 1, j - first] - dots[a - 1, k - first]) / lengths[k, j - k - 1]
                    ratio = np.log((there[j] - there[k]) / (characters * stretch))
                    gain = (cosine - LEAST_COSINE - LENGTH_COST * ratio**2) * np.sqrt(characters)
                    gain -= costs_here[i - a] + costs_here[i] + costs_there[k] + costs_there[j]
                    gain += max(joined[bases[i - a] + k], apart[bases[i - a] + k])
                    if gain > score:
                        score, sizes[cell, 0], sizes[cell, 1] = gain, a, j - k
            joined[cell] = score
            if score > best:
                best, end = score, (i, j)
            for row, column in ((i - 1, j), (i, j - 1)):
                if row >= 0 and low[row] <= column < high[row]:
                    source = bases[row] + column
                    if apart[source] > apart[cell]:
                        apart[cell] = apart[source]
                        latest[cell, 0], latest[cell, 1] = latest[source, 0], latest[source, 1]
                    if joined[source] - GAP_COST > apart[cell]:
                        apart[cell], latest[cell, 0], latest[cell, 1] = joined[source] - GAP_COST, row, column
    path, count, (i, j) = np.empty((len(here), 4), np.int64), 0, end
    while i >= 0:
        a, b = sizes[bases[i] + j].astype(np.int64)
        path[count, 0], path[count, 1], path[count, 2], path[count, 3] = i - a, i, j - b, j
        count += 1
        i, j = i - a, j - b
        if apart[bases[i] + j] > joined[bases[i] + j]:
            i, j = latest[bases[i] + j].astype(np.int64)
    return path[:count][::-1]


@subroutine
def _sum_lengths(clauses: Array) -> Array:
    """Return float32[n, MOST_CLAUSES]: the length of the sum of each run of 1, 2, 3... vectors."""
    lengths = np.ones((len(clauses), MOST_CLAUSES), np.float32)
    for first in range(len(clauses)):
        total = np.zeros(clauses.shape[1], np.float32)
        for count in range(min(MOST_CLAUSES, len(clauses) - first)):
            square = np.float32(1e-9)
            for d in range(len(total)):
                total[d] += clauses[first + count, d]
                square += total[d] * total[d]
            lengths[first, count] = np.sqrt(square)
    return lengths
