"""The bilingual encoder's weights, which the embedder and the aligner both read.

A span's vector is the sum of the vectors of its tokens and of its pairs of tokens. Both languages share one
vector space.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from tendrel.errors import BadInputError
from tendrel.language import FIRST_PAIR, Language, LanguagePair
from tendrel.runtime.arrays import Array, frozen
from tendrel.runtime.checksums import replacing
from tendrel.runtime.kernels import Matrix, Vector, first_not_below, hash_spans, kernel, mix
from tendrel.text.tokens import ENDS_CLAUSE

# A token's features: its stem, its form if that has a particle attached, and the pair with the previous stem.
WORD, FORM, PAIR = range(3)
NONE = -1
ODDS_STEPS = 8
"""The lexicon's odds are stored as int8, with this many steps for each factor of e."""
_DIRECTORY_BITS = 16


class TokenizedSentences(NamedTuple):
    """One language's side of a bitext."""

    ids: Array
    flags: Array
    bounds: Array
    """Sentence i has the tokens from `bounds[i]` up to `bounds[i + 1]`."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    keys: Array
    """uint64, sorted: the hash of each feature. A feature's row is its place here."""
    inflected: Array
    """uint32, sorted: the tokens that have a particle attached."""
    stems: Array

    def features(self, ids: Array, flags: Array) -> Array:
        """uint64[n, 3]: each token's hashes, with 0 for a feature that it does not have."""
        return _features(ids, flags, self.inflected, self.stems)

    def rows(self, ids: Array, flags: Array) -> Array:
        """int32[n, 3], with `NONE` for a feature that is unknown."""
        return _look_up(self.features(ids, flags), self.keys, self._directory)

    @cached_property
    def _directory(self) -> Array:
        firsts = np.arange(1 << _DIRECTORY_BITS, dtype=np.uint64) << np.uint64(64 - _DIRECTORY_BITS)
        return np.append(np.searchsorted(self.keys, firsts), len(self.keys))


@dataclass(frozen=True, eq=False)
class Encoder:
    """Each array that is indexed by row has one extra row at the end, which the index `NONE` reads."""

    vocabulary: Vocabulary
    vectors: Array
    """float32[rows, dimensions]"""
    translations: Array
    """int32[rows, k]: the words of the other language that each feature is most often rendered by."""
    odds: Array
    """float32[rows, k]: how much likelier each of the `translations` is with the feature than in general."""
    pauses: Array
    """float32[rows]: how often a clause ends with the word."""
    endings: Array
    """float32[rows]: the log odds that a clause which ends with the word ends a sentence."""
    commonplaces: Array
    """float32[languages, n, dimensions]: the vectors of random sentences.

    A span that is near to many of them is a hub, and its cosines mean less.
    """
    terms: Array
    """uint32, sorted: the `term_keys` of the glossaries' entries."""
    languages: tuple[Language, ...] = FIRST_PAIR
    """The languages that the encoder was trained on, in the order of `commonplaces`."""
    ranker: dict[str, Array] = field(default_factory=dict)
    """The aligner's weights for judging spans."""
    name: str = ""
    """The name ends with a digest of the file."""
    file: bytes = field(default=b"", repr=False)

    def sums(self, rows: Array, starts: Array, ends: Array) -> Array:
        """float32[n, dimensions]: the vectors of spans of the tokens whose `rows` are given."""
        return sum_spans(self.vectors, rows, starts.astype(np.int64), ends.astype(np.int64))

    def commonplaces_of(self, language: Language) -> Array:
        return np.asarray(self.commonplaces[self.languages.index(language)])

    def check_languages(self, pair: LanguagePair) -> None:
        for unknown in set(pair).difference(self.languages):
            raise BadInputError(
                f"The encoder {self.name} has not been trained on {unknown.english_name}. Move to one "
                "that has, with `tendrel reprocess semantic`."
            )

    def are_terms(self, keys: Array) -> Array:
        return np.asarray(np.searchsorted(self.terms, keys) < np.searchsorted(self.terms, keys, "right"))

    def save(self, path: Path) -> None:
        scales = np.maximum(np.abs(self.vectors).max(axis=1, keepdims=True), 1e-12) / 127
        words, translations = np.unique(self.translations, return_inverse=True)
        tensors = {
            **{name: getattr(self.vocabulary, name) for name in ("keys", "inflected", "stems")},
            "vectors": np.rint(self.vectors / scales).astype(np.int8),
            "scales": scales.astype(np.float32),
            "words": words,
            "translations": translations.astype(np.min_scalar_type(len(words))),
            "odds": np.rint(ODDS_STEPS * np.log(self.odds + 1e-9)).clip(-128, 127).astype(np.int8),
            **{name: getattr(self, name).astype(np.float16) for name in ("pauses", "endings")},
            "commonplaces": self.commonplaces.astype(np.float16),
            "terms": self.terms,
            "languages": np.array([language.number for language in self.languages], np.uint8),
            **{f"ranker.{name}": weights for name, weights in self.ranker.items()},
        }
        with replacing(path) as scratch:
            scratch.write_bytes(save({name: np.ascontiguousarray(it) for name, it in tensors.items()}))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            tensors = load(content := path.read_bytes())
            return cls(
                Vocabulary(tensors["keys"], tensors["inflected"], tensors["stems"]),
                tensors["vectors"] * tensors["scales"],
                tensors["words"][tensors["translations"]],
                np.exp(tensors["odds"] / np.float32(ODDS_STEPS)),
                pauses=tensors["pauses"].astype(np.float32),
                endings=tensors["endings"].astype(np.float32),
                commonplaces=tensors["commonplaces"].astype(np.float32),
                terms=tensors["terms"],
                languages=tuple(list(Language)[it] for it in tensors.get("languages", ())) or FIRST_PAIR,
                ranker={name[7:]: it for name, it in tensors.items() if name.startswith("ranker.")},
                name=f"encoder-{hashlib.sha256(content).hexdigest()[:8]}",
                file=content,
            )
        except (OSError, SafetensorError, LookupError) as error:
            raise BadInputError(
                f"{path} is not a bilingual encoder ({error}). Make one with `tendrel train encoder`."
            ) from error


