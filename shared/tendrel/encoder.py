"""The encoder's weights, which the embedder and the aligner both read.

A span's vector is the sum of the vectors of its tokens and of its short runs of tokens. All languages share
one vector space.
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
from tendrel.language import FIRST_PAIR, Language, LanguagePair, untrained
from tendrel.runtime.arrays import Array, frozen
from tendrel.runtime.checksums import replacing
from tendrel.runtime.kernels import Matrix, Vector, first_not_below, hash_spans, kernel, mix, prefetch
from tendrel.text.tokens import CONTINUES_COMPOUND, ENDS_CLAUSE, SENSE_SHIFT

# A token's features: its stem, its form if that says more, and the runs of two to four tokens that it ends.
WORD, FORM, PAIR, TRIPLE, QUADRUPLE = range(FEATURES := 5)
NONE = -1
ODDS_STEPS = 8
"""Odds are stored as int8, with this many steps for each factor of e."""
PAUSE_ODDS = -4.0
"""The log odds that a clause ends between two tokens of which nothing is known."""
_DIRECTORY_BITS = 18
_SCALE_BYTES = 4
_AHEAD, _CACHE_LINE = 4, 64
"""The vectors of a token are fetched from memory so many tokens ahead, so many bytes at a time."""


class TokenizedSentences(NamedTuple):
    """One language's side of a bitext."""

    ids: Array
    flags: Array
    bounds: Array
    """Sentence i has the tokens from `bounds[i]` up to `bounds[i + 1]`."""


class Bitext(NamedTuple):
    """The training pairs of two languages."""

    languages: LanguagePair
    sides: tuple[TokenizedSentences, TokenizedSentences]
    sentences: int
    """So many of the pairs are sentences, in the order of their works. The rest are a glossary's."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    keys: Array
    """uint64, sorted: the hash of each feature. A feature's row is its place here."""
    inflected: Array
    """uint32, sorted: the tokens that have a particle attached."""
    stems: Array

    def features(self, ids: Array, flags: Array, language: Language = FIRST_PAIR.first) -> Array:
        """uint64[n, FEATURES]: each token's hashes, with 0 for a feature that it does not have."""
        if language.has_spaces:
            return _sound_features(ids, flags)
        return _word_features(ids, flags, self.inflected, self.stems)

    def rows(self, ids: Array, flags: Array, language: Language = FIRST_PAIR.first) -> Array:
        """int32[n, FEATURES], with `NONE` for a feature that is unknown."""
        return _look_up(self.features(ids, flags, language), self.keys, self._directory)

    @cached_property
    def _directory(self) -> Array:
        tops = (self.keys >> np.uint64(64 - _DIRECTORY_BITS)).astype(np.int64)
        return np.append(0, np.cumsum(np.bincount(tops, minlength=1 << _DIRECTORY_BITS))).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Each array that is indexed by row has one extra row at the end, which the index `NONE` reads."""

    vocabulary: Vocabulary
    vectors: Array
    """int8[rows, dimensions + 4], as `quantised` makes them."""
    translations: Array
    """int32[rows, k]: the words of the other language that each feature is most often rendered by.

    Only one pair of languages has this lexicon, and in both a token is a word or a part of one.
    """
    odds: Array
    """float32[rows, k]: how much likelier each of the `translations` is with the feature than in general."""
    pauses: Array
    """float32[rows, 3]: what a feature adds to the log odds that a clause ends after its token, just before
    it, and one token earlier."""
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
    """The aligner's weights for judging spans. Each name begins with a `direction_name`."""
    name: str = ""
    """The name ends with a digest of the file."""
    file: bytes = field(default=b"", repr=False)

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1]) - _SCALE_BYTES

    def sums(self, rows: Array, starts: Array, ends: Array, *, alone: bool = False) -> Array:
        """float32[n, dimensions]: the vectors of spans of the tokens whose `rows` are given.

        A span that is taken `alone` lacks the runs that begin before it.
        """
        spans = starts.astype(np.int64), ends.astype(np.int64)
        return _sum_spans(self.vectors, self.vectors.view(np.float32), rows, *spans, alone)

    def pause_odds(self, rows: Array) -> Array:
        """float32[n]: for each token, the log odds that an editor would end a clause after it."""
        return _pause_odds(rows, self.pauses)

    def commonplaces_of(self, language: Language) -> Array:
        return np.asarray(self.commonplaces[self.languages.index(language)])

    def check_languages(self, pair: LanguagePair) -> None:
        if f"{direction_name(pair)}.mean" not in self.ranker:
            raise untrained(self.name, pair)

    def are_terms(self, keys: Array) -> Array:
        return np.asarray(np.searchsorted(self.terms, keys) < np.searchsorted(self.terms, keys, "right"))

    def save(self, path: Path) -> None:
        is_translated = (self.translations != NONE).any(axis=1)
        words, translations = np.unique(self.translations[is_translated], return_inverse=True)
        tensors = {
            **{name: getattr(self.vocabulary, name) for name in ("keys", "inflected", "stems")},
            "vectors": self.vectors[:, :-_SCALE_BYTES],
            "scales": self.vectors.view(np.float32)[:, -1:],
            "terms": self.terms,
            "is_translated": is_translated,
            "words": words,
            "translations": translations.astype(np.min_scalar_type(len(words))),
            "odds": _in_steps(np.log(self.odds[is_translated] + 1e-9)),
            "pauses": _in_steps(self.pauses),
            **{name: getattr(self, name).astype(np.float16) for name in ("endings", "commonplaces")},
            "languages": np.array([language.number for language in self.languages], np.uint8),
            **{f"ranker.{name}": weights for name, weights in self.ranker.items()},
        }
        with replacing(path) as scratch:
            scratch.write_bytes(save({name: np.ascontiguousarray(it) for name, it in tensors.items()}))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            tensors = load(content := path.read_bytes())
            tensors = tensors if "is_translated" in tensors else _from_first_release(tensors)
            steps, is_translated = np.float32(ODDS_STEPS), tensors["is_translated"]
            translations = np.full((len(is_translated), tensors["odds"].shape[1]), NONE, np.int32)
            odds = np.zeros(translations.shape, np.float32)
            translations[is_translated] = tensors["words"][tensors["translations"]]
            odds[is_translated] = np.exp(tensors["odds"] / steps)
            return cls(
                Vocabulary(tensors["keys"], tensors["inflected"], tensors["stems"]),
                np.hstack([tensors["vectors"], tensors["scales"].view(np.int8)]),
                translations,
                odds,
                pauses=tensors["pauses"] / steps,
                endings=tensors["endings"].astype(np.float32),
                commonplaces=tensors["commonplaces"].astype(np.float32),
                terms=tensors["terms"],
                languages=tuple(list(Language)[it] for it in tensors["languages"]),
                ranker={name[7:]: it for name, it in tensors.items() if name.startswith("ranker.")},
                name=f"encoder-{hashlib.sha256(content).hexdigest()[:8]}",
                file=content,
            )
        except (OSError, SafetensorError, LookupError) as error:
            raise BadInputError(
                f"{path} is not a bilingual encoder ({error}). Make one with `tendrel train encoder`."
            ) from error


