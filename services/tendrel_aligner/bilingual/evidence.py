"""The features that show whether a span translates a passage: vectors, words, length and punctuation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tendrel.contracts.bilingual import CONTEXT_TOKENS
from tendrel.contracts.vectors import unit
from tendrel.encoder import NONE, PAIR, WORD, Encoder
from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, Vector, Writable, kernel, subroutine
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.coverage import Weighted, coverage, token_vectors
from tendrel_aligner.bilingual.joined_text import JoinedText

HUB_SHARPNESS = 10
UNEXPLAINED = 0.2
TENSION = 4.0
WORD_FIGURES = 5


@dataclass(frozen=True, eq=False)
class Passage:
    """The passage to translate is the tokens from `start` to `end`. The other tokens are its context."""

    encoder: Encoder
    languages: LanguagePair
    """The language of the passage, and the language of its translation."""
    around: Array
    """The encoder's rows for all the tokens, context included."""
    flags: Array
    start: int
    end: int

    @property
    def language(self) -> Language:
        return self.languages.first

    @property
    def rows(self) -> Array:
        return self.around[self.start : self.end]

    @property
    def has_context(self) -> bool:
        return len(self.around) > len(self.rows)

    def alone(self) -> "Passage":
        return replace(
            self, around=self.rows, flags=self.flags[self.start : self.end], start=0, end=len(self.rows)
        )

    @cached_property
    def clauses(self) -> int:
        return 1 + int(np.count_nonzero(self.flags[self.start : self.end - 1] & ENDS_CLAUSE))

    @cached_property
    def token_vectors(self) -> list[Weighted]:
        return token_vectors(self.encoder, self.language, self.rows, np.arange(len(self.rows)))

    @property
    def expected(self) -> float:
        return len(self.rows) * self.languages.stretch

    @cached_property
    def sums(self) -> Array:
        """The summed vectors of the passage, of the context before it, and of the context after it."""
        starts = np.array([self.start, max(0, self.start - CONTEXT_TOKENS), self.end])
        ends = np.array([self.end, self.start, min(len(self.around), self.end + CONTEXT_TOKENS)])
        return self.encoder.sums(self.around, starts, ends)

    @cached_property
    def vector(self) -> Array:
        return np.asarray(unit(self.sums)[0])

    @cached_property
    def halves(self) -> Array:
        edges = np.array([0, len(self.rows) // 2, len(self.rows)])
        return unit(self.encoder.sums(self.rows, edges[:-1], edges[1:]))

    @cached_property
    def traits(self) -> Array:
        """The features of the passage itself: its length, its vector's norm, and its hubness."""
        weight = np.linalg.norm(self.sums[0]) / np.sqrt(len(self.rows))
        hubness = _hubness(self.vector[None], self.encoder.commonplaces_of(self.languages.second))[0]
        return np.array([np.log(len(self.rows)), np.log(weight + 1e-3), hubness], np.float32)


def evidence(passage: Passage, searched: JoinedText, starts: Array, ends: Array) -> Array:
    """Return float32[spans, features]. The stored ranker depends on the order of the features."""
    encoder, rows = passage.encoder, searched.rows
    middles = (starts + ends) // 2
    halves = encoder.sums(rows, starts, middles), encoder.sums(rows, middles, ends)
    sums = halves[0] + halves[1]
    ratio = np.log((ends - starts) / passage.expected)
    figures = [
        unit(sums) @ passage.vector,
        *(unit(half) @ passage.halves.T for half in halves),
        _edge_evidence(passage, searched, starts, ends, sums),
        word_evidence(passage, rows, starts, ends),
        ratio,
        ratio**2,
        _hubness(unit(sums), encoder.commonplaces_of(passage.language)),
        np.log((np.linalg.norm(sums, axis=1) + 1e-3) / (np.linalg.norm(passage.sums[0]) + 1e-3)),
        *(encoder.endings[rows[edge - 1, WORD]] for edge in (starts, ends)),
        *(
            searched.flags[at - 1] & flag > 0
            for at in (starts, ends)
            for flag in (ENDS_CLAUSE, ENDS_SENTENCE)
        ),
        np.full(len(starts), encoder.endings[passage.rows[-1, WORD]]),
        np.tile(passage.traits, (len(starts), 1)),
        *_clause_evidence(passage, searched, starts, ends),
    ]
    return np.column_stack(figures).astype(np.float32)


def word_evidence(passage: Passage, rows: Array, starts: Array, ends: Array) -> Array:
    """float32[spans, 2 * WORD_FIGURES]: how well each span explains the passage's words, and the reverse."""
    if any(language.has_spaces for language in passage.languages):
        return np.zeros((len(starts), 2 * WORD_FIGURES), np.float32)
    lexicon = passage.encoder.translations, passage.encoder.odds
    slots = np.zeros(len(passage.encoder.odds), np.int32)  # which the system fills only where it is touched
    return _word_evidence(passage.rows, rows, starts, ends, *lexicon, slots)


def context_evidence(passage: Passage, searched: JoinedText, starts: Array, ends: Array) -> Array:
    """float32[spans, 2]: how similar each span's context is to the passage's, before and after."""
    reach, (low, high) = int(CONTEXT_TOKENS * passage.languages.stretch), searched.limits(starts)
    sides = (np.maximum(starts - reach, low), starts), (ends, np.minimum(ends + reach, high))
    return np.column_stack(
        [
            unit(passage.encoder.sums(searched.rows, *side)) @ own
            for side, own in zip(sides, unit(passage.sums[1:]), strict=True)
        ]
    )


def _clause_evidence(passage: Passage, searched: JoinedText, starts: Array, ends: Array) -> list[Array]:
    """How the two sides cover each other, and how their numbers of clauses compare."""
    marks = np.append(searched.clause_ends, len(searched.rows))
    first, last = np.searchsorted(marks, starts, "right"), np.searchsorted(marks, ends)
    edges = np.stack([starts, marks[first].clip(starts, ends), marks[last - 1].clip(starts, ends), ends])
    limits = np.stack(
        [np.minimum(searched.limits(starts)[0], starts), np.maximum(searched.limits(starts)[1], ends)]
    )
    surplus = np.log((1 + last - first) / passage.clauses) * (passage.clauses > 1)
    return [
        coverage(passage.encoder, passage.token_vectors, searched.language, searched.rows, edges, limits),
        surplus,
        abs(surplus),
        np.full(len(starts), np.log(passage.clauses)),
    ]


def _edge_evidence(passage: Passage, searched: JoinedText, starts: Array, ends: Array, sums: Array) -> Array:
    """Return float32[spans, 6], with three features for each end of a span.

    They are what the next clause outside would add to the cosine, and the cosine and the size of the last
    clause inside.
    """
    cuts, (low, high), figures = searched.cuts, searched.limits(starts), []
    for edges, outwards in ((starts, -1), (ends, 1)):
        place = np.searchsorted(cuts, edges)
        outer = cuts.take(place + outwards, mode="clip").clip(low, high)
        inner = cuts.take(place - outwards, mode="clip").clip(starts, ends)
        beyond, own = (passage.encoder.sums(searched.rows, *np.sort([edges, it], 0)) for it in (outer, inner))
        figures += [
            (unit(sums + beyond) - unit(sums)) @ passage.vector,
            unit(own) @ passage.vector,
            np.log1p(abs(inner - edges)),
        ]
    return np.column_stack(figures)


def _hubness(vectors: Array, commonplaces: Array) -> Array:
    return np.asarray(np.log(np.exp(HUB_SHARPNESS * vectors @ commonplaces.T).mean(axis=1)) / HUB_SHARPNESS)


@kernel
def _word_evidence(
    passage: Matrix[np.int32],
    rows: Matrix[np.int32],
    starts: Vector[np.int64],
    ends: Vector[np.int64],
    translations: Matrix[np.int32],
    odds: Matrix[np.float32],
    slots: Writable[Vector[np.int32]],
) -> Array:
    figures = np.zeros((len(starts), 2, WORD_FIGURES), np.float32)
    for span in range(len(starts)):
        other = rows[starts[span] : ends[span]]
        _explain(passage, other, translations, odds, slots, figures[span, 0])
        _explain(other, passage, translations, odds, slots, figures[span, 1])
    return figures.reshape(len(starts), 2 * WORD_FIGURES)


@subroutine
def _explain(words: Array, by: Array, translations: Array, odds: Array, slots: Array, figures: Array) -> None:
    """Add five features to `figures`, which say how well the text `by` translates `words`.

    Both texts are int32[n, FEATURES] rows. Four features are the words' mean log odds: near the diagonal,
    anywhere, in the first quarter and in the last quarter. The fifth is the share of words with any
    translation. `slots` is a working array by row, and is 0 before and after the call.
    """
    for i in range(len(words)):
        if words[i, WORD] != NONE:
            slots[words[i, WORD]] = i + 1
    links = np.zeros((len(words) + 1, len(by)), np.float32)
    for j in range(len(by)):
        for feature in (by[j, WORD], by[j, PAIR]):
            for k in range(translations.shape[1]):
                if slots[translations[feature, k]]:
                    links[slots[translations[feature, k]], j] += odds[feature, k] / 2
    quarter = max(1, len(words) // 4)
    for i in range(len(words)):
        near, anywhere, weights = np.float32(0), np.float32(0), np.float32(1e-9)
        if words[i, WORD] != NONE:
            own, place = links[slots[words[i, WORD]]], np.float32(TENSION * (i + 0.5) / len(words))
            step = np.float32(TENSION / len(by))
            for j in range(len(by)):
                distance = place - (np.float32(j) + np.float32(0.5)) * step
                weight = np.float32(1) / (np.float32(1) + distance * distance)
                near, anywhere, weights = near + weight * own[j], anywhere + own[j], weights + weight
        gain = np.log(UNEXPLAINED + (1 - UNEXPLAINED) * near / weights)
        figures[0] += gain / len(words)
        figures[1] += np.log(UNEXPLAINED + (1 - UNEXPLAINED) * anywhere / len(by)) / len(words)
        figures[2] += gain / quarter * (i < quarter)
        figures[3] += gain / quarter * (i >= len(words) - quarter)
        figures[4] += (gain > 0) / len(words)
    for i in range(len(words)):
        slots[words[i, WORD]] = 0
