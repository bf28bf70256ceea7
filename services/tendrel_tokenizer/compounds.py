"""Merging the terms of a user's list into single words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tendrel.arrays import Array
from tendrel.kernels import hash_spans, kernel, mix
from tendrel_tokenizer.splitting import split


@dataclass(frozen=True)
class Compounds:
    prefixes: Array
    """uint64, sorted: the hash of every beginning of a term. It serves as a trie."""
    is_term: Array

    @classmethod
    def of(cls, terms: Sequence[str]) -> Self:
        pieces, _ = split("。".join(terms))
        term_of = np.searchsorted(np.cumsum([len(term) + 1 for term in terms]), pieces.starts, "right")
        ends = np.arange(len(pieces)) + 1
        hashes = hash_spans(pieces.ids, np.searchsorted(term_of, term_of), ends)
        prefixes = np.unique(hashes)
        return cls(prefixes, np.isin(prefixes, hashes[np.searchsorted(term_of, term_of, "right") == ends]))

    def continuations(self, ids: Array) -> Array:
        """Which tokens continue a compound, taking the longest term at each place from the left."""
        return _continuations(ids, self.prefixes, self.is_term)


@kernel
def _continuations(ids: Array, prefixes: Array, is_term: Array) -> Array:
    """Return bool[n] for uint32[n] ids; `prefixes` and `is_term` are those of `Compounds`."""
    continues = np.zeros(len(ids), np.bool_)
    start = 0
    while start < len(ids):
        state, end = np.uint64(0), start + 1
        for position in range(start, len(ids)):
            state = mix(state, ids[position])
            row = np.searchsorted(prefixes, state)
            if row == len(prefixes) or prefixes[row] != state:
                break
            if is_term[row]:
                end = position + 1
        continues[start + 1 : end] = True
        start = end
    return continues
