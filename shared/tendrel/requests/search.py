"""Searches, within a language and across languages."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    model_validator,
)

from tendrel.language import Language
from tendrel.options import (
    HitSort,
    Scheme,
    SearchMethod,
)
from tendrel.requests.base import Request, Scope, StoredSpan

MOST_TRANSLATIONS = 500
MOST_PLACES = 10_000


class Windows(Request):
    """The settings of the projection method, in words."""

    stretch: Annotated[float, Field(ge=0, le=5)] = 0.3
    """By what share a window is longer in Tibetan than in Chinese."""
    short_stretch: Annotated[float, Field(ge=0, le=5)] = 0.5
    """The stretch for a short query."""
    short_below: Annotated[int, Field(ge=0, le=10_000)] = 10
    """A query of fewer words than this is short."""
    cluster: Annotated[int, Field(ge=0, le=10_000)] = 10
    """Windows that lie within so many words of each other make one hit."""


class Query(Scope):
    """What to search for, and where."""

    text: str = ""
    """A term, a passage or a whole draft. It is not stored. Wylie is first turned into Tibetan script."""
    language: Language | None = None
    """The language of a text in Latin letters or Devanāgarī. By default its spelling and the library tell."""
    scheme: Scheme | None = None
    """How Sanskrit or Pāli is typed, if not in IAST, ISO 15919 or Devanāgarī."""
    span: StoredSpan | None = None
    """A stored passage to search for, in place of a text. Its neighbours help to find its translation."""
    exact: bool = False
    """Only the same tokens in the same order, whatever their punctuation and variant forms."""
    strict: bool = False
    """Only the very characters of the query. No variant is folded, and no punctuation or note is crossed."""
    to: Language | None = None
    """The language to search. If it is not the query's own, the hits are translations, or between Sanskrit
    and Pāli the same wording in the other's sounds."""
    all_languages: bool = False
    """Search every language: the query's own first, and then each other for translations."""
    top: Annotated[int, Field(ge=1, le=MOST_TRANSLATIONS)] = 20
    """How many translations to find, or with `all_languages` how many hits in each language."""
    term: bool | None = None
    """Whether to list the equivalents of a term. By default, that is done if the query looks like a term."""
    method: SearchMethod = SearchMethod.ENCODER
    """How translations are found."""
    windows: Windows = Windows()
    """The settings of the projection method."""
    exhaustive: bool = False
    """Compare with every indexed passage, in place of the HNSW graphs. It is slower."""
    pattern: bool = False
    """Read the text as a pattern over tokens: `.` is any token, `[AB]` and `(AB|C)` are choices, `.{1,3}` is
    a gap, and `A ~5 B` has at most five tokens between A and B, in either order. Its hits are exact."""
    sort: HitSort = HitSort.SCORE
    """The order of the hits."""
    min_score: Annotated[float, Field(ge=0, le=1)] | None = None
    """Only hits whose score, from 0 to 1, is at least this."""

    @model_validator(mode="after")
    def _text_or_span(self) -> Self:
        if self.text and self.span:
            raise ValueError("give a text or a span, not both")
        if self.pattern and self.span:
            raise ValueError("a stored span cannot be a pattern")
        if self.all_languages and self.to:
            raise ValueError("ask for one language or for all, not both")
        return self


class PairFix(Request):
    """Two passages that translate each other. If one is left out, the other has no partner."""

    spans: Annotated[list[StoredSpan], Field(min_length=1, max_length=2)]
    """A passage of each of the two works, or of one. Each is widened to whole characters or words."""
    revisions: dict[str, int] = {}
    """For a work's id, the revision that the offsets were read from. If it is outdated, nothing is fixed."""


class GlossaryQuery(Scope):
    """A term whose renderings are counted. The scope chooses the works that render it."""

    term: Annotated[str, Field(min_length=1, max_length=200)]
    """In any language, or in Wylie."""
    language: Language | None = None
    """The language of a term in Latin letters. By default its spelling and the library tell."""
    scheme: Scheme | None = None
    """How Sanskrit is typed, if not in IAST, ISO 15919 or Devanāgarī."""
    to: Language | None = None
    """Only renderings in this language."""
    by: Literal["work", "author"] = "work"
    """Whether to count for each work, or for each translator."""
    places: Annotated[int, Field(ge=0, le=MOST_PLACES)] = 5
    """How many places to list with each rendering."""
