"""Choosing the spans of a text that get a vector."""

import numpy as np

from tendrel.language import Language
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import ENDS_CLAUSE, Tokens

PASSAGE_TOKENS = 12
LONGEST_CLAUSE = 16
"""A longer clause, as in a text without punctuation, is cut every `STRIDE` tokens."""
STRIDE = 6
SHORTEST_STEP = 4
SHORTEST_PASSAGE = 5
SOUNDS_PER_TOKEN = 2
"""In Sanskrit these lengths are so many times as great, since a syllable says less."""
PAPER_WINDOW = 6


def clause_passages(tokens: Tokens, language: Language) -> tuple[Array, Array]:
    """Return a passage from the start of each clause: whole clauses, up to `PASSAGE_TOKENS` or just beyond.

    Passages overlap, and depend only on the words near them. So two translations of one text have some
    passages that begin and end at the same places.
    """
    scale = SOUNDS_PER_TOKEN if language.has_spaces else 1
    stride, step = STRIDE * scale, SHORTEST_STEP * scale
    bounds = np.unique([0, len(tokens)])
    bounds = np.union1d(bounds, np.flatnonzero(tokens.flags & ENDS_CLAUSE) + 1)
    long = np.flatnonzero(np.diff(bounds) > LONGEST_CLAUSE * scale)
    cuts = np.diff(bounds)[long] // stride
    bounds = np.union1d(bounds, np.repeat(bounds[long], cuts) + stride * ranges(np.zeros_like(cuts), cuts))

    starts = bounds[:-1][np.diff(bounds[:-1], prepend=-step) >= step]
    ends = bounds[np.searchsorted(bounds, np.minimum(starts + PASSAGE_TOKENS * scale, len(tokens)))]
    long_enough = ends - starts >= SHORTEST_PASSAGE
    return starts[long_enough], ends[long_enough]


def windows(tokens: Tokens, size: int = PAPER_WINDOW) -> tuple[Array, Array]:
    """Every run of `size` words."""
    starts, ends = tokens.words()
    return starts[: max(0, len(starts) - size + 1)], ends[size - 1 :]
