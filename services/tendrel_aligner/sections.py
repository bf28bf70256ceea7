"""Splitting a literal path into sections, at the places where its two texts differ most."""

import numpy as np

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, kernel, wide, with_room
from tendrel_aligner.paths import Paths

MIN_DENSITY = 0.6
"""The share of the longer span that must match.

A path with less has joined quoted lemmas across the glosses between them.
"""
LONG_SECTION = 3200
MIN_DIVERGENCE = 2
"""Two editions can agree for a whole book.

So a section that is longer than `LONG_SECTION` is split where this many tokens differ.
"""


def paths_to_sections(paths: Paths) -> Paths:
    """The `origin` of a section is the row of its path."""
    return paths.parted(*_split_paths(paths.matches, paths.first, paths.last).T.copy())


@kernel
def _split_paths(matches: Matrix[np.int32], first: Vector[np.int32], last: Vector[np.int32]) -> Array:
    """Return int32[s, 3]: the first match, the end and the path of each section.

    Among gaps of equal width, the split is at the most central gap.
    """
    sections, count = np.empty((len(first), 3), np.int32), 0
    waiting = [(0, 0)][:0]
    for path in range(len(first)):
        waiting.append((wide(first[path]), wide(last[path])))
        while waiting:
            start, end = waiting.pop()
            length = max(matches[end - 1, 0] - matches[start, 0], matches[end - 1, 1] - matches[start, 1]) + 1
            diluted, widest, cut = end - start < MIN_DENSITY * length, 0, start
            if diluted or length > LONG_SECTION:
                for match in range(start + 1, end):
                    gap = (
                        max(
                            matches[match, 0] - matches[match - 1, 0],
                            matches[match, 1] - matches[match - 1, 1],
                        )
                        - 1
                    )
                    if gap > widest or (
                        gap == widest and abs(2 * match - start - end) < abs(2 * cut - start - end)
                    ):
                        widest, cut = gap, match
            if diluted or widest >= MIN_DIVERGENCE:
                waiting.extend([(cut, end), (start, cut)])
            else:
                sections = with_room(sections, count + 1)
                sections[count, 0], sections[count, 1], sections[count, 2] = start, end, path
                count += 1
    return sections[:count]