load_encoder = lru_cache(4)(Encoder.load)


def term_keys(rows: Array, starts: Array, ends: Array) -> Array:
    """Return a uint32 key for each span. Spans that have the same stems have the same key."""
    words = frozen(rows[:, WORD], np.int32).view(np.uint32)
    hashes = hash_spans(words, starts.astype(np.int64), ends.astype(np.int64))
    return np.asarray(hashes >> np.uint64(32), np.uint32)


@kernel
def sum_spans(
    vectors: Matrix[np.float32], rows: Matrix[np.int32], starts: Vector[np.int64], ends: Vector[np.int64]
) -> Array:
    """Return float32[n, dimensions]: for each span of int32[tokens, 3] rows, the sum of their vectors."""
    sums = np.zeros((len(starts), vectors.shape[1]), np.float32)
    for span in range(len(starts)):
        total = sums[span]
        for token in range(starts[span], ends[span]):
            for feature in range(rows.shape[1]):
                if rows[token, feature] != NONE:
                    vector = vectors[rows[token, feature]]
                    for d in range(len(total)):
                        total[d] += vector[d]
    return sums


@kernel
def _features(
    ids: Vector[np.uint32], flags: Vector[np.uint8], inflected: Vector[np.uint32], stems: Vector[np.uint32]
) -> Array:
    """Return uint64[n, 3] for uint32[n] ids. No pair reaches over the end of a clause."""
    hashes = np.zeros((len(ids), 3), np.uint64)
    for token in range(len(ids)):
        stem, place = ids[token], first_not_below(inflected, ids[token])
        if place < len(inflected) and inflected[place] == stem:
            hashes[token, FORM], stem = mix(np.uint64(0), stem), stems[place]
        hashes[token, WORD] = mix(np.uint64(0), stem)
        if token and not flags[token - 1] & ENDS_CLAUSE:
            hashes[token, PAIR] = mix(hashes[token - 1, WORD], stem)
    return hashes


@kernel
def _look_up(hashes: Matrix[np.uint64], keys: Vector[np.uint64], directory: Vector[np.int64]) -> Array:
    """Return each hash's place among the sorted keys, or `NONE`.

    `directory` has the first key for each value of the top bits.
    """
    rows = np.full(hashes.shape, NONE, np.int32)
    for token in range(len(hashes)):
        for feature in range(hashes.shape[1]):
            top = np.int64(hashes[token, feature] >> np.uint64(64 - _DIRECTORY_BITS))
            for row in range(directory[top], directory[top + 1]):
                if keys[row] == hashes[token, feature]:
                    rows[token, feature] = row
    return rows
