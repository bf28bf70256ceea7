"""What the vector index asks of Qdrant, embedded or as a server."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tendrel.contracts.matches import Neighbourhood
from tendrel.runtime.arrays import Array

OCCURRENCES = "occurrences.arrow"
"""The file in a part's folder that says where its points occur. It is written before the graph is built."""
LINKS = 16
BUILD_BREADTH = 48
SEARCH_BREADTH = 32
# Int8 halves the time of a build, and loses 2 in 100 neighbours. Rescoring would regain few of them.
INT8_QUANTILE = 0.999
RESCORED_FROM = 0.9
"""The paper's threshold is so near to 1 that int8 scores would blur it."""

Hits = tuple[Array, Array, Array]
"""For each hit the row of its query, its point and its cosine: by query, and the nearest first."""
PART_SHIFT = 32


class JointGraph(NamedTuple):
    """One graph for several parts, which answers only with points of the wanted revisions."""

    parts: list[Path]
    nearest: Callable[[Array, Neighbourhood], Hits]
    """A hit's point has the place of its part among the `parts` in the bits from `PART_SHIFT` up."""


class Graphs(Protocol):
    """The points of each part of a collection in HNSW graphs, added once and known by the part's folder.

    A graph that is lost or cannot be opened raises `UnreadableError`.
    """

    def build(self, part: Path, file: Path) -> None:
        """Index the unit vectors of a NumPy file, with their rows as ids."""

    def read(self, part: Path, points: Array) -> Array: ...

    def joint(self, parts: Sequence[Path], wanted: Collection[int]) -> JointGraph | None:
        """The graph that some of these parts share. Each of the others is asked by itself, with `nearest`."""

    def nearest(self, part: Path, queries: Array, rule: Neighbourhood, *, urgent: bool) -> Hits:
        """An `urgent` question does not wait for others."""

    def probe(self, part: Path, points: Array, has_checksums: bool) -> None:
        """Make sure that the graph has these points, unless checksums have shown it."""

    def release(self, part: Path) -> None: ...

    def close_deleted(self) -> None:
        """Let go of the parts whose files have been deleted, which keep their disk space until then."""
