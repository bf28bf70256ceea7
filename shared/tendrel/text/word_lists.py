"""Joining tokens into the words of a list."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.kernels import Vector, first_not_below, hash_spans, kernel, mix


@dataclass(frozen=True, eq=False)
class WordList:
    prefixes: Array
    """uint64, sorted: the hash of every beginning of a word. It serves as a trie."""
    is_term: Array

    @classmethod
    def of(cls, ids: Array, starts: Array, ends: Array) -> Self:
        """Make a list whose words are these spans of the tokens."""
        starts, ends = starts.astype(np.int64), ends.astype(np.int64)
        prefixes = np.unique(hash_spans(ids, np.repeat(starts, ends - starts), ranges(starts, ends) + 1))
        return cls(prefixes, np.isin(prefixes, hash_spans(ids, starts, ends)))

    def continuations(self, ids: Array) -> Array:
        """Which tokens continue a word. From left to right, the longest word at each place is taken."""
        return _continuations(ids, self.prefixes, self.is_term)


@kernel
def _continuations(ids: Vector[np.uint32], prefixes: Vector[np.uint64], is_term: Vector[np.bool_]) -> Array:
    """Return bool[n] for uint32[n] ids. `prefixes` and `is_term` are the fields of `WordList`."""
    continues = np.zeros(len(ids), np.bool_)
    start = 0
    while start < len(ids):
        state, end = np.uint64(0), start + 1
        for position in range(start, len(ids)):
            state = mix(state, ids[position])
            row = first_not_below(prefixes, state)
            if row == len(prefixes) or prefixes[row] != state:
                break
            if is_term[row]:
                end = position + 1
        continues[start + 1 : end] = True
        start = end
    return continues
