"""Anchors: the hits of seeds, each extended to the longest exact match that contains it."""

from dataclasses import dataclass

import numpy as np

from tendrel.runtime.arrays import Array, Columns
from tendrel.runtime.kernels import Matrix, Vector, kernel, with_room
from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT
from tendrel_index.crowding import REPEATS
from tendrel_index.lookup import Postings
from tendrel_index.seeds import LONGEST_SEED, SHORTEST_SEED
from tendrel_index.segments import Segment, first_texts, text_at

FLANK = 7
"""The number of tokens to look at on each side of an anchor. It must be less than a segment's margin."""
DRIFT = 3
"""How far off the anchor's diagonal a token in its flank may match."""
FLANK_DISCOUNT = 3 * STEPS_PER_BIT
"""About what it costs an alignment to reach a match in the flank."""
DIAGONAL_SLOTS = 1 << 16


@dataclass(frozen=True, eq=False)
class Anchors(Columns):
    """The positions are indexes into the two segments' `ids`."""

    source: Array
    target: Array
    length: Array
    frequent: Array


def postings_to_anchors(
    query: Segment, surprisal: Array, segment: Segment, postings: Postings, wanted: Array, min_bits: int
) -> Anchors:
    """Return the anchors in the segment's `wanted` texts that score `min_bits`, with their flanks.

    `surprisal` is the query's, padded like its ids.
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
) -> Array:
    """Return int32[n, 4], the columns of `Anchors`.

    `source` and `target` are padded token ids, and `postings` and `picked` are `Postings.arrays` into
    `positions`. With `same`, only earlier places match, and an anchor's two spans do not overlap.
    """
    anchors, count = np.empty((1024, 4), np.int32), 0
    # The latest match on each diagonal, whose other seeds need no second look: diagonal, end, row.
    latest = np.full((min(DIAGONAL_SLOTS, 16 * len(source)), 3), -1, np.int32)
    taken = np.zeros((len(wanted), 2), np.int32)  # by text: at which position, and how many
    table = first_texts(bounds)
    for row in range(len(postings)):
        s, frequent = postings[row, 0], postings[row, 3]
        for posting in range(postings[row, 1], postings[row, 2]):
            t = positions[posting] if posting < len(positions) else picked[posting - len(positions)]
            if same and t >= s:
                continue
            text = text_at(bounds, table, t)
            if not wanted[text]:
                continue
            if frequent:
                taken[text, 1] = taken[text, 1] + 1 if taken[text, 0] == s else 1
                taken[text, 0] = s
                if taken[text, 1] > REPEATS:
                    continue
            slot = (t - s) % len(latest)
            if latest[slot, 0] == t - s and s < latest[slot, 1]:
                if latest[slot, 2] >= 0 and not frequent:
                    anchors[latest[slot, 2], 3] = 0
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
            score = 0 if before + after < LONGEST_SEED else min_steps
            if not score:
                for length in range(before + after):
                    score += surprisal[s - before + length, min(length, CONTEXTS - 1)]
                for shift in (after, -before - FLANK):
                    for i in range(FLANK):
                        for j in range(max(0, i - DRIFT), min(FLANK, i + DRIFT + 1)):
                            if source[s + shift + i] == target[t + shift + j]:
                                score += max(0, surprisal[s + shift + i, 0] - FLANK_DISCOUNT)
            if score >= min_steps:
                if count == len(anchors):
                    anchors = with_room(anchors, count + 1)
                anchors[count, 0], anchors[count, 1] = s - before, t - before
                anchors[count, 2], anchors[count, 3] = before + after, frequent
                latest[slot, 2] = count
                count += 1
    return anchors[:count]
