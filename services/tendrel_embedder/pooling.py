"""Pooling token vectors into one vector for each span."""

import numpy as np

from tendrel.contracts.vectors import Pooling, unit
from tendrel.encoder import Encoder
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, kernel
from tendrel.text.tokens import CONTINUES_COMPOUND, STOP_WORD, Tokens
from tendrel_embedder.model import TokenVectors

STOP_WEIGHT = 0.1  # as in the code of Nehrdich 2020
_BATCH = 1 << 16


def pool(model: TokenVectors, tokens: Tokens, starts: Array, ends: Array, pooling: Pooling) -> Array:
    """float16[n, dimensions], of length 1, or zero for a span with no known token."""
    lexicon = model.whitened if pooling is Pooling.WHITENED else model.trained
    rows = lexicon.rows(tokens.ids)
    weights = np.where(tokens.flags & STOP_WORD, np.float32(STOP_WEIGHT), np.float32(1))
    if pooling is Pooling.WHITENED:
        weights = np.sqrt(weights) * model.weights[rows]
    modes = pooling is Pooling.MAX, pooling is Pooling.HIERARCHICAL
    pooled = np.empty((len(starts), lexicon.vectors.shape[1]), np.float16)
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        spans = starts[batch].astype(np.int64), ends[batch].astype(np.int64)
        pooled[batch] = unit(_pool(lexicon.vectors, rows, weights, tokens.flags, *spans, *modes))
    return pooled


def encode(encoder: Encoder, language: Language, tokens: Tokens, starts: Array, ends: Array) -> Array:
    """Like `pool`, but with the vectors of the encoder."""
    rows = encoder.vocabulary.rows(tokens.ids, tokens.flags, language)
    encoded = np.empty((len(starts), encoder.dimensions), np.float16)
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        encoded[batch] = unit(encoder.sums(rows, starts[batch], ends[batch]))
    return encoded


@kernel
def _pool(
    vectors: Matrix[np.float32],
    rows: Vector[np.int32],
    weights: Vector[np.float32],
    flags: Vector[np.uint8],
    starts: Vector[np.int64],
    ends: Vector[np.int64],
    maximum: bool,
    hierarchical: bool,
) -> Array:
    """Return float32[n, dimensions], up to scale. Token t has the vector `vectors[rows[t]] * weights[t]`.

    A compound is one word, with the mean vector of its tokens. Hierarchical pooling is the mean of the
    means of the span's first 1, 2, 3... words, so it favours the beginning and tells orders apart.
    """
    size = vectors.shape[1]
    pooled = np.zeros((len(starts), size), np.float32)
    word, total = np.empty(size, np.float32), np.empty(size, np.float32)
    for span in range(len(starts)):
        position, words = starts[span], 0
        total[:] = 0
        while position < ends[span]:
            end = position + 1
            while end < ends[span] and flags[end] & CONTINUES_COMPOUND:
                end += 1
            word[:] = 0
            for token in range(position, end):
                weight = np.float32(weights[token] / (end - position))
                for d in range(size):
                    word[d] += vectors[rows[token], d] * weight
            position, words = end, words + 1
            share = np.float32(1 / words)
            for d in range(size):
                total[d] += word[d]
                if maximum:
                    pooled[span, d] = word[d] if words == 1 else max(pooled[span, d], word[d])
                elif hierarchical:
                    pooled[span, d] += total[d] * share
                else:
                    pooled[span, d] = total[d]
    return pooled
