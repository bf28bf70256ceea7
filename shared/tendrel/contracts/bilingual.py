"""What crosses between the services when one language is matched with another. Positions count tokens."""

from dataclasses import dataclass

import numpy as np

from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array, Columns
from tendrel.text.tokens import Tokens

CONTEXT_TOKENS = 40
"""So many tokens on each side of a stored span are its context."""
SENTENCE_TOKENS = 96
"""A longer query is aligned sentence by sentence. Sanskrit may have half as many syllables again."""
UNKNOWN_TOKENS = (
    "The model knows none of the query's characters or syllables. Check it, or give more of the text."
)


@dataclass(frozen=True)
class TranslationQuery:
    """A passage whose translation is wanted: `tokens` from `start` to `end`.

    Any other tokens are its context.
    """

    tokens: Tokens
    start: int
    end: int
    top: int
    is_term: bool | None
    """Whether to list a term's equivalents. With None, the encoder decides."""
    to: Language | None = None
    """The language to search. A caller of release 0.1.0 names none."""

    @property
    def is_page(self) -> bool:
        return self.end - self.start > SENTENCE_TOKENS * (1.5 if self.languages.first.has_spaces else 1)

    @property
    def languages(self) -> LanguagePair:
        own = self.tokens[self.start : self.end].language
        return LanguagePair(own, self.to or own.other)


@dataclass(frozen=True, eq=False)
class Regions(Columns):
    """Spans of stored revisions."""

    revision: Array
    start: Array
    end: Array


@dataclass(frozen=True, eq=False)
class TranslationSpans(Regions):
    """The translations that were found, the best first. None of them overlaps another."""

    score: Array
    equivalent: Array
    """For a term, the rank from 1 of the wording that this is a place of. Else 0."""


@dataclass(frozen=True, eq=False)
class WordPairs(Columns):
    rendering: Array
    """The row of the translation that each pair of words belongs to."""
    source_start: Array
    source_end: Array
    target_start: Array
    target_end: Array


@dataclass(frozen=True)
class TranslationHits:
    renderings: TranslationSpans
    pairs: WordPairs
    model: str


@dataclass(frozen=True)
class Windowing:
    """The settings of Felbur et al. 2022, section 3.3, in words. `requests.Windows` describes them."""

    stretch: float
    short_stretch: float
    short_below: int
    cluster: int


@dataclass(frozen=True, eq=False)
class Beads(Columns):
    """Sentences that translate each other, in the order of the first text. An omission has one empty side."""

    first_start: Array
    first_end: Array
    second_start: Array
    second_end: Array
    score: Array
    section: Array
    """Counts from 1. Within a section, both texts run in the same order."""

    @classmethod
    def of(cls, edges: Array, scores: Array, sections: Array | int = 0) -> "Beads":
        """`edges` is int[4, n], as the property of that name has them."""
        first, first_end, second, second_end = edges.astype(np.int32)
        numbers = np.full(len(scores), sections, np.int32)
        return cls(first, first_end, second, second_end, scores.astype(np.float32), numbers)

    @property
    def is_pair(self) -> Array:
        return np.asarray((self.first_start < self.first_end) & (self.second_start < self.second_end))

    @property
    def edges(self) -> Array:
        return np.stack([self.first_start, self.first_end, self.second_start, self.second_end])

    def rows_at(self, tokens: Array) -> Array:
        """The row whose first side has each of these tokens, or -1."""
        rows = np.flatnonzero(self.first_start < self.first_end)
        rows = np.append(rows[np.argsort(self.first_start[rows])], -1)
        found = rows[np.searchsorted(self.first_start[rows[:-1]], tokens, "right") - 1]
        return np.where(tokens < np.append(self.first_end, 0)[found], found, -1)

    def swapped(self) -> "Beads":
        edges = self.second_start, self.second_end, self.first_start, self.first_end
        return Beads(*edges, self.score, self.section)


@dataclass(frozen=True, eq=False)
class CounterpartScores(Regions):
    """For each revision that runs alongside a text, where it does so, the likeliest first."""

    score: Array
    share: Array
    """The share of the text's passages that the revision has in the same order."""
