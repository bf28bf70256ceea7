"""What speaks for a span as the translation of a passage: vectors, words, length and punctuation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tendrel.contracts.bilingual import CONTEXT_TOKENS
from tendrel.contracts.vectors import unit
from tendrel.encoder import NONE, PAIR, WORD, Encoder
from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import kernel
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.haystack import Haystack

HUB_SHARPNESS = 10
UNEXPLAINED = 0.2
TENSION = 4.0
WORD_FIGURES = 5


@dataclass(frozen=True, eq=False)
class Passage:
    """The tokens from `start` to `end` are sought. Any others are their context."""

    encoder: Encoder
    languages: LanguagePair
    """Its own, and that of its translation."""
    around: Array
    """The rows of all the tokens."""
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

    @property
    def expected(self) -> float:
        return len(self.rows) * self.languages.stretch

    @cached_property
    def sums(self) -> Array:
        """Of the passage, of what comes before, and of what follows."""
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
        """What is the same for all of its spans: its length, how much it says, and how common that is."""
        weight = np.linalg.norm(self.sums[0]) / np.sqrt(len(self.rows))
        hubness = _hubness(self.vector[None], self.encoder.commonplaces_of(self.languages.second))[0]
        return np.array([np.log(len(self.rows)), np.log(weight + 1e-3), hubness], np.float32)


def evidence(passage: Passage, haystack: Haystack, starts: Array, ends: Array) -> Array:
    """float32[spans, figures]. A stored ranker depends on their order."""
    encoder, rows = passage.encoder, haystack.rows
    middles = (starts + ends) // 2
    halves = encoder.sums(rows, starts, middles), encoder.sums(rows, middles, ends)
    sums = halves[0] + halves[1]
    ratio = np.log((ends - starts) / passage.expected)
    figures = [
        unit(sums) @ passage.vector,
        *(unit(half) @ passage.halves.T for half in halves),
        _edge_evidence(passage, haystack, starts, ends, sums),
        word_evidence(passage, rows, starts, ends),
        ratio,
        ratio**2,
        _hubness(unit(sums), encoder.commonplaces_of(passage.language)),
        np.log((np.linalg.norm(sums, axis=1) + 1e-3) / (np.linalg.norm(passage.sums[0]) + 1e-3)),
        *(encoder.endings[rows[edge - 1, WORD]] for edge in (starts, ends)),
        *(
            haystack.flags[at - 1] & flag > 0
            for at in (starts, ends)
            for flag in (ENDS_CLAUSE, ENDS_SENTENCE)
        ),
        np.full(len(starts), encoder.endings[passage.rows[-1, WORD]]),
        np.tile(passage.traits, (len(starts), 1)),
    ]
    return np.column_stack(figures).astype(np.float32)


def word_evidence(passage: Passage, rows: Array, starts: Array, ends: Array) -> Array:
    """float32[spans, 2 * WORD_FIGURES]: how well each span explains the passage's words, and the reverse."""
    lexicon = passage.encoder.translations, passage.encoder.odds
    return _word_evidence(passage.rows, rows, starts, ends, *lexicon)


def context_evidence(passage: Passage, haystack: Haystack, starts: Array, ends: Array) -> Array:
    """float32[spans, 2]: how like the passage's neighbours those of each span are."""
    reach, (low, high) = int(CONTEXT_TOKENS * passage.languages.stretch), haystack.limits(starts)
    sides = (np.maximum(starts - reach, low), starts), (ends, np.minimum(ends + reach, high))
    return np.column_stack(
        [
            unit(passage.encoder.sums(haystack.rows, *side)) @ own
            for side, own in zip(sides, unit(passage.sums[1:]), strict=True)
        ]
    )


def _edge_evidence(passage: Passage, haystack: Haystack, starts: Array, ends: Array, sums: Array) -> Array:
    """float32[spans, 6]: at each end, what the next clause would add, and its own's likeness and size."""
    cuts, (low, high), figures = haystack.cuts, haystack.limits(starts), []
    for edges, outwards in ((starts, -1), (ends, 1)):
        place = np.searchsorted(cuts, edges)
        outer = cuts.take(place + outwards, mode="clip").clip(low, high)
        inner = cuts.take(place - outwards, mode="clip").clip(starts, ends)
        beyond, own = (passage.encoder.sums(haystack.rows, *np.sort([edges, it], 0)) for it in (outer, inner))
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
    passage: Array, rows: Array, starts: Array, ends: Array, translations: Array, odds: Array
) -> Array:
    figures = np.zeros((len(starts), 2, WORD_FIGURES), np.float32)
    slots = np.full(len(translations), NONE, np.int32)
    for span in range(len(starts)):
        other = rows[starts[span] : ends[span]]
        _explain(passage, other, translations, odds, slots, figures[span, 0])
        _explain(other, passage, translations, odds, slots, figures[span, 1])
    return figures.reshape(len(starts), 2 * WORD_FIGURES)


@kernel
def _explain(words: Array, by: Array, translations: Array, odds: Array, slots: Array, figures: Array) -> None:
    """Both texts are int32[n, 3] rows. `slots` is scratch, by row, and is `NONE` before and after.

    The figures are mean log odds of the words: near the diagonal, anywhere, in the first quarter and in
    the last; and then the share of the words that are explained at all.
    """
    for i in range(len(words)):
        if words[i, WORD] != NONE:
            slots[words[i, WORD]] = i
    links = np.zeros((len(words), len(by)), np.float32)
    for j in range(len(by)):
        for feature in (by[j, WORD], by[j, PAIR]):
            for k in range(translations.shape[1]):
                if slots[translations[feature, k]] != NONE:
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
        slots[words[i, WORD]] = NONE