load_encoder = lru_cache(4)(Encoder.load)


def _from_first_release(tensors: dict[str, Array]) -> dict[str, Array]:
    """Release 0.1.0's encoders have two languages, and know only how often a clause ends with each word."""
    shares = tensors["pauses"].astype(np.float32).clip(1e-6, 0.999)
    pauses = np.zeros((len(shares), 3), np.int8)
    pauses[:, 0] = _in_steps(np.maximum(np.log(shares / (1 - shares)) - PAUSE_ODDS, 0))
    rankers = {
        name.replace(pair.first, direction_name(pair), 1): weights
        for pair in (FIRST_PAIR, FIRST_PAIR.swapped())
        for name, weights in tensors.items()
        if name.startswith(f"ranker.{pair.first}.")
    }
    return {
        **{name: it for name, it in tensors.items() if not name.startswith("ranker.")},
        **rankers,
        "pauses": pauses,
        "is_translated": np.ones(len(pauses), bool),
        "languages": np.array([language.number for language in FIRST_PAIR]),
    }


def _in_steps(log_odds: Array) -> Array:
    return np.asarray(np.rint(ODDS_STEPS * log_odds).clip(-128, 127), np.int8)


def direction_name(pair: LanguagePair) -> str:
    return f"{pair.first}-{pair.second}"


def quantised(vectors: Array) -> Array:
    """Each row as int8 values, and after them the bytes of the float32 by which they are multiplied."""
    scales = (np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12) / 127).astype(np.float32)
    return np.hstack([np.rint(vectors / scales).astype(np.int8), scales.view(np.int8)])


def with_words(flags: Array, starts: Array, ends: Array, language: Language) -> Array:
    """The flags of some tokens. If the language has spaces, its written words are marked as compounds."""
    if not (language.has_spaces and len(flags)):
        return flags.copy()
    return np.asarray(flags | np.append(False, starts[1:] == ends[:-1]) * np.uint8(CONTINUES_COMPOUND))


def term_keys(rows: Array, starts: Array, ends: Array) -> Array:
    """Return a uint32 key for each span. Spans that have the same stems have the same key."""
    words = frozen(rows[:, WORD], np.int32).view(np.uint32)
    hashes = hash_spans(words, starts.astype(np.int64), ends.astype(np.int64))
    return np.asarray(hashes >> np.uint64(32), np.uint32)


