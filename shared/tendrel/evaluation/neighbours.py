"""Nehrdich 2020, Table 2: how often a window's nearest neighbour lies in its own sentence's translation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tendrel.contracts import Services
from tendrel.contracts.vectors import Pooling
from tendrel.errors import BadInputError
from tendrel.evaluation.gold import Translation
from tendrel.runtime.arrays import Array

WINDOWS = (6, 10)
BATCH = 1024


@dataclass(frozen=True)
class TranslationScore:
    pooling: Pooling
    window: int
    precision: float
    windows: int


def score_translations(rows: Sequence[Translation], services: Services) -> list[TranslationScore]:
    firsts = services.tokenizer.tokenize([row.phrase_a for row in rows])
    seconds = services.tokenizer.tokenize([row.phrase_b for row in rows])
    scores = []
    for size in WINDOWS:
        for pooling in Pooling:
            queries, query_rows = _stacked(services.embedder.windows(firsts, size, pooling))
            targets, target_rows = _stacked(services.embedder.windows(seconds, size, pooling))
            if not len(queries) or not len(targets):
                raise BadInputError(f"The gold needs phrases of {size} tokens or more on both sides.")
            batches = np.array_split(queries, -(-len(queries) // BATCH))
            nearest = np.concatenate([(batch @ targets.T).argmax(axis=1) for batch in batches])
            precision = float((target_rows[nearest] == query_rows).mean())
            scores.append(TranslationScore(pooling, size, precision, len(queries)))
    return scores


def _stacked(windows: list[Array]) -> tuple[Array, Array]:
    """All windows' vectors, and the row that each is from."""
    return np.concatenate(windows, dtype=np.float32), np.repeat(
        np.arange(len(windows)), list(map(len, windows))
    )
