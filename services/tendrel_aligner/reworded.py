"""The semantic pass's rules: aligning two texts that say the same thing in different words."""

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array, descending, sort_order
from tendrel.runtime.kernels import Matrix, Vector, borrowing, kernel, wide
from tendrel.text.tokens import ENDS_CLAUSE
from tendrel_aligner.boxes import PAIR, are_redundant, explained, uncovered
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import A, B, Pairs, side_of
from tendrel_aligner.paths import Paths, points_at, points_to_paths
from tendrel_aligner.smith_waterman import Scoring, SynonymTable
from tendrel_aligner.surroundings import shared_bits

# Tuned on rival translations outside the bench set: see benchmarks/development.py.
ENDS = Scoring(
    match=0.0, match_per_bit=1.0, mismatch=2.5, gap_open=2.0, gap_extend=1.25, window=40, drop=36.0
)
EVIDENCE = ENDS._replace(mismatch=2.0, gap_open=1.5, gap_extend=1.0)
REWORDED_BITS = 110
REPEAT_BITS = 250
BITS_PER_TOKEN = 0.6
"""The evidence that each piece needs by itself, so that a path ends where only the topic is shared."""

MIN_MATCHES = 10
START_RADIUS = 10
# What two texts must share around a hit for it to be aligned. A chain has much of that in itself.
NEIGHBOUR_BITS = 30
CHAIN_BITS = 60
CHAIN_SCORE = 2
"""A chain's score counts its tokens, and so is above this. A neighbour's is a cosine."""
# A long path is cut into pieces that a reader can compare at a glance.
SHORTEST_PIECE = 48
LONGEST_PIECE = 120
CLAUSE_REACH = 8
MOSTLY_LITERAL = 0.8
REDUNDANT_SHARE = 0.8


def hits_to_paths(
    pairs: Pairs, synonyms: SynonymTable, hits: Candidates, literal: Array, min_matches: int
) -> Paths:
    """Grow paths from the middle of the hits, best first, and then from the `literal` boxes."""
    middles = _middles(pairs, hits)
    middles = middles.take(sort_order(descending(hits.score), middles[:, 1], middles[:, 2]), axis=0)
    points = np.concatenate([middles, points_at(literal[:, PAIR], literal[:, 0], literal[:, 2])])
    return points_to_paths(pairs, synonyms, ENDS, points[sort_order(points[:, 0])], min_matches)


def reworded_parallels(pairs: Pairs, synonyms: SynonymTable, hits: Candidates, literal: Array) -> Array:
    """As `reworded_boxes`, for the hits of a stored text, most of which are not worth aligning."""
    needed = np.where(hits.score > CHAIN_SCORE, CHAIN_BITS, NEIGHBOUR_BITS)
    return reworded_boxes(pairs, synonyms, hits[shared_bits(pairs, _middles(pairs, hits)) >= needed], literal)


def reworded_boxes(pairs: Pairs, synonyms: SynonymTable, hits: Candidates, literal: Array) -> Array:
    """Return the pieces of the paths that have enough evidence outside the `literal` boxes."""
    paths = hits_to_paths(pairs, synonyms, hits, literal, MIN_MATCHES)
    pieces = paths.parted(*_cut(pairs.table, paths.matches, paths.first, paths.last, paths.pair))
    boxes = pieces.boxes
    evidence, _ = weigh(pairs, synonyms, EVIDENCE, pieces)
    known = explained(boxes, literal)
    new_evidence = np.bincount(pieces.origin, evidence * (1 - known))[pieces.origin]
    enough = new_evidence >= np.where(pairs.are_same(pieces.pair), REPEAT_BITS, REWORDED_BITS)
    sizes = (boxes[:, 1] - boxes[:, 0] + boxes[:, 3] - boxes[:, 2]) / 2
    enough &= (known < MOSTLY_LITERAL) & (evidence > BITS_PER_TOKEN * sizes)
    # In a litany every paragraph resembles every other. The longest paths have the true counterparts.
    ranked = np.lexsort((-np.bincount(pieces.origin, evidence)[pieces.origin], pieces.pair))
    rows = ranked[enough[ranked] & ~are_redundant(boxes[ranked], REDUNDANT_SHARE)]
    boxes = whole_clauses(pairs.table, boxes[rows])
    same = pairs.are_same(boxes[:, PAIR])
    boxes[same, 1] = np.minimum(boxes[same, 1], boxes[same, 2])
    return uncovered(boxes[~same | (boxes[:, 1] - boxes[:, 0] >= MIN_MATCHES)])


def _middles(pairs: Pairs, hits: Candidates) -> Array:
    boxes = pairs.boxes(hits)
    i, j = (boxes[:, 0] + boxes[:, 1]) // 2, (boxes[:, 2] + boxes[:, 3]) // 2
    return points_at(boxes[:, PAIR], i, j, START_RADIUS)


@kernel
def whole_clauses(table: Matrix[np.int64], boxes: Matrix[np.int32]) -> Array:
    """Return the boxes, each widened to the ends of its clauses if they are near.

    Rewording rarely ends on a shared token.
    """
    widened = boxes.copy()
    for box in widened:
        for text in range(2):
            flags, column = side_of(table, wide(box[PAIR]), text * B).flags, 2 * text
            for start in range(box[column], box[column] - CLAUSE_REACH, -1):
                if start == 0 or flags[start - 1] & ENDS_CLAUSE:
                    box[column] = start
                    break
            for end in range(box[column + 1], box[column + 1] + CLAUSE_REACH):
                if end == len(flags) or flags[end - 1] & ENDS_CLAUSE:
                    box[column + 1] = end
                    break
    return widened


@borrowing
def _ends_clause(flags: Array, start: int, end: int) -> bool:
    found = 0
    for position in range(start, end):
        found |= flags[position] & ENDS_CLAUSE
    return found != 0


@kernel
def _cut(
    table: Matrix[np.int64],
    matches: Matrix[np.int32],
    first: Vector[np.int32],
    last: Vector[np.int32],
    pair: Vector[np.int32],
) -> tuple[Array, Array, Array]:
    """Return the first, last and path of each piece, as int32[p]. Cut where both texts end a clause."""
    pieces, count = np.empty((3, len(first) + len(matches) // 2), np.int32), 0
    for path in range(len(first)):
        a, b = side_of(table, wide(pair[path]), wide(A)), side_of(table, wide(pair[path]), wide(B))
        start, final = first[path], last[path] - 1
        for match in range(start, final + 1):
            i, j = matches[match, 0], matches[match, 1]
            if match < final:
                behind = max(i - matches[start, 0], j - matches[start, 1])
                ahead = max(matches[final, 0] - i, matches[final, 1] - j)
                if min(behind, 2 * ahead) < SHORTEST_PIECE:
                    continue
                pause_a = _ends_clause(a.flags, i, matches[match + 1, 0])
                pause_b = _ends_clause(b.flags, j, matches[match + 1, 1])
                if not (pause_a and pause_b) and behind < LONGEST_PIECE:
                    continue
            pieces[0, count], pieces[1, count], pieces[2, count] = start, match + 1, path
            start, count = match + 1, count + 1
    return pieces[0, :count], pieces[1, :count], pieces[2, :count]
