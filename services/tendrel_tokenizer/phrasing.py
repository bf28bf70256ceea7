"""An n-gram model of how unexpected each token is after the tokens before it.

The model tells a quotation from a coincidence: 菩薩摩訶薩 is too common to prove anything.

It has only the phrasing that many works share. It is bundled, and does not learn from the library, so that a
parallel is the same whenever its works arrive.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Vector, hash_spans, kernel, mix
from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT
from tendrel_tokenizer.wordings import distinct_spans

BUNDLED = Path(__file__).parent / "models" / "phrasing.safetensors"

# In how many works an n-gram of each length must occur. Fewer would learn the quotations themselves.
MIN_WORKS = (2, 8, 16, 24)
LEAST_BITS = 0.5
MOST_BITS = 14  # Rare characters come in clusters, as in names, so they prove less than their frequency says.


@dataclass(frozen=True)
class Phrasing:
    """An open-addressed table from an n-gram's hash to the surprisal of its last token."""

    keys: Array
    values: Array

    @classmethod
    def load(cls, path: Path = BUNDLED) -> Self:
        tensors = load_file(path)
        return cls(*_hash_table(tensors["ngrams"], tensors["surprisal"]))

    def surprisal(self, ids: Array) -> Array:
        return _look_up(ids, self.keys, self.values)


@cache
def bundled_phrasing(family: str | None) -> Phrasing:
    """A family of languages has a file of its own, so that adding one changes no stored token of another."""
    return Phrasing.load(BUNDLED.with_stem(f"phrasing-{family}") if family else BUNDLED)


def recurrences(ids: Array, length: int = CONTEXTS) -> Array:
    """For each token, how often this text has the commonest n-gram that contains the token."""
    starts = np.arange(len(ids) - length + 1)
    _, labels = distinct_spans(ids, starts, starts + length)
    counts = np.bincount(labels).clip(max=255).astype(np.uint8)[labels]
    most = np.ones(len(ids), np.uint8)
    for shift in range(length):
        covered = most[shift : shift + len(counts)]
        np.maximum(covered, counts, out=covered)
    return most


def train_phrasing(languages: Iterable[list[Array]], path: Path) -> None:
    """Write the model of some languages, each given as the token ids of its works."""
    ngrams, surprisal = [], []
    for works in languages:
        context_hashes, context_counts = np.zeros(1, np.uint64), np.array([sum(map(len, works))])
        for length, min_works in enumerate(MIN_WORKS, 1):
            hashes, contexts, counts = _count_ngrams(works, length, min_works)
            bits = np.log2(context_counts[np.searchsorted(context_hashes, contexts)] / counts)
            ngrams.append((hashes >> np.uint64(32)).astype(np.uint32))
            surprisal.append(np.rint(bits.clip(LEAST_BITS, MOST_BITS) * STEPS_PER_BIT).astype(np.uint8))
            context_hashes, context_counts = hashes, counts
    path.write_bytes(save({"ngrams": np.concatenate(ngrams), "surprisal": np.concatenate(surprisal)}))


def _count_ngrams(works: list[Array], length: int, min_works: int) -> tuple[Array, Array, Array]:
    """The sorted hashes of the n-grams that enough works have, their contexts' hashes, and their counts."""
    rows = []
    for ids in works:
        starts = np.arange(len(ids) - length + 1)
        hashes, firsts, counts = np.unique(
            hash_spans(ids, starts, starts + length), return_index=True, return_counts=True
        )
        rows.append((hashes, hash_spans(ids, firsts, firsts + length - 1), counts))
    hashes, contexts, counts = (np.concatenate(column) for column in zip(*rows, strict=True))
    ngrams, firsts, labels, spread = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    common = spread >= min_works
    return ngrams[common], contexts[firsts[common]], np.bincount(labels, counts)[common]


@kernel
def _hash_table(ngrams: Vector[np.uint32], surprisal: Vector[np.uint8]) -> tuple[Array, Array]:
    """Spread uint32[n] keys and their uint8[n] values over a table in which a value of 0 is a free slot."""
    size = 2
    while size < 2 * len(ngrams):
        size *= 2
    keys, values = np.zeros(size, np.uint32), np.zeros(size, np.uint8)
    for row in range(len(ngrams)):
        slot = ngrams[row] & (size - 1)
        while values[slot]:
            slot = (slot + 1) & (size - 1)
        keys[slot], values[slot] = ngrams[row], surprisal[row]
    return keys, values


@kernel
def _look_up(ids: Vector[np.uint32], keys: Vector[np.uint32], values: Vector[np.uint8]) -> Array:
    """Return uint8[n, CONTEXTS] for uint32[n] ids. An unknown n-gram backs off to a shorter n-gram."""
    surprisal = np.empty((len(ids), CONTEXTS), np.uint8)
    hashes = np.zeros(CONTEXTS, np.uint64)  # of the n-grams that end at the current token
    for position in range(len(ids)):
        for context in range(CONTEXTS - 1, 0, -1):
            hashes[context] = mix(hashes[context - 1], ids[position])
        hashes[0] = mix(np.uint64(0), ids[position])
        steps, known = MOST_BITS * STEPS_PER_BIT, True
        for context in range(CONTEXTS):
            if known and context <= position:
                key = np.int64(hashes[context] >> np.uint64(32))
                slot = key & (len(keys) - 1)
                while values[slot] and keys[slot] != key:
                    slot = (slot + 1) & (len(keys) - 1)
                known = values[slot] > 0
                if known:
                    steps = values[slot]
            surprisal[position, context] = steps
    return surprisal
