"""A file of token vectors, and the forms in which pooling and alignment use them."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open

from tendrel.contracts.vectors import Synonyms, unit
from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.runtime.arrays import Array, Columns
from tendrel.runtime.kernels import Matrix, kernel

BUNDLED = Path(__file__).parent / "models"
DIMENSIONS = 100
SIF_SMOOTHING = 0.003
"""A token of this frequency weighs half as much as a rare one (Arora et al. 2017)."""
SYNONYMS = 16
SYNONYM_BLOCK = 128
UNRELATED = 0.25
"""The cosine of whitened vectors that chance reaches: 2.5 standard deviations in 100 dimensions."""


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


@dataclass(frozen=True)
class TokenVectors:
    name: str
    """The language and a digest of the file."""
    file: bytes = field(repr=False)
    trained: Lexicon
    whitened: Lexicon
    """Centred, decorrelated, of length 1: unrelated tokens have a cosine near 0."""
    weights: Array

    @classmethod
    def load(cls, language: Language, path: Path | None = None) -> Self:
        path = path or bundled_vectors(language)
        remedy = f"Make one with `tendrel train vectors --language {language}`."
        try:
            with safe_open(path, "numpy") as file:
                ids, vectors, counts = map(file.get_tensor, ("ids", "vectors", "counts"))
                trained_for = (file.metadata() or {}).get("language")
        except (OSError, SafetensorError) as error:
            raise BadInputError(f"{path} is not a file of token vectors ({error}). {remedy}") from error
        if trained_for != language:
            raise BadInputError(f"{path} holds vectors for {trained_for}, not for {language}. {remedy}")

        vectors, frequencies = vectors.astype(np.float32), counts / counts.sum()
        content = path.read_bytes()
        return cls(
            name=f"fasttext-{language}-{hashlib.sha256(content).hexdigest()[:8]}",
            file=content,
            trained=Lexicon(ids, np.pad(vectors, ((0, 1), (0, 0)))),
            whitened=Lexicon(ids, np.pad(_whiten(vectors, np.sqrt(frequencies)), ((0, 1), (0, 0)))),
            weights=np.append(SIF_SMOOTHING / (SIF_SMOOTHING + frequencies), 0).astype(np.float32),
        )

    def synonyms(self) -> Synonyms:
        ids, vectors = self.whitened.ids, self.whitened.vectors[:-1]
        blocks = np.array_split(vectors, -(-len(vectors) // SYNONYM_BLOCK))
        found = [_highest(block @ vectors.T, min(SYNONYMS + 1, len(ids))) for block in blocks]
        nearest, cosines = (np.concatenate(column)[:, 1:] for column in zip(*found, strict=True))
        return Synonyms(ids, ids[nearest], (cosines - UNRELATED) / (1 - UNRELATED))


@kernel
def _highest(scores: Matrix[np.float32], count: int) -> tuple[Array, Array]:
    """Return the int32 columns and the values of each row's `count` highest scores, the highest first."""
    columns = np.zeros((len(scores), count), np.int32)
    values = np.full((len(scores), count), -np.inf, np.float32)
    for row in range(len(scores)):
        own, lowest = scores[row], values[row, count - 1]
        for column in range(len(own)):
            if own[column] > lowest:
                place = count - 1
                while place and values[row, place - 1] < own[column]:
                    values[row, place], columns[row, place] = values[row, place - 1], columns[row, place - 1]
                    place -= 1
                values[row, place], columns[row, place] = own[column], column
                lowest = values[row, count - 1]
    return columns, values


def bundled_vectors(language: Language) -> Path:
    return BUNDLED / f"vectors-{language}.safetensors"


def _whiten(vectors: Array, weights: Array) -> Array:
    """ZCA whitening, which unlike PCA does not depend on the signs that a platform gives eigenvectors."""
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    variances, axes = np.linalg.eigh(np.cov(centred.T, aweights=weights))
    scales = 1 / np.sqrt(variances + 1e-3 * variances.mean())
    return unit((centred @ (axes * scales) @ axes.T).astype(np.float32))
