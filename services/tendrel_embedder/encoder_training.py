"""Training the encoder on sentence pairs and glossaries. The aligner then adds its ranker."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.encoder import (
    FEATURES,
    NONE,
    PAIR,
    WORD,
    Bitext,
    Encoder,
    TokenizedSentences,
    Vocabulary,
    quantised,
    term_keys,
)
from tendrel.language import Language
from tendrel.runtime.arrays import Array, distinct
from tendrel.runtime.progress import Progress
from tendrel.runtime.threads import parallel_map
from tendrel_embedder.contrastive import Examples, train_vectors
from tendrel_embedder.lexicon import KEPT, train_lexicon
from tendrel_embedder.punctuation import train_punctuation

MIN_WORD_COUNT = 2
MIN_RUN_COUNT = 6
# The most runs of two, three and four tokens in each language. More make the model larger and no better.
MOST_RUNS = (60_000, 12_000, 0)
MOST_RUNS_OF_SOUNDS = (12_000, 48_000, 40_000)
SAMPLE_SENTENCES = 512


def train_encoder(
    bitexts: list[Bitext], stems: Mapping[int, int], epochs: int, checkpoint: Path, progress: Progress
) -> Encoder:
    progress("vocabulary", 0, 1)
    vocabulary, is_word = _vocabulary(bitexts, stems)
    examples = [
        Examples(
            [
                vocabulary.rows(it.ids, it.flags, language)
                for language, it in zip(languages, sides, strict=True)
            ],
            [side.bounds for side in sides],
            sentences,
        )
        for languages, sides, sentences in bitexts
    ]
    vectors = quantised(train_vectors(is_word, examples, epochs, checkpoint, progress))
    progress("lexicon", 0, 1)
    terms = [
        term_keys(rows, bounds[it.sentences : -1], bounds[it.sentences + 1 :])
        for it in examples
        for rows, bounds in zip(it.rows, it.bounds, strict=True)
    ]
    encoder = Encoder(
        vocabulary,
        vectors,
        *_lexicon(len(vectors), bitexts, examples),
        *train_punctuation(vocabulary, bitexts),
        commonplaces=np.empty(0),
        terms=np.unique(np.concatenate(terms)),
    )
    commonplaces = {}
    for bitext, (sides, edges, sentences) in sorted(
        zip(bitexts, examples, strict=True), key=lambda it: it[0].sentences
    ):
        sample = np.random.default_rng(0).integers(max(sentences, 1), size=SAMPLE_SENTENCES)
        for language, rows, bounds in zip(bitext.languages, sides, edges, strict=True):
            commonplaces[language] = unit(encoder.sums(rows, bounds[sample], bounds[sample + 1]))
    languages = tuple(it for it in Language if it in commonplaces)
    return replace(
        encoder, languages=languages, commonplaces=np.stack([commonplaces[it] for it in languages])
    )


def _vocabulary(bitexts: Sequence[Bitext], stems: Mapping[int, int]) -> tuple[Vocabulary, Array]:
    """Also return which of its rows are single tokens."""
    inflected = np.array(sorted(stems), np.uint32)
    blank = Vocabulary(
        np.empty(0, np.uint64), inflected, np.array([stems[it] for it in inflected], np.uint32)
    )
    sides = defaultdict(list)
    for bitext in bitexts:
        for language, side in zip(bitext.languages, bitext.sides, strict=True):
            sides[language].append(side)
    frequent = [_frequent(blank, language, own) for language, own in sides.items()]
    keys = np.unique(np.concatenate([it for columns in frequent for it in columns]))
    words = np.concatenate([it for columns in frequent for it in columns[:PAIR]])
    return replace(blank, keys=keys), np.append(np.isin(keys, words), False)


def _frequent(blank: Vocabulary, language: Language, sides: Sequence[TokenizedSentences]) -> list[Array]:
    """For each kind of feature, the hashes that get a vector."""
    features, kept = [blank.features(side.ids, side.flags, language) for side in sides], []
    most = (None,) * PAIR + (MOST_RUNS_OF_SOUNDS if language.has_spaces else MOST_RUNS)
    for column in range(FEATURES):
        hashes = np.concatenate([it[it[:, column] != 0, column] for it in features])
        rows, labels = distinct(hashes)
        counts = np.bincount(labels, minlength=len(rows))
        commonest = np.argsort(-counts, kind="stable")[: most[column]]
        least = MIN_WORD_COUNT if column < PAIR else MIN_RUN_COUNT
        kept.append(hashes[rows[commonest[counts[commonest] >= least]]])
    return kept


def _lexicon(size: int, bitexts: Sequence[Bitext], examples: Sequence[Examples]) -> tuple[Array, Array]:
    """`Encoder.translations` and `Encoder.odds`. A bare syllable of Sanskrit renders nothing."""
    for bitext, (rows, bounds, _) in zip(bitexts, examples, strict=True):
        if not any(language.has_spaces for language in bitext.languages):
            directions = [(rows[it], bounds[it], rows[1 - it][:, WORD], bounds[1 - it]) for it in (0, 1)]
            (words, odds), (words_back, odds_back) = parallel_map(
                lambda it: train_lexicon(size, *it), directions
            )
            return np.maximum(words, words_back), odds + odds_back
    return np.full((size, KEPT), NONE, np.int32), np.zeros((size, KEPT), np.float32)
