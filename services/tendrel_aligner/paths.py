"""Paths: the matching tokens of the alignments that grow from candidate points."""

from dataclasses import dataclass

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, kernel, largest, variable, wide, with_room
from tendrel_aligner.boxes import BUCKET, PAIR, enter, is_inside, new_grid
from tendrel_aligner.pairs import SAME, A, B, Pairs, prefetch_point, side_of
from tendrel_aligner.smith_waterman import (
    UNMATCHED,
    Scoring,
    SynonymTable,
    best_path,
    extend,
    new_scratch,
    path_start,
)

MAX_DEPTH = 8
"""No alignment starts at a point whose two positions already lie in this many alignments of the pair.

A text that varies one paragraph a thousand times would otherwise give half a million parallels.
"""
NEAR_POINT = 6
"""So many tokens around a point are searched for a start, if its own two tokens differ."""
AHEAD = 2
"""The tokens at a point are fetched from memory while so many points before it are aligned."""


@dataclass(frozen=True)
class Paths:
    matches: Array
    """int32[m, 2]: positions in a and in b."""
    first: Array
    last: Array
    """Each path is `matches[first:last]`."""
    pair: Array
    origin: Array
    """The number of the point that each path grew from."""

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: Array) -> "Paths":
        return Paths(self.matches, self.first[rows], self.last[rows], self.pair[rows], self.origin[rows])

    def parted(self, first: Array, last: Array, path: Array) -> "Paths":
        """Return parts of these paths. The `origin` of a part is the row of its path."""
        return Paths(self.matches, first, last, self.pair[path], path)

    @property
    def boxes(self) -> Array:
        boxes = np.empty((len(self), 5), np.int32)
        boxes[:, 0:4:2] = self.matches.take(self.first, axis=0)
        boxes[:, 1:4:2] = self.matches.take(self.last - 1, axis=0) + 1
        boxes[:, PAIR] = self.pair
        return boxes


def points_at(pair: Array, i: Array, j: Array, radius: int = 0) -> Array:
    """Return points for `points_to_paths`, from positions in a and in b."""
    return np.stack([pair, i, j, np.full(len(pair), radius)], axis=1, dtype=np.int32)


def points_to_paths(
    pairs: Pairs, synonyms: SynonymTable, scoring: Scoring, points: Array, min_matches: int
) -> Paths:
    """Grow a path from each point that no earlier path covers. The points are in the order of their pairs.

    If a and b are the same text, the span in a is the earlier span.
    """
    matches, rows = _grow(pairs.table, synonyms, scoring, points, min_matches)
    return Paths(matches, *(rows[:, column].copy() for column in (5, 6, PAIR, 7)))


@kernel
def _grow(
    table: Matrix[np.int64],
    synonyms: SynonymTable,
    scoring: Scoring,
    points: Matrix[np.int32],
    min_matches: int,
) -> tuple[Array, Array]:
    """Return `Paths.matches`, and int32[n, 8] of each path's box, first, last and origin.

    `points` is int32[p, 4]: a pair, a position in a, one in b, and a radius within which to seek the start.
    """
    longest = max(largest(table[:, A]), largest(table[:, B]))
    cells, partners = new_scratch(), np.empty(longest, np.int32)
    matches, paths = np.empty((256, 2), np.int32), np.empty((16, 8), np.int32)
    newest, entries = new_grid(longest)
    depths = np.zeros((2, longest // BUCKET + 1), np.int32)  # in aligned tokens a bucket, for a and b
    count = used = counted = wide(0)
    forwards, backwards = wide(1), wide(-1)

    for point in range(len(points)):
        pair, i, j = wide(points[point, 0]), wide(points[point, 1]), wide(points[point, 2])
        if point and pair != points[point - 1, 0]:
            for match in range(counted, used):
                for text in range(2):
                    depths[text, matches[match, 0] // BUCKET] = depths[text, matches[match, 1] // BUCKET] = 0
            counted = used
        prefetch_point(table, points, min(point + AHEAD, len(points) - 1), scoring.window // 2)
        same = table[pair, SAME]
        if min(depths[0, i // BUCKET], depths[1 - same, j // BUCKET]) >= MAX_DEPTH * BUCKET:
            continue
        if is_inside(newest, entries, paths, pair, i, j):
            continue
        a, b = side_of(table, pair, wide(A)), side_of(table, pair, wide(B))
        # A stored parallel may begin with unequal tokens, where it was widened to a whole word.
        radius = max(wide(points[point, 3]), NEAR_POINT * (a.ids[i] != b.ids[j]))
        if radius:
            top, left = max(0, i - radius), max(0, j - radius)
            rows, columns = min(i + radius, len(a.ids)) - top, min(j + radius, len(b.ids)) - left
            window = top, left, rows, columns, forwards
            cell = best_path(a, b, synonyms, scoring, window, variable(False), cells)
            if cell < 0:
                continue
            row, column = path_start(cells, cell)
            i, j = top + row, left + column
            if (same and i >= j) or is_inside(newest, entries, paths, pair, i, j):
                continue

        partners[i] = j
        reach = i - 1, j - 1, i, j - i - 1 if same else j, backwards
        back_a, back_b = extend(a, b, synonyms, scoring, reach, cells, partners)
        reach = i + 1, j + 1, (j - back_b if same else len(a.ids)) - i - 1, len(b.ids) - j - 1, forwards
        on_a, on_b = extend(a, b, synonyms, scoring, reach, cells, partners)
        if back_a + on_a + 1 < min_matches:
            continue

        matches, last = with_room(matches, used + back_a + on_a + 1), used
        for position in range(i - back_a, i + on_a + 1):
            matches[last, 0], matches[last, 1] = position, partners[position]
            last += partners[position] != UNMATCHED
        if last - used < min_matches:
            continue
        for match in range(used, last):
            depths[0, matches[match, 0] // BUCKET] += 1
            depths[1 - same, matches[match, 1] // BUCKET] += 1
        paths = with_room(paths, count + 1)
        for field, value in enumerate(
            (i - back_a, i + on_a + 1, j - back_b, j + on_b + 1, pair, used, last, point)
        ):
            paths[count, field] = value
        entries = enter(newest, entries, count, i - back_a, i + on_a + 1)
        count, used = count + 1, last
    return matches[:used], paths[:count]
