"""A file of token vectors, and the forms in which pooling and alignment use them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open

from tendrel.arrays import Array
from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.vectors import Lexicon, unit

BUNDLED = Path(__file__).parent / "models"
DIMENSIONS = 100
SIF_SMOOTHING = 0.003
"""A token of this frequency weighs half as much as a rare one (Arora et al. 2017)."""


@dataclass(frozen=True)
class TokenVectors:
    name: str
    """The language and a digest of the file."""
    trained: Lexicon
    whitened: Lexicon
    """Centred, decorrelated, of length 1: unrelated tokens have a cosine near 0."""
    weights: Array

    @classmethod
    def load(cls, language: Language, path: Path | None = None) -> Self:
        path = path or BUNDLED / f"vectors-{language}.safetensors"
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
        return cls(
            name=f"fasttext-{language}-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}",
            trained=Lexicon(ids, np.pad(vectors, ((0, 1), (0, 0)))),
            whitened=Lexicon(ids, np.pad(_whiten(vectors, np.sqrt(frequencies)), ((0, 1), (0, 0)))),
            weights=np.append(SIF_SMOOTHING / (SIF_SMOOTHING + frequencies), 0).astype(np.float32),
        )


def _whiten(vectors: Array, weights: Array) -> Array:
    """ZCA whitening, which unlike PCA does not depend on the signs that a platform gives eigenvectors."""
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    variances, axes = np.linalg.eigh(np.cov(centred.T, aweights=weights))
    scales = 1 / np.sqrt(variances + 1e-3 * variances.mean())
    return unit((centred @ (axes * scales) @ axes.T).astype(np.float32))