@kernel
def _sum_spans(
    vectors: Matrix[np.int8],
    scales: Matrix[np.float32],
    rows: Matrix[np.int32],
    starts: Vector[np.int64],
    ends: Vector[np.int64],
    alone: bool,
) -> Array:
    """Return float32[n, dimensions]: for each span of int32[tokens, FEATURES] rows, their vectors' sum.

    `scales` is a view of `vectors`, of which only the last column is read.
    """
    sums = np.zeros((len(starts), vectors.shape[1] - _SCALE_BYTES), np.float32)
    for span in range(len(starts)):
        total = sums[span]
        for token in range(starts[span], ends[span]):
            for row in rows[min(token + _AHEAD, len(rows) - 1)]:
                for line in range(0, vectors.shape[1], _CACHE_LINE):
                    prefetch(vectors.ctypes.data + row * vectors.shape[1] + line)
            for feature in range(min(FEATURES, token - starts[span] + PAIR) if alone else FEATURES):
                row = rows[token, feature]
                if row != NONE:
                    vector, scale = vectors[row], scales[row, -1]
                    for d in range(len(total)):
                        total[d] += np.float32(vector[d]) * scale
    return sums


@kernel
def _pause_odds(rows: Matrix[np.int32], pauses: Matrix[np.float32]) -> Array:
    """Return float32[tokens] for int32[tokens, FEATURES] rows."""
    odds = np.full(len(rows), PAUSE_ODDS, np.float32)
    for token in range(len(rows)):
        for ahead in range(min(pauses.shape[1], len(rows) - token)):
            for feature in range(PAIR + 1):
                odds[token] += pauses[rows[token + ahead, feature], ahead]
    return odds


@kernel
def _word_features(
    ids: Vector[np.uint32], flags: Vector[np.uint8], inflected: Vector[np.uint32], stems: Vector[np.uint32]
) -> Array:
    """Return uint64[n, FEATURES] for n characters or syllables. No run reaches over the end of a clause."""
    hashes = np.zeros((len(ids), FEATURES), np.uint64)
    for token in range(len(ids)):
        stem, place = ids[token], first_not_below(inflected, ids[token])
        if place < len(inflected) and inflected[place] == stem:
            hashes[token, FORM], stem = mix(np.uint64(0), stem), stems[place]
        hashes[token, WORD] = mix(np.uint64(0), stem)
        if token and ids[token - 1] and not flags[token - 1] & ENDS_CLAUSE:
            hashes[token, PAIR] = mix(hashes[token - 1, WORD], stem)
            if hashes[token - 1, PAIR]:
                hashes[token, TRIPLE] = mix(hashes[token - 1, PAIR], stem)
    return hashes


@kernel
def _sound_features(ids: Vector[np.uint32], flags: Vector[np.uint8]) -> Array:
    """The same for the skeletons of syllables, whose forms have their senses too.

    The last syllable of a run, and the first of four, count without their senses, which an ending or sandhi
    may change.
    """
    hashes = np.zeros((len(ids), FEATURES), np.uint64)
    for token in range(len(ids)):
        if not ids[token]:
            continue
        hashes[token, WORD] = mix(np.uint64(0), ids[token])
        hashes[token, FORM] = mix(hashes[token, WORD], np.uint32(1 + (flags[token] >> SENSE_SHIFT)))
        if token and ids[token - 1] and not flags[token - 1] & ENDS_CLAUSE:
            hashes[token, PAIR] = mix(hashes[token - 1, FORM], ids[token])
            if hashes[token - 1, PAIR]:
                hashes[token, TRIPLE] = mix(hashes[token - 1, PAIR], np.uint32(hashes[token, PAIR]))
            if hashes[token - 1, TRIPLE]:
                hashes[token, QUADRUPLE] = mix(hashes[token, TRIPLE], ids[token - 3])
    return hashes


@kernel
def _look_up(hashes: Matrix[np.uint64], keys: Vector[np.uint64], directory: Vector[np.int32]) -> Array:
    """Return each hash's place among the sorted keys, or `NONE`.

    `directory` has the first key for each value of the top bits.
    """
    rows = np.full(hashes.shape, NONE, np.int32)
    for token in range(len(hashes)):
        for feature in range(hashes.shape[1]):
            if hashes[token, feature]:
                top = np.int64(hashes[token, feature] >> np.uint64(64 - _DIRECTORY_BITS))
                for row in range(directory[top], directory[top + 1]):
                    if keys[row] == hashes[token, feature]:
                        rows[token, feature] = row
    return rows
