"""The best sequence of beads and gaps along a chain of anchors, by dynamic programming."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tendrel.encoder import WORD
from tendrel.runtime.arrays import Array, frozen
from tendrel.runtime.kernels import Matrix, Vector, kernel, subroutine
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.ranker import logistic
from tendrel_aligner.bilingual.texts import PADAS, Text

BAND = 200
"""The beads may lie so many characters away from the anchors, and twice as far before and after them."""
MOST_UNITS = 20
LONGEST_BEAD = 90
"""In characters. Only a single unit may be longer."""
LONGEST_RATIO = 1.6
"""The log of how many times as long the second side of a bead may be, unless it is a single unit."""
# Chosen on the development pairs and on held-out pairs of the bitext.
LEAST_COSINE = 0.1
LENGTH_COST = 0.12
GAP_COST = 0.8
GAP_BESIDE_VERSE = 0.2
"""Between a verse and prose, where a commentary begins or ends."""
INSIDE_SENTENCE = 0.3
INSIDE_CLAUSE = 0.1
INSIDE_VERSE = 0.15
INSIDE_HALF_VERSE = 0.4
PADA_COST = 0.25
"""Verses are mostly translated pāda for pāda. This is for the share of them that one side lacks."""
FIXED_GAIN = 20.0

_NO_SPANS = np.empty(0, np.int32)


class Units(NamedTuple):
    """The part of a text that a path may pass through. Each array but the last has a value for each cut."""

    cuts: Vector[np.int64]
    lengths: Vector[np.float32]
    """The characters before the cut."""
    verse: Vector[np.float32]
    """The characters of verse before it."""
    padas: Vector[np.float32]
    fixed: Vector[np.int64]
    """The tokens before it that a person has paired, or left without a partner."""
    edge_costs: Vector[np.float32]
    gap_costs: Vector[np.float32]
    vectors: Matrix[np.float32]
    """Of the text between each cut and the next."""


class Side:
    """One of the two texts, with the spans that a person has fixed in it."""

    def __init__(self, text: Text, starts: Array = _NO_SPANS, ends: Array = _NO_SPANS) -> None:
        self.text, self.starts, self.ends = text, starts, ends
        edges = (it[starts < ends] for it in (starts, ends))
        self.cuts = np.unique(np.concatenate([text.cuts, *edges])).astype(np.int64)
        changes = np.bincount(starts, minlength=len(text.rows) + 1) - np.bincount(
            ends, minlength=len(text.rows) + 1
        )
        self.is_fixed = np.cumsum(changes)[:-1] > 0

    def units(self, first: int, last: int) -> Units:
        text, cuts = self.text, self.cuts[first:last]
        is_change = text.is_verse[cuts - 1] != text.is_verse.take(cuts, mode="clip")
        is_change |= self.is_fixed[cuts - 1] | self.is_fixed.take(cuts, mode="clip")
        verse, padas, fixed = (
            np.append(0, np.cumsum(it[cuts[0] : cuts[-1]]))[cuts - cuts[0]]
            for it in (text.is_verse, text.padas.astype(float), self.is_fixed)
        )
        return Units(
            cuts,
            ((cuts - cuts[0]) / text.scale).astype(np.float32),
            (verse / text.scale).astype(np.float32),
            padas.astype(np.float32),
            fixed,
            self._edge_costs[first:last],
            np.where(is_change, GAP_BESIDE_VERSE, GAP_COST).astype(np.float32),
            text.encoder.sums(text.rows, cuts[:-1], cuts[1:]),
        )

    @cached_property
    def _edge_costs(self) -> Array:
        """For each cut, the cost of beginning or ending a bead there."""
        text, cuts = self.text, self.cuts
        flags, is_verse = (
            text.flags[cuts - 1],
            text.is_verse[cuts - 1] & text.is_verse.take(cuts, mode="clip"),
        )
        goes_on = 1 - logistic(text.encoder.endings[text.rows[cuts - 1, WORD]])
        costs = INSIDE_SENTENCE * goes_on * (flags & ENDS_SENTENCE == 0)
        if text.language.rules.clauses.MARKS_SENTENCES:
            costs = np.where(flags & ENDS_CLAUSE, INSIDE_SENTENCE * (flags & ENDS_SENTENCE == 0), costs)
            place = np.rint(text.padas_before(cuts)) % PADAS
            costs += is_verse * (INSIDE_VERSE * (place > 0) + INSIDE_HALF_VERSE * (place % 2))
        costs += INSIDE_CLAUSE * (flags & ENDS_CLAUSE == 0)
        costs[[0, -1]] = 0
        return np.asarray(costs, np.float32)


def best_path(first: Side, second: Side, anchors: Array, form_cost: float) -> Array:
    """Return int[4, beads]: the starts and ends of each bead in the first text, and in the second.

    `anchors` is int[2, n], in the order of both texts. `form_cost` is the cost of pairing verse with prose.
    """
    margin, stretch = 2 * BAND * first.text.scale, second.text.scale / first.text.scale
    top, bottom = np.searchsorted(first.cuts, [anchors[0, 0] - margin, anchors[0, -1] + margin])
    here = first.units(max(0, top - 1), bottom + 1)
    # The band holds the whole rectangle between two anchors, and goes on at the usual slope outside them.
    outside, reach = stretch * (here.cuts - here.cuts.clip(*anchors[0, [0, -1]])), BAND * second.text.scale
    following = np.searchsorted(anchors[0], here.cuts)
    low = anchors[1, np.maximum(following - 1, 0)] + outside - reach
    high = anchors[1, np.minimum(following, anchors.shape[1] - 1)] + outside + reach
    low = (np.searchsorted(second.cuts, low, "right") - 1).clip(0)
    high = np.searchsorted(second.cuts, high).clip(max=len(second.cuts) - 1)
    there = second.units(low[0], high[-1] + 1)
    spans = np.stack([first.starts, first.ends, second.starts, second.ends])
    is_inside = np.isin(spans[:2], here.cuts).all(axis=0) & np.isin(spans[2:], there.cuts).all(axis=0)
    spans = spans[:, is_inside & (spans[0] < spans[1]) & (spans[2] < spans[3])]
    fixed = np.full((len(here.cuts), 3), -1, np.int64)
    fixed[np.searchsorted(here.cuts, spans[1])] = np.vstack(
        [np.searchsorted(here.cuts, spans[0]), np.searchsorted(there.cuts, spans[2:])]
    ).T
    path = _best_path(_frozen(here), _frozen(there), low - low[0], high - low[0] + 1, fixed, form_cost)
    return np.vstack([here.cuts[path[:, :2].T], there.cuts[path[:, 2:].T]])


def _frozen(units: Units) -> Units:
    return Units(*(frozen(np.asarray(it)) for it in units))


@kernel
def _best_path(
    here: Units,
    there: Units,
    low: Vector[np.int64],
    high: Vector[np.int64],
    fixed: Matrix[np.int64],
    form_cost: float,
) -> Array:
    """Return int[beads, 4]: each bead's first and last cut in `here`, and then in `there`.

    Cut i of `here` may be paired with the cuts of `there` from `low[i]` up to `high[i]`. If a fixed bead ends
    at cut i, `fixed[i]` has its other three cuts. Each cell has two scores. `joined` is for a bead that ends
    in the cell. `apart` is for a gap, which has a cost only where it opens.
    """
    bases = np.cumsum(high - low) - high
    joined, apart = np.zeros((2, bases[-1] + high[-1]), np.float32)
    sizes, latest = np.zeros((len(joined), 2), np.int32), np.full((len(joined), 2), -1, np.int32)
    norms, logs = _runs_ending(there)
    best, end = np.float32(0), (-1, -1)
    for i in range(len(here.cuts)):
        first = max(0, low[i] - MOST_UNITS)
        joined[bases[i] + low[i] : bases[i] + high[i]] = -np.inf
        dots, total = np.zeros(high[i] - first, np.float32), np.zeros(here.vectors.shape[1], np.float32)
        for a in range(1, min(MOST_UNITS, i) + 1):
            length = here.lengths[i] - here.lengths[i - a]
            if here.fixed[i] > here.fixed[i - a] or (length > LONGEST_BEAD and a > 1):
                break
            total += here.vectors[i - a]
            scale = np.float32(1 / np.sqrt((total * total).sum() + 1e-9))
            for j in range(first, high[i] - 1):
                dot = np.float32(0)
                for d in range(len(total)):
                    dot += total[d] * there.vectors[j, d]
                dots[j - first + 1] = dots[j - first] + dot * scale
            verse, log, weight = (here.verse[i] - here.verse[i - a]) / length, np.log(length), np.sqrt(length)
            padas = here.padas[i] - here.padas[i - a]
            edges = here.edge_costs[i - a] + here.edge_costs[i]
            for j in range(low[i], high[i]):
                cell = bases[i] + j
                for k in range(min(high[i - a], j) - 1, max(low[i - a], j - MOST_UNITS) - 1, -1):
                    ratio = logs[j, j - k - 1] - log
                    if there.fixed[j] > there.fixed[k] or (ratio > LONGEST_RATIO and k < j - 1):
                        break
                    other_verse = (there.verse[j] - there.verse[k]) / (there.lengths[j] - there.lengths[k])
                    gain = (dots[j - first] - dots[k - first]) / norms[j, j - k - 1] - LEAST_COSINE
                    other_padas = there.padas[j] - there.padas[k]
                    gain -= (
                        PADA_COST
                        * verse
                        * other_verse
                        * abs(padas - other_padas)
                        / max(padas, other_padas, 1)
                    )
                    gain = (
                        gain - LENGTH_COST * ratio * ratio - form_cost * abs(verse - other_verse)
                    ) * weight
                    gain -= edges + there.edge_costs[k] + there.edge_costs[j]
                    gain += max(joined[bases[i - a] + k], apart[bases[i - a] + k])
                    if gain > joined[cell]:
                        joined[cell], sizes[cell, 0], sizes[cell, 1] = gain, a, j - k
        row, k, j = fixed[i]
        if row >= 0 and low[row] <= k < high[row] and low[i] <= j < high[i]:
            joined[bases[i] + j] = FIXED_GAIN + max(joined[bases[row] + k], apart[bases[row] + k])
            sizes[bases[i] + j, 0], sizes[bases[i] + j, 1] = i - row, j - k
        for j in range(low[i], high[i]):
            cell = bases[i] + j
            if joined[cell] > best:
                best, end = joined[cell], (i, j)
            for row, column in ((i - 1, j), (i, j - 1)):
                if row >= 0 and low[row] <= column < high[row]:
                    source = bases[row] + column
                    if apart[source] > apart[cell]:
                        apart[cell] = apart[source]
                        latest[cell, 0], latest[cell, 1] = latest[source, 0], latest[source, 1]
                    opened = joined[source] - min(here.gap_costs[row], there.gap_costs[column])
                    if opened > apart[cell]:
                        apart[cell], latest[cell, 0], latest[cell, 1] = opened, row, column
    path, count, (i, j) = np.empty((len(here.cuts), 4), np.int64), 0, end
    while i >= 0:
        a, b = sizes[bases[i] + j].astype(np.int64)
        path[count, 0], path[count, 1], path[count, 2], path[count, 3] = i - a, i, j - b, j
        count += 1
        i, j = i - a, j - b
        if apart[bases[i] + j] > joined[bases[i] + j]:
            i, j = latest[bases[i] + j].astype(np.int64)
    return path[:count][::-1]


@subroutine
def _runs_ending(units: Units) -> tuple[Array, Array]:
    """For the 1, 2, 3... units before each cut, the norm of their sum and the log of their length.

    Both are float32[cuts, MOST_UNITS].
    """
    norms, logs = np.ones((2, len(units.cuts), MOST_UNITS), np.float32)
    for last in range(len(units.cuts)):
        total = np.zeros(units.vectors.shape[1], np.float32)
        for count in range(min(MOST_UNITS, last)):
            square = np.float32(1e-9)
            for d in range(len(total)):
                total[d] += units.vectors[last - count - 1, d]
                square += total[d] * total[d]
            norms[last, count] = np.sqrt(square)
            logs[last, count] = np.log(units.lengths[last] - units.lengths[last - count - 1])
    return norms, logs
