"""What the embedder can be asked for."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from tendrel.runtime.arrays import Array, Columns


class Pooling(StrEnum):
    """How token vectors become one vector for a passage. The first three are SWEM's (Shen et al. 2018)."""

    AVERAGE = "average"
    MAX = "max"
    HIERARCHICAL = "hierarchical"
    WHITENED = "whitened"
    """An average of decorrelated vectors, in which rare tokens weigh most."""
    ENCODER = "encoder"
    """The bilingual encoder's own sum."""


SWEM = (Pooling.AVERAGE, Pooling.MAX, Pooling.HIERARCHICAL)


@dataclass(frozen=True, eq=False)
class Synonyms(Columns):
    """For each token, the tokens whose vectors are nearest to its own."""

    ids: Array
    """uint32[n], sorted."""
    others: Array
    """uint32[n, k], the nearest first."""
    likeness: Array
    """float32[n, k]: what share of a match each is worth; 0 or less for none."""


def unit(vectors: Array) -> Array:
    """Scale each row to length 1. Zero rows stay zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: Array = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled
