"""What crosses between the services when one language is matched with another. Positions count tokens."""

from dataclasses import dataclass

from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array, Columns
from tendrel.text.tokens import Tokens

CONTEXT_TOKENS = 40
"""So many tokens on each side of a stored span are its context."""
SENTENCE_TOKENS = 96
"""A longer query is aligned sentence by sentence."""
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


@dataclass(frozen=True, eq=False)
class CounterpartScores(Regions):
    """For each revision that runs alongside a text, where it does so, the likeliest first."""

    score: Array
    share: Array
    """The share of the text's passages that the revision has in the same order."""
