"""Training the spaces of a projection on texts, and its map on a glossary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.encoder import TokenizedSentences
from tendrel.errors import BadInputError
from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array, distinct
from tendrel.runtime.kernels import hash_spans
from tendrel.text.word_lists import WordList
from tendrel_embedder.projection import Projection, Segmenter, Space, Standard
from tendrel_embedder.training import skip_gram

FEWEST_PAIRS = 20
EVENING = 0.25
"""Each axis is divided by this power of its variance. On the development pairs, 0 and 0.5 both find less."""


@dataclass(frozen=True)
class GlossaryCosines:
    """The paper's Table 1: the cosines of the glossary's pairs in the shared space."""

    pairs: int
    unknown: int
    """Pairs with a word that has no vector."""
    most_similar: float
    least_similar: float
    median: float
    mean: float
    std: float


def train_space(
    language: Language,
    works: Sequence[Array],
    forms: Mapping[int, str],
    lists: Sequence[TokenizedSentences],
    stems: Mapping[int, int],
    *,
    epochs: int,
    min_count: int,
) -> Space:
    """Train on each work's token ids. A word of the lists that is too rare is split into its tokens."""
    inflected = np.array(sorted(stems), np.uint32)
    segmenter = Segmenter([], inflected, np.array([stems[it] for it in inflected], np.uint32))
    entries = [(segmenter.stemmed(side.ids), side.bounds[:-1], side.bounds[1:]) for side in lists]
    whole = replace(segmenter, lists=[WordList.of(*entry) for entry in entries])
    keys, counts = np.unique(np.concatenate([whole.words(ids)[2] for ids in works]), return_counts=True)
    frequent = [np.isin(hash_spans(*entry), keys[counts >= min_count]) for entry in entries]
    kept = (
        WordList.of(ids, starts[it], ends[it])
        for (ids, starts, ends), it in zip(entries, frequent, strict=True)
    )
    segmenter = replace(segmenter, lists=list(kept))
    key_of: dict[str, int] = {}
    joint = language.rules.letters.JOINER

    def spelt(ids: Array) -> list[str]:
        (starts, ends, keys), ids = segmenter.words(ids), segmenter.stemmed(ids)
        examples, labels = distinct(keys)
        words = [joint.join(map(forms.__getitem__, ids[starts[it] : ends[it]].tolist())) for it in examples]
        key_of.update(zip(words, keys[examples].tolist(), strict=True))
        return list(map(words.__getitem__, labels.tolist()))

    words, vectors, _ = skip_gram(map(spelt, works), language, epochs=epochs, min_count=min_count)
    keys = np.array([key_of[word] for word in words], np.uint64)
    return Space(segmenter, np.sort(keys), np.pad(vectors[np.argsort(keys)], ((0, 1), (0, 0))))


def project(
    spaces: dict[Language, Space], glossary: Sequence[TokenizedSentences]
) -> tuple[Projection, GlossaryCosines]:
    """Find the best rotation between the spaces. Neither repeated pairs nor their order matter.

    A pair counts for less the more words its terms have, since their mean says little of any one.
    """
    terms = [[side.ids[start:end] for start, end in pairwise(side.bounds)] for side in glossary]
    pairs = {(a.tobytes(), b.tobytes()): (a, b) for a, b in zip(*terms, strict=True)}
    languages = LanguagePair(*spaces).in_order()
    words = (
        [spaces[it].words(ids)[2] for it, ids in zip(languages, pairs[key], strict=True)]
        for key in sorted(pairs)
    )
    sizes = [len(spaces[it].keys) for it in languages]
    known = [
        pair
        for pair in words
        if all(len(it) and it.max() < size for it, size in zip(pair, sizes, strict=True))
    ]
    if len(known) < FEWEST_PAIRS:
        raise BadInputError(
            f"Only {len(known)} of the glossary's {len(pairs):,} pairs have words that occur in the texts, "
            f"and a projection needs {FEWEST_PAIRS}. Give a longer glossary, or more text."
        )
    standards, means, weights = {}, [], np.ones(len(known))
    for language, side in zip(languages, zip(*known, strict=True), strict=True):
        rows, lengths = np.concatenate(side), np.array(list(map(len, side)))
        standards[language] = standard = _standard(spaces[language], rows)
        vectors = standard.apply(spaces[language]).vectors.astype(np.float64)
        means.append(np.add.reduceat(vectors[rows], np.cumsum(lengths) - lengths))
        weights /= lengths
    first, second = means
    left, _, right = np.linalg.svd(unit(first).T @ (unit(second) * weights[:, None]))
    matrix = left @ right
    cosines = (unit(first @ matrix) * unit(second)).sum(axis=1)
    figures = (round(float(figure(cosines)), 2) for figure in (np.max, np.min, np.median, np.mean, np.std))
    return Projection(spaces, matrix.astype(np.float32), standards), GlossaryCosines(
        len(known), len(pairs) - len(known), *figures
    )


def _standard(space: Space, used: Array) -> Standard:
    """The rows that the glossary has `used` stand in for the frequencies of the words."""
    vectors, counts = space.vectors[:-1], 1 + np.bincount(used, minlength=len(space.keys))
    centre = np.average(vectors, axis=0, weights=counts)
    variances, axes = np.linalg.eigh(np.cov(vectors.T, aweights=np.sqrt(counts)))
    scaling = axes * (variances.clip(0) + 1e-3 * variances.mean()) ** -EVENING @ axes.T
    return Standard(centre.astype(np.float32), scaling.astype(np.float32))
