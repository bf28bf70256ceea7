"""Telling a word that a line break parts from two words with nothing but the break between them.

Spelling allows both for དེ and ལ, and for བ and དེ. So the phrasing model is asked which reading is likelier.
"""

import re

import numpy as np

from tendrel.lang import Rules
from tendrel.runtime.arrays import Array
from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT, token_id
from tendrel_tokenizer.phrasing import MOST_BITS, bundled_phrasing

LEAN_TO_PARTING = 3
"""In bits. A text without a tsheg at a line's end is commoner than one that wraps inside a syllable."""
AROUND = 2
"""So many tokens on each side are read with it."""

_HALVES = re.compile(r"(\S++)[^\S\n]*+\n\s*+(\w\S*+)")


def find_parted(
    text: str, points: Array, rules: Rules, starts: Array, ends: Array, ids: Array
) -> tuple[Array, Array]:
    """For the tokens that are rather two: where the first of the two ends, and where the second begins."""
    breaks = np.flatnonzero(points == ord("\n"))
    rows = np.searchsorted(starts, breaks) - 1
    rows = np.unique(rows[rows >= 0][ends[rows[rows >= 0]] > breaks[rows >= 0] + 1])
    doubtful = []
    for row in rows.tolist():
        if halves := _HALVES.fullmatch(text, starts[row], ends[row]):
            parts = [token_id(token.form) for half in halves.groups() for token in rules.folding.fold(half)]
            doubtful += [(row, halves.end(1), halves.start(2), *parts)] * (len(parts) == 2)
    if not doubtful:
        return np.empty(0, np.int64), np.empty(0, np.int64)

    rows, first_ends, second_starts, firsts, seconds = np.array(doubtful, np.int64).T
    padded = np.pad(ids, AROUND)
    before = [padded[rows + step] for step in range(AROUND)]
    after = [padded[rows + AROUND + 1 + step] for step in range(AROUND)]
    whole, parted = _surprisal([*before, ids[rows], *after]), _surprisal([*before, firsts, seconds, *after])
    is_known = [it[:, AROUND:-AROUND, 0].max(axis=1) < MOST_BITS * STEPS_PER_BIT for it in (whole, parted)]
    is_likelier = _bits(parted) < _bits(whole) + LEAN_TO_PARTING
    chosen = is_known[1] & (is_likelier | ~is_known[0])
    return first_ends[chosen], second_starts[chosen]


def _surprisal(columns: list[Array]) -> Array:
    """uint8[readings, tokens, CONTEXTS], for readings that are given as a column of ids for each token."""
    readings = np.column_stack(columns).astype(np.uint32)
    return bundled_phrasing(None).surprisal(readings.ravel()).reshape(*readings.shape, CONTEXTS)


def _bits(surprisal: Array) -> Array:
    """Each token is taken after those of its own reading alone."""
    places = np.arange(surprisal.shape[1])
    return np.asarray(surprisal[:, places, places.clip(max=CONTEXTS - 1)].sum(axis=1) / STEPS_PER_BIT)
