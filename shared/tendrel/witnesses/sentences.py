"""Pairing the sentences of two translations into one language, by the rare wording that they share.

No model is needed, so it serves every language and every library. Unique n-grams in the same order give a
corridor, and dynamic programming finds the beads in it. A *bead* is a few sentences of each text.
"""

import numpy as np

from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, distinct, ranges, runs, scrambled
from tendrel.text.anchors import ngram_hashes, ordered_matches
from tendrel.text.word_edges import Edge
from tendrel.witnesses.witness import Witness

LONG_SENTENCE = 36
"""A longer sentence is cut at clauses, or else at words. It is in Chinese characters, or their equivalent."""
DIMENSIONS = 512
MOST_SENTENCES = 4
MARGIN, WIDEST = 8, 150
"""The corridor reaches so many sentences past the anchors, and at most so many from their diagonal."""
# Set by reading the pairs of T0235 and T0237, and of T0262 and T0263.
CHANCE_COSINE = 0.07
LENGTH_COST = 0.08
LEAST_MOVED = 6
"""So many beads in a row, among what the first pairing has left, are a section that has been moved."""

_SIZES = np.arange(1, MOST_SENTENCES + 1)


def sentence_cuts(witness: Witness) -> Array:
    """The tokens at which its sentences begin, and then the number of its tokens."""
    edges, rules = witness.version.edges, witness.language.rules
    longest = int(LONG_SENTENCE * rules.traits.RELATIVE_LENGTH)
    closes = edges >= (Edge.SENTENCE if rules.clauses.MARKS_SENTENCES else Edge.CLAUSE)
    cuts = np.union1d([0, len(edges)], np.flatnonzero(closes) + 1)
    for weaker in (Edge.CLAUSE, Edge.WORD):
        inner = np.flatnonzero(edges[:-1] >= weaker) + 1
        sentence = np.searchsorted(cuts, inner, "right") - 1
        part = (inner - cuts[sentence]) // (longest // 2)
        is_first = np.diff(sentence * len(edges) + part, prepend=-1) > 0
        cuts = np.union1d(cuts, inner[is_first & (part > 0) & (np.diff(cuts)[sentence] > longest)])
    return cuts


