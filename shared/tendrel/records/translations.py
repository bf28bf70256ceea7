"""Counterparts, sentence alignments, and the glossary that is counted from them."""

import operator
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from tendrel.language import FIRST_PAIR, Language
from tendrel.records.base import Record, Span


class Counterpart(Record):
    """A work in another language that may translate the same text."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    category: str | None
    """The work's category, such as a division of a canon."""
    score: float
    """From 0 to 1: how much of the first work it has in the same order, weighted by how closely."""
    share: float
    """From 0 to 1: the share of the first work's sampled passages that it has in the same order."""
    start: int
    """Where the corresponding part of this counterpart begins, in code points."""
    end: int
    """The offset just past that part."""
    ref: str
    """The citation of that part's beginning."""


class Alignment(Record):
    """A summary of the sentence alignment of two works."""

    chinese: str
    """The id of the Chinese work, or empty if neither is Chinese."""
    tibetan: str
    """The id of the Tibetan work, or empty if neither is Tibetan."""
    model: str
    """The name of the encoder that aligned them."""
    pairs: int
    """How many rows have text on both sides."""
    omissions: int
    """How many rows have text on one side only."""
    sections: int
    """How many stretches there are in which both works run in the same order."""
    chinese_share: float
    """From 0 to 1: the share of the Chinese work's tokens that has a partner."""
    tibetan_share: float
    """From 0 to 1: the share of the Tibetan work's tokens that has a partner."""
    score: float
    """From 0 to 1: the mean score of the pairs. Under 0.1, the works hardly translate one text."""
    works: tuple[str, ...] = ()
    """The ids of both works, whatever their languages, in the order of `languages`."""
    languages: tuple[Language, ...] = tuple(FIRST_PAIR)
    """The languages of the two works."""
    shares: tuple[float, ...] = ()
    """For each of the `works`, the share of its tokens that has a partner, from 0 to 1."""
    fixes: int = 0
    """How many rows a person has fixed."""
    warnings: list[str] = []
    """What a reader must know, such as that the works translate nothing of each other."""

    @model_validator(mode="before")
    @classmethod
    def _with_works(cls, given: Any) -> Any:
        """A summary from release 0.1.0 names its works only by their languages."""
        if not isinstance(given, dict) or "works" in given:
            return given
        names = [language.field_name for language in FIRST_PAIR]
        return given | {
            "works": [given.get(it) for it in names],
            "shares": [given.get(f"{it}_share") for it in names],
        }

    @classmethod
    def between(
        cls, works: Sequence[str], languages: Sequence[Language], shares: Sequence[float], **figures: Any
    ) -> Self:
        for language in FIRST_PAIR:
            place = languages.index(language) if language in languages else None
            figures[language.field_name] = "" if place is None else works[place]
            figures[f"{language.field_name}_share"] = 0 if place is None else shares[place]
        return cls(works=tuple(works), languages=tuple(languages), shares=tuple(shares), **figures)


class SentencePair(Record):
    """One or more sentences on each side, with their punctuation. An omission has one side only."""

    chinese: Span | None
    """The Chinese sentences. Null if the other side has no partner, or neither work is Chinese."""
    tibetan: Span | None
    """The Tibetan sentences. Null if the other side has no partner, or neither work is Tibetan."""
    score: float | None
    """From 0 to 1: the chance that the two sides translate each other. Null for an omission."""
    section: int
    """The number of its section, from 1. Within a section, both works run in the same order."""
    sanskrit: Span | None = Field(default=None, exclude_if=operator.not_)
    """The Sanskrit sentences. A row that has none lacks the field."""
    pali: Span | None = Field(default=None, exclude_if=operator.not_)
    """The Pāli sentences, if it has any. Only an encoder that you train aligns Pāli."""
    languages: tuple[Language, ...] = tuple(FIRST_PAIR)
    """The languages of the two works."""
    row: int | None = None
    """Its place in the whole alignment, counted from 0."""
    fix: int | None = Field(default=None, exclude_if=operator.not_)
    """If a person has fixed this row, the id of that fix."""

    @property
    def sides(self) -> tuple[Span | None, Span | None]:
        """In the order of `languages`."""
        first, second = (getattr(self, language.field_name) for language in self.languages)
        return first, second

    @classmethod
    def between(cls, sides: Sequence[Span | None], languages: Sequence[Language], **figures: Any) -> Self:
        named = dict.fromkeys(FIRST_PAIR) | dict(zip(languages, sides, strict=True))
        figures |= {language.field_name: span for language, span in named.items()}
        return cls(languages=tuple(languages), **figures)


class FixedPair(Record):
    """Two passages that a person has paired, or one that they have left without a partner."""

    id: int
    """The number by which it is undone."""
    texts: tuple[str, ...]
    """Its two sides, in the order in which the works were named. A side without a partner is empty."""
    starts: tuple[int, ...] | None
    """Where the two sides begin in the works as they are now, in code points. Null if a work has been
    replaced by a text that lacks its side: then the fix has no effect."""


class Rendered(Record):
    """One place where a work has a term, and the words by which another work renders it there."""

    source: Span
    """The term."""
    target: Span | None
    """Its rendering. Null if none was found."""
    source_sentence: Span
    """The term's side of their row in the alignment."""
    target_sentence: Span | None
    """The other side of that row. Null if the row has no partner."""


class GlossaryEntry(Record):
    """One way in which a work or a translator renders a term."""

    term: str
    """The term, as it was asked for."""
    name: str | None
    """The work's id, or the translator. Null for the works whose translator is not known."""
    language: Language
    """The language of the rendering."""
    rendering: str | None
    """Its commonest spelling. Null for the places where none was found, or where the term is left out."""
    count: int
    """How many of the term's places are rendered so."""
    share: float
    """From 0 to 1: their share of all the term's places in the works that are aligned with these."""
    works: list[str]
    """The ids of the works that have the rendering."""
    title: str | None
    """The work's title, if entries are by work."""
    author: str | None
    """The work's translator, as the catalogue gives it."""
    places: list[Rendered]
    """The first of its places, as many as were asked for."""

    @property
    def citations(self) -> str:
        """Of the `places`, for one cell of a spreadsheet."""
        return "; ".join((place.target or place.source).citation for place in self.places)
