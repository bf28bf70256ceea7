"""Paths: the matching tokens of the alignments that grow from candidate points."""

from dataclasses import dataclass

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, kernel, variable, wide, with_room
from tendrel_aligner.boxes import BUCKET, enter, is_inside, new_grid
from tendrel_aligner.smith_waterman import (
    UNMATCHED,
    Scoring,
    Side,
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


@dataclass(frozen=True)
class Paths:
    matches: Array
    """int32[m, 2]: positions in a and in b."""
    first: Array
    last: Array
    """Each path is `matches[first:last]`."""
    origin: Array
    """The number of the point that each path grew from."""

    def __getitem__(self, rows: Array) -> "Paths":
        return Paths(self.matches, self.first[rows], self.last[rows], self.origin[rows])

    @property
    def boxes(self) -> Array:
        boxes = np.empty((len(self.first), 4), self.matches.dtype)
        boxes[:, ::2], boxes[:, 1::2] = self.matches[self.first], self.matches[self.last - 1] + 1
        return boxes


def points_around(positions: Array, radius: int) -> Array:
    """Return points for `points_to_paths`, from int32[p, 2] positions in a and in b."""
    points = np.full((len(positions), 3), radius, np.int64)
    points[:, :2] = positions
    return points


def points_to_paths(
    a: Side, b: Side, synonyms: SynonymTable, scoring: Scoring, points: Array, same: bool, min_matches: int
) -> Paths:
    """Grow a path from each point that no earlier path covers.

    If a and b are the `same` text, the span in a is the earlier span.
    """
    matches, rows = _grow(a, b, synonyms, scoring, np.ascontiguousarray(points, np.int64), same, min_matches)
    return Paths(matches, *(rows[:, column].copy() for column in (4, 5, 6)))


@kernel
def _grow(
    a: Side,
    b: Side,
    synonyms: SynonymTable,
    scoring: Scoring,
    points: Matrix[np.int64],
    same: bool,
    min_matches: int,
) -> tuple[Array, Array]:
    """Return `Paths.matches`, and int32[n, 7] of each path's box, first, last and origin.

    `points` is int64[p, 3]: a position in a, one in b, and a radius within which to seek the start.
    """
    cells, partners = new_scratch(), np.empty(len(a.ids), np.int32)
    matches, paths = np.empty((256, 2), np.int32), np.empty((16, 7), np.int32)
    newest, entries = new_grid(len(a.ids))
    depth_a = np.zeros(len(a.ids) // BUCKET + 1, np.int32)  # in aligned tokens a bucket
    depth_b = depth_a if same else np.zeros(len(b.ids) // BUCKET + 1, np.int32)
    count = used = wide(0)
    forwards, backwards = wide(1), wide(-1)

    for point in range(len(points)):
        i, j, radius = points[point]
        if min(depth_a[i // BUCKET], depth_b[j // BUCKET]) >= MAX_DEPTH * BUCKET:
            continue
        if is_inside(newest, entries, paths, i, j):
            continue
        if radius:
            top, left = max(0, i - radius), max(0, j - radius)
            window = (
                top,
                left,
                min(i + radius, len(a.ids)) - top,
                min(j + radius, len(b.ids)) - left,
                forwards,
            )
            cell = best_path(a, b, synonyms, scoring, window, variable(False), cells)
            if cell < 0:
                continue
            row, column = path_start(cells, cell)
            i, j = top + row, left + column
            if (same and i >= j) or is_inside(newest, entries, paths, i, j):
                continue

        partners[i] = j
        reach = i - 1, j - 1, i, j - i - 1 if same else j, backwards
        back_a, back_b = extend(a, b, synonyms, scoring, reach, cells, partners)
        reach = i + 1, j + 1, (j - back_b if same else len(a.ids)) - i - 1, len(b.ids) - j - 1, forwards
        on_a, on_b = extend(a, b, synonyms, scoring, reach, cells, partners)

        matches, last = with_room(matches, used + back_a + on_a + 1), used
        for position in range(i - back_a, i + on_a + 1):
            if partners[position] != UNMATCHED:
                matches[last, 0], matches[last, 1] = position, partners[position]
                last += 1
        if last - used < min_matches:
            continue
        for match in range(used, last):
            depth_a[matches[match, 0] // BUCKET] += 1
            depth_b[matches[match, 1] // BUCKET] += 1
        paths = with_room(paths, count + 1)
        for field, value in enumerate(
            (i - back_a, i + on_a + 1, j - back_b, j + on_b + 1, used, last, point)
        ):
            paths[count, field] = value
        entries = enter(newest, entries, count, i - back_a, i + on_a + 1)
        count, used = count + 1, last
    return matches[:used], paths[:count]
