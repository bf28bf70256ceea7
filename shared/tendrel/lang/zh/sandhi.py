"""A Chinese token does not depend on its neighbours."""

from tendrel.lang import Closeness, Recut, Sought
from tendrel.runtime.arrays import Array


def recut(points: Array, starts: Array, ends: Array) -> Recut | None:
    return None


def sought(query: str, closeness: Closeness) -> Sought | None:
    return None
