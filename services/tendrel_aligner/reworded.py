"""The semantic pass's rules: aligning two texts that say the same thing in different words."""

import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel
from tendrel.text.tokens import ENDS_CLAUSE
from tendrel_aligner.boxes import are_redundant, are_uncovered, explained
from tendrel_aligner.evidence import weigh
from tendrel_aligner.pairs import Pair
from tendrel_aligner.paths import Paths, points_around, points_to_paths
from tendrel_aligner.smith_waterman import Scoring, SynonymTable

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
# A long path is cut into pieces that a reader can compare at a glance.
SHORTEST_PIECE = 48
LONGEST_PIECE = 120
CLAUSE_REACH = 8
MOSTLY_LITERAL = 0.8
REDUNDANT_SHARE = 0.8


def hits_to_paths(
    pair: Pair, synonyms: SynonymTable, hits: Candidates, literal: Array, min_matches: int
) -> Paths:
    """Grow paths from the middle of the hits, best first, and then from the `literal` boxes."""
    boxes = pair.boxes(hits)
    middles = (boxes[:, ::2] + boxes[:, 1::2]) // 2
    middles = middles[np.lexsort((middles[:, 1], middles[:, 0], -hits.score))]
    points = np.concatenate([points_around(middles, START_RADIUS), points_around(literal[:, ::2], 0)])
    return points_to_paths(pair.a, pair.b, synonyms, ENDS, points, pair.same, min_matches)


def reworded_boxes(pair: Pair, synonyms: SynonymTable, hits: Candidates, literal: Array) -> Array:
    """Return the pieces of the paths that have enough evidence outside the `literal` boxes."""
    paths = hits_to_paths(pair, synonyms, hits, literal, MIN_MATCHES)
    pieces = Paths(paths.matches, *_cut(pair.a.flags, pair.b.flags, paths.matches, paths.first, paths.last))
    if not len(pieces.first):
        return pieces.boxes
    evidence, _ = weigh(pair.a, pair.b, synonyms, EVIDENCE, pieces)
    known = explained(pieces.boxes, literal) if len(literal) else np.zeros(len(evidence))
    new_evidence = np.bincount(pieces.origin, evidence * (1 - known))[pieces.origin]
    enough = new_evidence >= (REPEAT_BITS if pair.same else REWORDED_BITS)
    sizes = np.diff(pieces.boxes)[:, ::2].mean(axis=1)
    rows = np.flatnonzero(enough & (known < MOSTLY_LITERAL) & (evidence > BITS_PER_TOKEN * sizes))
    if not len(rows):
        return pieces[rows].boxes
    # In a litany every paragraph resembles every other. The longest paths have the true counterparts.
    whole = np.bincount(pieces.origin, evidence)[pieces.origin]
    ranked = np.argsort(-whole, kind="stable")
    rows = ranked[np.isin(ranked, rows) & ~are_redundant(pieces[ranked].boxes, REDUNDANT_SHARE)]
    boxes = whole_clauses(pair, pieces[rows].boxes)
    if pair.same:
        boxes[:, 1] = np.minimum(boxes[:, 1], boxes[:, 2])
        boxes = boxes[boxes[:, 1] - boxes[:, 0] >= MIN_MATCHES]
    return boxes[are_uncovered(boxes)]


def whole_clauses(pair: Pair, boxes: Array) -> Array:
    """Widen each box to the ends of its clauses, if they are near.

    Rewording rarely ends on a shared token.
    """
    boxes = boxes.copy()
    _widen(pair.a.flags, boxes, 0)
    _widen(pair.b.flags, boxes, 2)
    return boxes


@kernel
def _widen(flags: Vector[np.uint8], boxes: Writable[Matrix[np.int32]], column: int) -> None:
    """Widen the spans in the columns `column` and `column + 1` of the int32[n, 4] boxes, in place."""
    for box in boxes:
        for start in range(box[column], box[column] - CLAUSE_REACH, -1):
            if start == 0 or flags[start - 1] & ENDS_CLAUSE:
                box[column] = start
                break
        for end in range(box[column + 1], box[column + 1] + CLAUSE_REACH):
            if end == len(flags) or flags[end - 1] & ENDS_CLAUSE:
                box[column + 1] = end
                break


@kernel
def _cut(
    flags_a: Vector[np.uint8],
    flags_b: Vector[np.uint8],
    matches: Matrix[np.int32],
    first: Vector[np.int32],
    last: Vector[np.int32],
) -> tuple[Array, Array, Array]:
    """Return the first, last and path of each piece, as int32[p]. Cut where both texts end a clause."""
    pieces, count = np.empty((3, len(first) + len(matches) // 2), np.int32), 0
    for path in range(len(first)):
        start, final = first[path], last[path] - 1
        for match in range(start, final + 1):
            i, j = matches[match, 0], matches[match, 1]
            if match < final:
                behind = max(i - matches[start, 0], j - matches[start, 1])
                ahead = max(matches[final, 0] - i, matches[final, 1] - j)
                if min(behind, 2 * ahead) < SHORTEST_PIECE:
                    continue
                pause_a = (flags_a[i : matches[match + 1, 0]] & ENDS_CLAUSE).any()
                pause_b = (flags_b[j : matches[match + 1, 1]] & ENDS_CLAUSE).any()
                if not (pause_a and pause_b) and behind < LONGEST_PIECE:
                    continue
            pieces[0, count], pieces[1, count], pieces[2, count] = start, match + 1, path
            start, count = match + 1, count + 1
    return pieces[0, :count], pieces[1, :count], pieces[2, :count]
