"""Anchors: the hits of seeds, each extended to the longest exact match that contains it."""

from dataclasses import dataclass

import numpy as np

from tendrel.runtime.arrays import Array, Columns
from tendrel.runtime.kernels import Matrix, Vector, borrowing, kernel, prefetch, wide, with_room
from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT
from tendrel_index.crowding import REPEATS
from tendrel_index.lookup import Postings
from tendrel_index.seeds import SHORTEST_SEED
from tendrel_index.segments import Segment, first_texts, text_at

FLANK = 7
"""The number of tokens to look at on each side of an anchor. It must be less than a segment's margin."""
DRIFT = 3
"""How far off the anchor's diagonal a token in its flank may match."""
FLANK_DISCOUNT = 3 * STEPS_PER_BIT
"""About what it costs an alignment to reach a match in the flank."""
DIAGONAL_SLOTS = 1 << 16
BUFFER = 1024
AHEAD = 12
"""Hits lie all over the memory. They are gathered in a `BUFFER`, and fetched so many before they are read."""


@dataclass(frozen=True, eq=False)
class Anchors(Columns):
    """The positions are indexes into the two segments' `ids`."""

    text: Array
    """The number of the target's text in its segment."""
    source: Array
    target: Array
    length: Array
    frequent: Array


def postings_to_anchors(
    query: Segment,
    surprisal: Array,
    segment: Segment,
    postings: Postings,
    wanted: Array,
    min_bits: int,
    sure: int,
) -> Anchors:
    """Return the anchors in the segment's `wanted` texts that score `min_bits`, with their flanks.

    An anchor of `sure` tokens needs no score. `surprisal` is the query's, padded like its ids.
    """
    rows = _anchors(
        query.ids,
        surprisal,
        segment.ids,
        segment.bounds,
        segment.positions,
        wanted,
        *postings.arrays(),
        segment is query,
        min_bits * STEPS_PER_BIT,
        sure,
    )
    return Anchors(*rows.T)


@kernel
def _anchors(
    source: Vector[np.uint32],
    surprisal: Matrix[np.uint8],
    target: Vector[np.uint32],
    bounds: Vector[np.int32],
    positions: Vector[np.int32],
    wanted: Vector[np.bool_],
    postings: Matrix[np.int32],
    picked: Vector[np.int32],
    same: bool,
    min_steps: int,
    sure: int,
) -> Array:
    """Return int32[n, 5], the columns of `Anchors`.

    `source` and `target` are padded token ids, and `postings` and `picked` are `Postings.arrays` into
    `positions`. With `same`, only earlier places match, and an anchor's two spans do not overlap.
    """
    anchors, count = np.empty((BUFFER, 5), np.int32), 0
    # The latest match on each diagonal, whose other seeds need no second look: diagonal, end, row.
    slots = 1
    while slots < min(DIAGONAL_SLOTS, 16 * len(source)):
        slots *= 2
    latest = np.full((slots, 3), -1, np.int32)
    taken = np.zeros((len(wanted), 2), np.int32)  # by text: at which position, and how many
    table, hits, row = first_texts(bounds), np.empty((2 * BUFFER, 4), np.int32), 0
    while row < len(postings):
        size = 0
        while row < len(postings) and size < BUFFER:
            prefetch(wide(positions.ctypes.data) + 4 * postings[min(row + AHEAD, len(postings) - 1), 1])
            s, frequent = postings[row, 0], postings[row, 3]
            if size + postings[row, 2] - postings[row, 1] > len(hits):
                hits = with_room(hits, size + postings[row, 2] - postings[row, 1])
            for posting in range(postings[row, 1], postings[row, 2]):
                t = positions[posting] if posting < len(positions) else picked[posting - len(positions)]
                text = text_at(bounds, table, t)
                is_hit = wanted[text] & (not same or t < s)
                if frequent and is_hit:
                    taken[text, 1] = taken[text, 1] + 1 if taken[text, 0] == s else 1
                    taken[text, 0] = s
                    is_hit = taken[text, 1] <= REPEATS
                hits[size, 0], hits[size, 1], hits[size, 2], hits[size, 3] = s, t, text, frequent
                size += is_hit
            row += 1

        if count + size > len(anchors):
            anchors = with_room(anchors, count + size)
        count = _extend_hits(
            source, surprisal, target, hits[:size], same, min_steps, sure, latest, anchors, count
        )
    return anchors[:count]


@borrowing
def _extend_hits(
    source: Array,
    surprisal: Array,
    target: Array,
    hits: Array,
    same: bool,
    min_steps: int,
    sure: int,
    latest: Array,
    anchors: Array,
    count: int,
) -> int:
    """Add the anchors of int32[n, 4] hits (source, target, text and frequent), and return their new count."""
    for hit in range(len(hits)):
        coming = wide(target.ctypes.data) + 4 * hits[min(hit + AHEAD, len(hits) - 1), 1]
        for offset in (-FLANK - 1, 4, FLANK + 5):
            prefetch(coming + 4 * offset)
        s, t, frequent = wide(hits[hit, 0]), wide(hits[hit, 1]), hits[hit, 3]
        slot = (t - s) & len(latest) - 1
        if latest[slot, 0] == t - s and s < latest[slot, 1]:
            if latest[slot, 2] >= 0 and not frequent:
                anchors[latest[slot, 2], 4] = 0
            continue

        longest = s - t if same else len(source)
        before = after = 0
        while after < longest and source[s + after] and source[s + after] == target[t + after]:
            after += 1
        if after < SHORTEST_SEED:  # two seeds with one hash, or a repeat that overlaps itself
            continue
        while (
            before + after < longest
            and source[s - before - 1]
            and source[s - before - 1] == target[t - before - 1]
        ):
            before += 1

        latest[slot, 0], latest[slot, 1], latest[slot, 2] = t - s, s + after, -1
        score = 0 if before + after < sure else min_steps
        if not score:
            for length in range(before + after):
                score += surprisal[s - before + length, min(length, CONTEXTS - 1)]
            for shift in (after, -before - FLANK):
                score += _flank_steps(source[s + shift :], surprisal[s + shift :], target[t + shift :])
        if score >= min_steps:
            anchors[count, 0], anchors[count, 1], anchors[count, 2] = hits[hit, 2], s - before, t - before
            anchors[count, 3], anchors[count, 4] = before + after, frequent
            latest[slot, 2] = count
            count += 1
    return count


@borrowing
def _flank_steps(source: Array, surprisal: Array, target: Array) -> int:
    """Score the matches among the first `FLANK` tokens of two texts. The loops unroll, and have no branch."""
    steps = 0
    for i in range(FLANK):
        matches = 0
        for j in range(FLANK):
            matches += (abs(i - j) <= DRIFT) & (source[i] == target[j])
        steps += matches * max(0, surprisal[i, 0] - FLANK_DISCOUNT)
    return steps
