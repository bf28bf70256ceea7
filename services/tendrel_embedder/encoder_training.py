"""Training the bilingual encoder on sentence pairs and glossaries. The aligner then adds its ranker."""

from collections.abc import Mapping, Sequence

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.encoder import NONE, PAIR, WORD, Encoder, TokenizedSentences, Vocabulary, sum_spans, term_keys
from tendrel.language import LanguagePair
from tendrel.runtime.arrays import Array
from tendrel.runtime.progress import Progress
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import ENDS_CLAUSE
from tendrel_embedder.contrastive import train_vectors
from tendrel_embedder.lexicon import train_lexicon

MIN_WORD_COUNT = 2
MIN_PAIR_COUNT = 6
MOST_PAIRS = 70_000
"""The most pairs of tokens in each language. More pairs make the model larger and no more accurate."""
SAMPLE_SENTENCES = 512


def train_encoder(
    languages: LanguagePair,
    sides: Sequence[TokenizedSentences],
    stems: Mapping[int, int],
    sentences: int,
    epochs: int,
    progress: Progress,
) -> Encoder:
    """The first `sentences` pairs are in the order of their works, and the rest are a glossary's."""
    inflected = np.array(sorted(stems), np.uint32)
    blank = Vocabulary(
        np.empty(0, np.uint64), inflected, np.array([stems[it] for it in inflected], np.uint32)
    )
    keys = np.unique(np.concatenate([_frequent(blank.features(side.ids, side.flags)) for side in sides]))
    vocabulary, size = Vocabulary(keys, blank.inflected, blank.stems), len(keys) + 1
    rows, bounds = [vocabulary.rows(side.ids, side.flags) for side in sides], [side.bounds for side in sides]

    pairs = np.arange(sentences), np.arange(sentences, len(bounds[0]) - 1)
    vectors = train_vectors(size, rows, bounds, pairs, epochs, progress)
    vectors[NONE] = 0

    progress("lexicon", 0, 1)
    (words, odds), (words_back, odds_back) = parallel_map(
        lambda it: train_lexicon(size, rows[it], bounds[it], rows[1 - it], bounds[1 - it]), (0, 1)
    )
    sample = np.random.default_rng(0).integers(sentences, size=SAMPLE_SENTENCES)
    return Encoder(
        vocabulary,
        vectors,
        np.maximum(words, words_back),
        odds + odds_back,
        *_punctuation(size, sides, rows, sentences),
        commonplaces=np.stack(
            [
                unit(sum_spans(vectors, it, at[sample], at[sample + 1]))
                for it, at in zip(rows, bounds, strict=True)
            ]
        ),
        languages=languages,
        terms=np.union1d(
            *(
                term_keys(it, at[sentences:-1], at[sentences + 1 :])
                for it, at in zip(rows, bounds, strict=True)
            )
        ),
    )


def _frequent(features: Array) -> Array:
    words, counts = np.unique(features[:, :PAIR], return_counts=True)
    pairs, pair_counts = np.unique(features[:, PAIR], return_counts=True)
    commonest = np.argsort(-pair_counts, kind="stable")[:MOST_PAIRS]
    keys = np.append(
        words[counts >= MIN_WORD_COUNT], pairs[commonest[pair_counts[commonest] >= MIN_PAIR_COUNT]]
    )
    return np.asarray(keys[keys != 0])


def _punctuation(
    size: int, sides: Sequence[TokenizedSentences], rows: Sequence[Array], sentences: int
) -> tuple[Array, Array]:
    """`Encoder.pauses` and `Encoder.endings`."""
    anywhere, clause, sentence = np.zeros((3, size), np.float32)
    for side, features in zip(sides, rows, strict=True):
        end = side.bounds[sentences]
        words = features[:end, WORD] % size
        anywhere += np.bincount(words, minlength=size)
        clause += np.bincount(words[side.flags[:end] & ENDS_CLAUSE > 0], minlength=size)
        sentence += np.bincount(words[side.bounds[1 : sentences + 1] - 1], minlength=size)
    return clause / (anywhere + 10), np.log((sentence + 2) / (clause - sentence + 2))
