"""Joining tokens into the words of a list."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tendrel.runtime.arrays import Array, frozen, ranges
from tendrel.runtime.kernels import hash_spans, kernel, mix


@dataclass(frozen=True, eq=False)
class WordList:
    prefixes: Array
    """uint64, sorted: the hash of every beginning of a word. It serves as a trie."""
    is_term: Array

    @classmethod
    def of(cls, ids: Array, starts: Array, ends: Array) -> Self:
        """The words that are these spans of the tokens."""
        ids, starts, ends = frozen(ids), starts.astype(np.int64), ends.astype(np.int64)
        prefixes = np.unique(hash_spans(ids, np.repeat(starts, ends - starts), ranges(starts, ends) + 1))
        return cls(prefixes, np.isin(prefixes, hash_spans(ids, starts, ends)))

    def continuations(self, ids: Array) -> Array:
        """Which tokens continue a word, taking the longest at each place from the left."""
        return _continuations(frozen(ids), frozen(self.prefixes), frozen(self.is_term))


@kernel
def _continuations(ids: Array, prefixes: Array, is_term: Array) -> Array:
    """Return bool[n] for uint32[n] ids; `prefixes` and `is_term` are those of `WordList`."""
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
