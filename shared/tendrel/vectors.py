"""What the embedder can be asked for."""

from dataclasses import dataclass
from enum import StrEnum

from tendrel.arrays import Array, Columns


class Pooling(StrEnum):
    """How token vectors become one vector for a passage. The first three are SWEM's (Shen et al. 2018)."""

    AVERAGE = "average"
    MAX = "max"
    HIERARCHICAL = "hierarchical"
    WHITENED = "whitened"
    """An average of decorrelated vectors, in which rare tokens weigh most."""


SWEM = (Pooling.AVERAGE, Pooling.MAX, Pooling.HIERARCHICAL)


@dataclass(frozen=True, eq=False)
class Synonyms(Columns):
    """For each token, those whose vectors are nearest."""

    ids: Array
    """uint32[n], sorted."""
    others: Array
    """uint32[n, k], the nearest first."""
    likeness: Array
    """float32[n, k]: what share of a match each is worth; 0 or less for none."""
