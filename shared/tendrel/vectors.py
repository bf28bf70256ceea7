"""Token vectors, as the embedder trains them and as the aligner receives them."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from tendrel.arrays import Array, Columns


class Pooling(StrEnum):
    """How token vectors become one vector for a passage. The first three are SWEM's (Shen et al. 2018)."""

    AVERAGE = "average"
    MAX = "max"
    HIERARCHICAL = "hierarchical"
    WHITENED = "whitened"
    """An average of decorrelated vectors, in which rare tokens weigh most."""


class Profile(StrEnum):
    """The method by which a library finds its parallels."""

    DEFAULT = "default"
    PAPER = "paper"
    """Nehrdich 2020, as published."""


@dataclass(frozen=True, eq=False)
class Lexicon(Columns):
    ids: Array
    """uint32, sorted."""
    vectors: Array
    """float32[n + 1, dimensions]. The extra row is zero, and stands for unknown tokens."""

    def rows(self, ids: Array) -> Array:
        rows = np.searchsorted(self.ids, ids).astype(np.int32)
        rows[self.ids[np.minimum(rows, len(self) - 1)] != ids] = len(self)
        return rows


def unit(vectors: Array) -> Array:
    """Scale each row to length 1. Zero rows stay zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: Array = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled
