"""What two versions of a text have in common, in order, as an editor would see it.

A longest common subsequence also pairs tokens that agree by chance, scatters a passage over an omission
beside it, and makes two edits of 空虛 for 虛空. Here it only fills the gaps between anchors, and those three
faults are then mended. Python runs for each difference, and never for each token.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log2
from typing import Self

import numpy as np
from rapidfuzz.distance import Indel, Postfix, Prefix

from tendrel.runtime import deadlines
from tendrel.runtime.arrays import Array, Columns
from tendrel.text.anchors import ordered_matches
from tendrel.text.tokens import STEPS_PER_BIT, Tokens
from tendrel.text.word_edges import Edge, Gap, edges_after

ANCHOR_SIZES = (12, 5)
"""Anchors are unique runs of so many tokens. The shorter are sought in the gaps between the longer."""
ANCHORED_AREA = 400**2
LARGEST_AREA = 8000**2
"""A gap with more pairs of tokens than the first gets anchors. One that still passes the second is halved."""
LARGEST_DRIFT = 50
"""An anchor that is this far off the diagonals of both its neighbours is a repeat of the text's own."""
MARGIN_BITS = 2
"""A run is no chance if its surprisal passes by so much the logarithm of the places where it could be."""
LONGEST_SWAP, SWAPPED_WORDS = 8, 2
"""Words that change places across at most so many tokens, or so many long words, are one difference."""

Run = tuple[int, int, int]
"""Equal tokens: where they begin in each text, and how many they are."""


@dataclass(frozen=True, eq=False)
class Version(Columns):
    """The tokens of a text, with what matching needs to know of them."""

    ids: Array
    bits: Array
    """float32: each token's surprisal."""
    edges: Array
    """The `Edge` after each token."""

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        bits = tokens.surprisal[:, :2].sum(axis=1, dtype=np.float32) / (2 * STEPS_PER_BIT)
        return cls(tokens.ids, bits, edges_after(tokens))

    @cached_property
    def listed(self) -> list[int]:
        return list(self.ids.tolist())

    @cached_property
    def total_bits(self) -> Array:
        return np.append(0, np.cumsum(self.bits, dtype=np.float64))

    @cached_property
    def total_words(self) -> Array:
        """How many words end before each token. Where the script shows no words, each token is one."""
        return np.append(0, np.cumsum(self.edges != Edge.NONE))

    def is_short(self, start: int, end: int) -> bool:
        words = self.total_words.data
        return start < end and (end - start <= LONGEST_SWAP or words[end] - words[start] <= SWAPPED_WORDS)

    def edge_before(self, token: int) -> int:
        return int(self.edges[token - 1]) if 0 < token < len(self.ids) else Edge.SENTENCE


def common_runs(ours: Version, theirs: Version) -> list[Run]:
    """The runs of tokens with equal ids, in the order of both texts."""
    opening, closing = (0, 0, 0), (len(ours), len(theirs), 0)
    runs = [opening, *_between(ours, theirs, opening, closing, ANCHOR_SIZES), closing]
    runs = _without_chance(ours, _slid(ours, theirs, _extended(ours, theirs, runs)))
    runs = _slid(ours, theirs, _extended(ours, theirs, runs))
    return _without_swaps(ours, theirs, runs)[1:-1]


def gaps(runs: list[Run], ours: int, theirs: int) -> Iterator[Gap]:
    """The start and end, in each of two texts of these lengths, of whatever lies outside the runs."""
    for (a, b, size), (next_a, next_b, _) in pairwise([(0, 0, 0), *runs, (ours, theirs, 0)]):
        if a + size < next_a or b + size < next_b:
            yield a + size, next_a, b + size, next_b


def _between(ours: Version, theirs: Version, before: Run, after: Run, sizes: tuple[int, ...]) -> list[Run]:
    """The runs in the gap between two others."""
    a, b = before[0] + before[2], before[1] + before[2]
    if not (area := (after[0] - a) * (after[1] - b)):
        return []
    if area > ANCHORED_AREA and sizes:
        deadlines.check()
        anchors = _anchors(ours.ids[a : after[0]], theirs.ids[b : after[1]], sizes[0])
        fixed = [(a, b, 0), *((a + x, b + y, size) for x, y, size in anchors), (after[0], after[1], 0)]
        fixed = _extended(ours, theirs, fixed)
    elif area > LARGEST_AREA:
        deadlines.check()
        fixed = [(a, b, 0), ((a + after[0]) // 2, (b + after[1]) // 2, 0), (after[0], after[1], 0)]
    else:
        blocks = Indel.opcodes(ours.listed[a : after[0]], theirs.listed[b : after[1]]).as_matching_blocks()
        return [(a + it.a, b + it.b, it.size) for it in blocks if it.size]
    found = (run for pair in pairwise(fixed) for run in (*_between(ours, theirs, *pair, sizes[1:]), pair[1]))
    return [run for run in found if run[2]]


def _anchors(ours: Array, theirs: Array, size: int) -> list[Run]:
    """Of each n-gram only the first token is taken, so that anchors do not overlap."""
    runs = ordered_matches(ours, theirs, size)
    is_near = abs(np.diff(runs[:, 1] - runs[:, 0], prepend=0, append=len(theirs) - len(ours))) < LARGEST_DRIFT
    return list(map(tuple, runs[is_near[:-1] | is_near[1:] | (runs[:, 2] > 2 * size)].tolist()))


def _extended(ours: Version, theirs: Version, runs: list[Run]) -> list[Run]:
    """Each run as long as its gaps allow, and joined to any that it then meets. The two ends stay empty."""
    grown = [runs[0]]
    for next_a, next_b, next_size in runs[1:]:
        a, b, size = grown.pop()
        first, second = ours.listed[a + size : next_a], theirs.listed[b + size : next_b]
        ahead = Prefix.similarity(first, second) if first and second else 0
        behind = Postfix.similarity(first[ahead:], second[ahead:]) if first and second else 0
        if len(first) == len(second) == ahead:
            grown.append((a, b, size + ahead + next_size))
        else:
            grown += [(a, b, size + ahead), (next_a - behind, next_b - behind, next_size + behind)]
    return [runs[0], *(run for run in grown if run[2]), runs[-1]]


def _without_chance(ours: Version, runs: list[Run]) -> list[Run]:
    """Dropping a run widens the gap beside the one before it, which is then judged again."""
    kept, bits = [runs[0]], ours.total_bits.data
    for run in runs[1:]:
        while len(kept) > 1:
            (a, b, size), (start, _, length) = kept[-2:]
            area = (run[0] - a - size - length + 1) * (run[1] - b - size - length + 1)
            if bits[start + length] - bits[start] >= log2(area) + MARGIN_BITS or length > 4 * LONGEST_SWAP:
                break
            kept.pop()
        kept.append(run)
    return kept


def _slid(ours: Version, theirs: Version, runs: list[Run]) -> list[Run]:
    """Words that one text lacks may often be taken a little earlier or later, as ABC in ABCABD.

    They go to join another difference if they can reach one, and otherwise to the firmest edges.
    """
    placed = [runs[0]]
    for next_a, next_b, next_size in runs[1:]:
        while True:
            a, b, size = placed[-1]
            lengths = next_a - a - size, next_b - b - size
            if all(lengths) or not any(lengths) or not (size and next_size):
                break
            longer, shorter = (ours, theirs) if lengths[0] else (theirs, ours)
            start, place = (a + size, b + size) if lengths[0] else (b + size, a + size)
            ids, end = longer.listed, start + max(lengths)
            earlier = Postfix.similarity(ids[start - size : start], ids[end - size : end])
            later = Prefix.similarity(ids[start : start + next_size], ids[end : end + next_size])
            if earlier == size and (a or b):
                shift = -size
            elif later == next_size and (next_a + later, next_b + later) != runs[-1][:2]:
                shift = later
            else:
                shift = max(
                    range(later, max(-earlier, later - 4 * LONGEST_SWAP) - 1, -1),
                    key=lambda it: _firmness(longer, start + it, end + it) + shorter.edge_before(place + it),
                )
            placed[-1] = a, b, size + shift
            next_a, next_b, next_size = next_a + shift, next_b + shift, next_size - shift
            if size + shift:
                break
            placed.pop()
        if next_size:
            placed.append((next_a, next_b, next_size))
    return [*placed, runs[-1]]


def _firmness(text: Version, start: int, end: int) -> int:
    return text.edge_before(start) + text.edge_before(end)


def _without_swaps(ours: Version, theirs: Version, runs: list[Run]) -> list[Run]:
    """Drop each short run that words have crossed: one text has them before it, and the other after it."""
    kept = [runs[0]]
    for (a, b, size), (next_a, next_b, _) in pairwise(runs[1:]):
        from_a, from_b = kept[-1][0] + kept[-1][2], kept[-1][1] + kept[-1][2]
        if not ours.is_short(a, a + size) or not (
            _has_crossed(ours, from_a, a, theirs, b + size, next_b)
            or _has_crossed(theirs, from_b, b, ours, a + size, next_a)
        ):
            kept.append((a, b, size))
    return [*kept, runs[-1]]


def _has_crossed(one: Version, start: int, end: int, other: Version, there: int, there_end: int) -> bool:
    is_short = one.is_short(start, end) and other.is_short(there, there_end)
    return (
        is_short and Indel.normalized_similarity(one.listed[start:end], other.listed[there:there_end]) >= 0.5
    )
