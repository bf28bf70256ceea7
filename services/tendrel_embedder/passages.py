"""Choosing the spans of a text that get a vector."""

import numpy as np

from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import ENDS_CLAUSE, Tokens

PASSAGE_TOKENS = 12
LONGEST_CLAUSE = 16
"""A longer clause, as in a text without punctuation, is cut every `STRIDE` tokens."""
STRIDE = 6
SHORTEST_STEP = 4
SHORTEST_PASSAGE = 5
PAPER_WINDOW = 6


def clause_passages(tokens: Tokens) -> tuple[Array, Array]:
    """Return a passage from the start of each clause: whole clauses, up to `PASSAGE_TOKENS` or just beyond.

    Passages overlap, and depend only on the words near them. So two translations of one text have some
    passages that begin and end at the same places.
    """
    bounds = np.unique([0, len(tokens)])
    bounds = np.union1d(bounds, np.flatnonzero(tokens.flags & ENDS_CLAUSE) + 1)
    long = np.flatnonzero(np.diff(bounds) > LONGEST_CLAUSE)
    cuts = np.diff(bounds)[long] // STRIDE
    bounds = np.union1d(bounds, np.repeat(bounds[long], cuts) + STRIDE * ranges(np.zeros_like(cuts), cuts))

    starts = bounds[:-1][np.diff(bounds[:-1], prepend=-SHORTEST_STEP) >= SHORTEST_STEP]
    ends = bounds[np.searchsorted(bounds, np.minimum(starts + PASSAGE_TOKENS, len(tokens)))]
    long_enough = ends - starts >= SHORTEST_PASSAGE
    return starts[long_enough], ends[long_enough]


def windows(tokens: Tokens, size: int = PAPER_WINDOW) -> tuple[Array, Array]:
    """Every run of `size` words."""
    starts, ends = tokens.words()
    return starts[: max(0, len(starts) - size + 1)], ends[size - 1 :]
