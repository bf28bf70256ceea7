"""The search of Felbur et al. 2022: a window slides over each text, and near hits become one result."""

import math
from collections.abc import Sequence

import numpy as np

from tendrel.contracts import TokenSource
from tendrel.contracts.bilingual import (
    UNKNOWN_TOKENS,
    TranslationHits,
    TranslationQuery,
    TranslationSpans,
    Windowing,
    WordPairs,
)
from tendrel.contracts.vectors import unit
from tendrel.errors import BadInputError
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, kernel
from tendrel.runtime.threads import parallel_map
from tendrel_embedder.projection import Projection

WINDOWS = 300
"""Only this many of a text's best windows are clustered, and at most `WINDOW_SHARE` of all its windows.

More would merge into one cluster.
"""
WINDOW_SHARE = 0.04
LEAST_PAIR, LEAST_UNCENTRED_PAIR = 0.3, 0.6
"""Just under the median cosine of the glossary's pairs, which is higher in spaces that are not centred."""


def slide(
    projection: Projection,
    sought: TranslationQuery,
    among: Sequence[int],
    stored: TokenSource,
    windowing: Windowing,
) -> TranslationHits:
    tokens = sought.tokens[sought.start : sought.end]
    for unknown in set(languages := sought.languages).difference(projection.spaces):
        raise BadInputError(f"The projection has no {unknown.english_name} words. Use the encoder.")
    ours, theirs = (projection.shared[language] for language in languages)
    starts, ends, rows = ours.words(tokens.ids)
    query = unit(ours.vectors[rows].sum(axis=0, keepdims=True))[0]
    if not query.any():
        raise BadInputError(UNKNOWN_TOKENS)
    growth = 1 + (windowing.short_stretch if len(rows) < windowing.short_below else windowing.stretch)
    size = max(1, round(len(rows) * growth ** (1 if languages.stretch > 1 else -1)))

    def search(revision: int) -> TranslationSpans:
        there, there_ends, words = theirs.words(stored.tokens(revision).ids)
        width = min(size, len(words))
        cosines = window_cosines(theirs.vectors, words, query, width)
        first, last, head = _clusters(cosines, width, windowing.cluster, sought.top).T
        blank = np.zeros(len(head), np.int32)
        return TranslationSpans(blank + revision, there[first], there_ends[last - 1], cosines[head], blank)

    found = TranslationSpans.concatenate(parallel_map(search, among))
    found = found[np.argsort(-found.score, kind="stable")[: sought.top]]
    pairs = [np.empty((0, 5), np.int64)]
    least = LEAST_PAIR if projection.standards else LEAST_UNCENTRED_PAIR
    for number, (revision, start, end) in enumerate(zip(found.revision, found.start, found.end, strict=True)):
        there, there_ends, words = theirs.words(stored.tokens(int(revision)).ids[start:end])
        cosines = unit(ours.vectors[rows]) @ unit(theirs.vectors[words]).T
        partner = cosines.argmax(axis=1)
        is_mutual = (cosines.argmax(axis=0)[partner] == np.arange(len(rows))) & (cosines.max(axis=1) >= least)
        spans = (
            starts + sought.start,
            ends + sought.start,
            there[partner] + start,
            there_ends[partner] + start,
        )
        pairs.append(np.column_stack([np.full(len(rows), number), *spans])[is_mutual])
    return TranslationHits(found, WordPairs(*np.concatenate(pairs).T), projection.name)


def _clusters(cosines: Array, width: int, distance: int, top: int) -> Array:
    """Return int[n, 3]: each cluster's first word, end and best window. The clusters do not overlap."""
    count = min(WINDOWS, math.ceil(WINDOW_SHARE * len(cosines)))
    windows = np.sort(np.argpartition(-cosines, count - 1)[:count])
    runs = np.split(windows, np.flatnonzero(np.diff(windows) > width + distance) + 1)
    clusters = np.array([(run[0], run[-1] + width, run[cosines[run].argmax()]) for run in runs])
    return clusters[np.argsort(-cosines[clusters[:, 2]], kind="stable")[:top]]


@kernel
def window_cosines(
    vectors: Matrix[np.float32], words: Vector[np.int64], query: Vector[np.float32], width: int
) -> Array:
    """Return float32[n - width + 1]: the cosine of a unit query with the mean of each run of the n words."""
    cosines, total = np.empty(len(words) - width + 1, np.float32), np.zeros(len(query))
    for position in range(len(words)):
        entering, leaving = (
            vectors[words[position]],
            vectors[words[position - width] if position >= width else -1],
        )
        dot, square = 0.0, 1e-9
        for d in range(len(total)):
            total[d] += np.float64(entering[d]) - leaving[d]
            dot += total[d] * query[d]
            square += total[d] * total[d]
        if position >= width - 1:
            cosines[position - width + 1] = dot / np.sqrt(square)
    return cosines
