"""A Chinese token does not depend on its neighbours."""

from tendrel.lang import Closeness, Recut, Seam, Sought
from tendrel.runtime.arrays import Array


def recut(points: Array, starts: Array, ends: Array) -> Recut | None:
    return None


def sought(query: str, closeness: Closeness) -> Sought | None:
    return None


def seam_fault(seam: Seam) -> str | None:
    return None
