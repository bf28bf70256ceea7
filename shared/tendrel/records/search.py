"""The hits of a search."""

import operator
from typing import Literal

from pydantic import Field

from tendrel.language import Language
from tendrel.records.base import Excerpt, Open, Record, Span


class WordPair(Record):
    """A word of the query, and the word that renders it."""

    source: Excerpt
    """The word in the query."""
    target: Excerpt
    """The word in the translation. Its offsets are into the translation's work."""


class Hit(Record):
    """A passage that a search has found."""

    query: int
    """Which query found it, counted from 0, where there are several."""
    rank: int
    """Its place among the query's hits, counted from 1."""
    score: float
    """Within a language, the share of the query that the passage matches, up to 1 for an exact hit. For a
    translation, the chance from 0 to 1 that it is right. For an equivalent, and by the projection method, a
    cosine."""
    kind: Open[Literal["exact", "literal", "semantic", "translation", "equivalent"]]
    """How it was found. An `equivalent` is a place where the other language renders a term."""
    source: Excerpt
    """The part of the query that matches. For a stored span, its offsets are into that work."""
    target: Span
    """The passage that was found."""
    before: str
    """Up to twelve tokens of the text before the passage."""
    after: str
    """Up to twelve tokens of the text after the passage."""
    pairs: list[WordPair] = []
    """The words that support a translation."""
    equivalent: int | None = None
    """For a term, the rank from 1 of the rendering that this passage is an example of."""
    model: str | None = None
    """The name of the model that found a translation or an equivalent."""
    convincing: bool | None = None
    """Whether the encoder's score for a translation stands out from those of chance likenesses."""
    title: str | None = None
    """The title of the work that has the passage."""
    date: str | None = None
    """That work's date as the catalogue gives it."""
    language: Language | None = Field(default=None, exclude_if=operator.not_)
    """In a search of all languages, the language that it was found in."""