def pair_sentences(ours: Witness, theirs: Witness) -> Array:
    """int[n, 4]: each bead's start and end in the tokens of one witness, and then of the other.

    Sections that the two have in different places are among them.
    """
    cuts, ids = [sentence_cuts(it) for it in (ours, theirs)], [it.tokens.ids for it in (ours, theirs)]
    vectors, size = _vectors(ids, cuts, ours.ngram_size // 3), ours.ngram_size - 2
    beads = _beads(ids, cuts, vectors, size)
    left = [_left_over(beads[:, side], beads[:, side + 1], len(cuts[side // 2]) - 1) for side in (0, 2)]
    if all(map(len, left)):
        spans = [(it[rows], it[rows + 1]) for it, rows in zip(cuts, left, strict=True)]
        more = _beads(
            [it[ranges(*span)] for it, span in zip(ids, spans, strict=True)],
            [np.append(0, np.cumsum(ends - starts)) for starts, ends in spans],
            [it[rows] for it, rows in zip(vectors, left, strict=True)],
            size,
        )
        beads = np.vstack([beads, _in_sections(more, left)])
    return np.hstack([cuts[0][beads[:, :2]], cuts[1][beads[:, 2:]]])


def _vectors(ids: list[Array], cuts: list[Array], longest: int) -> list[Array]:
    """float32[sentences, DIMENSIONS] for each text: its hashed n-grams, weighted by their rarity in both."""
    vectors = [np.zeros((len(it) - 1, DIMENSIONS), np.float32) for it in cuts]
    for size in range(longest // 2, longest + 1):
        hashes = [ngram_hashes(it, size) for it in ids]
        examples, labels = distinct(np.concatenate(hashes))
        sides = np.split(labels, [len(hashes[0])])
        counts = np.array([np.bincount(it, minlength=len(examples)) for it in sides])
        rarity = np.log1p(sum(map(len, cuts)) / counts.sum(axis=0)) * np.where(counts.all(axis=0), 1, 0.5)
        for side, own in enumerate(sides):
            mixed = scrambled(hashes[side]) >> np.uint64(32)
            sentence = np.searchsorted(cuts[side], np.arange(len(own)), "right") - 1
            weights = rarity[own] * np.where(mixed // DIMENSIONS % 2, 1, -1)
            np.add.at(vectors[side], (sentence, mixed % DIMENSIONS), weights.astype(np.float32))
    return vectors


def _beads(ids: list[Array], cuts: list[Array], vectors: list[Array], size: int) -> Array:
    """int[n, 4], in sentences. Leaving a sentence out is free, so only pairs that beat chance are made."""
    anchors = ordered_matches(ids[0], ids[1], size)[:, :2].T
    steps = np.diff(anchors).clip(1)
    is_near = (steps < 200).all(axis=0)
    stretch = (steps[1, is_near].sum() + 50) / (steps[0, is_near].sum() + 50)
    lows, highs = _corridor(cuts, anchors, stretch)
    norms, lengths = [_norms(it) for it in vectors], [_lengths(it) for it in cuts]
    width = len(cuts[1])
    # For the last few cuts of the first text: the best total at each cut of the second, and its last bead.
    totals = np.zeros((MOST_SENTENCES + 1, MOST_SENTENCES + width), np.float32)
    lasts, found, count = np.full(totals.shape, -1, np.int64), [np.empty((0, 5), np.int64)], 0
    for cut in range(1, len(cuts[0])):
        deadlines.check()
        low, high, slots = int(lows[cut]), int(highs[cut]), (cut - _SIZES) % len(totals)
        ends = np.arange(low, high)
        starts, first = ends - _SIZES[:, None], max(0, low - MOST_SENTENCES)
        ours = np.cumsum(vectors[0][(cut - _SIZES).clip(0)], axis=0)
        dots = np.zeros((MOST_SENTENCES, high - first), np.float32)
        np.cumsum(ours @ vectors[1][first : high - 1].T, axis=1, out=dots[:, 1:])
        cosines = dots[:, None, ends - first] - dots[:, (starts - first).clip(0)]
        cosines /= norms[0][:, cut, None, None] * norms[1][:, low:high]
        here, there = lengths[0][:, cut, None, None], lengths[1][:, low:high] / stretch
        gains = (cosines - CHANCE_COSINE - LENGTH_COST * np.log(there / here) ** 2) * np.sqrt(here + there)
        gains = (
            np.nan_to_num(gains, copy=False, nan=-1e9) + totals[slots[:, None, None], starts + MOST_SENTENCES]
        )
        best = gains.reshape(-1, len(ends)).argmax(axis=0)
        (a, b), columns = np.divmod(best, MOST_SENTENCES), ends + MOST_SENTENCES
        gain, before = gains[a, b, ends - low], totals[slots[0], columns]
        total = np.maximum(gain, before).astype(np.float32)
        is_new = (gain > before) & (total == np.maximum.accumulate(total))
        beads = cut - a - 1, np.full_like(a, cut), ends - b - 1, ends, lasts[slots[a], columns - b - 1]
        found.append(np.column_stack(beads)[is_new])
        last = np.where(is_new, count + np.cumsum(is_new) - 1, lasts[slots[0], columns])
        source = np.maximum.accumulate(np.where(total == np.maximum.accumulate(total), ends - low, 0))
        totals[cut % len(totals), columns], lasts[cut % len(totals), columns] = total[source], last[source]
        count += len(found[-1])
    every, path, bead = np.vstack(found), [], int(lasts.flat[totals.argmax()])
    while bead >= 0:
        path.append(bead)
        bead = int(every[bead, 4])
    return np.asarray(every[path[::-1], :4])


def _corridor(cuts: list[Array], anchors: Array, stretch: float) -> tuple[Array, Array]:
    """For each cut of the first text, the range of the second's. Each range touches the one before it."""
    here, there = anchors if anchors.size else np.zeros((2, 1), np.int64)
    following = np.searchsorted(here, cuts[0])
    diagonal = np.interp(cuts[0], here, there) + stretch * (cuts[0] - cuts[0].clip(here[0], here[-1]))
    middle = np.searchsorted(cuts[1], diagonal)
    lows = np.maximum(np.searchsorted(cuts[1], np.append(0, there)[following]) - MARGIN, middle - WIDEST)
    highs = np.searchsorted(cuts[1], np.append(there, cuts[1][-1])[following]) + MARGIN
    highs = np.minimum(highs, middle + WIDEST).clip(1, len(cuts[1]))
    return np.minimum(lows, np.append(1, highs[:-1]) - 1).clip(0), highs


def _norms(vectors: Array) -> Array:
    """float32[MOST_SENTENCES, cuts]: of the sum of the 1, 2, 3... vectors before each cut, or else NaN."""
    norms = np.full((MOST_SENTENCES, len(vectors) + 1), np.nan, np.float32)
    sums = vectors.copy()
    for size in range(1, min(MOST_SENTENCES, len(vectors)) + 1):
        norms[size - 1, size:] = np.sqrt(np.einsum("ij,ij->i", sums, sums)) + 1e-6
        sums = sums[:-1]
        sums += vectors[size:]
    return norms


def _lengths(cuts: Array) -> Array:
    """The same for the sentences' tokens."""
    return np.asarray((cuts - cuts[(np.arange(len(cuts)) - _SIZES[:, None]).clip(0)]).clip(1), np.float32)


def _left_over(starts: Array, ends: Array, count: int) -> Array:
    """The sentences in long stretches that have hardly any beads."""
    is_paired = np.zeros(count, np.int32)
    is_paired[ranges(starts, ends)] = 1
    firsts, stops = runs(is_paired == 0)
    is_long = stops - firsts >= LEAST_MOVED
    return ranges(firsts[is_long], stops[is_long])


def _in_sections(beads: Array, left: list[Array]) -> Array:
    """Those of the beads among left-over sentences that follow each other, in the texts' own sentences."""
    own = np.column_stack([left[n // 2][beads[:, n] - n % 2] + n % 2 for n in range(4)])
    own = own[(np.diff(own)[:, ::2] == np.diff(beads)[:, ::2]).all(axis=1)]
    section = np.cumsum(np.append(0, (own[1:, ::2] - own[:-1, 1::2]).max(axis=1) > 1))[: len(own)]
    return np.asarray(own[np.bincount(section)[section] >= LEAST_MOVED])
