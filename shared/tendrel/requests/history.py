"""Questions about the history of a passage."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from tendrel.language import Language
from tendrel.options import Scheme
from tendrel.requests.base import Scope, StoredSpan

LONGEST_TRACED = 2000
"""In code points."""


class Tracing(Scope):
    """A passage to trace, and the works to look in."""

    text: Annotated[str, Field(max_length=LONGEST_TRACED)] = ""
    """The passage. It is not stored. Wylie is first turned into Tibetan script."""
    span: StoredSpan | None = None
    """A stored passage, in place of a text."""
    language: Language | None = None
    """The language of a text in Latin letters or Devanāgarī. By default its spelling and the library tell."""
    scheme: Scheme | None = None
    """How Sanskrit or Pāli is typed, if not in IAST, ISO 15919 or Devanāgarī."""
    translations: bool = True
    """Whether to look in the library's other languages too."""
    min_score: Annotated[float, Field(ge=0, le=1)] = 0.5
    """Only places whose score, from 0 to 1, is at least this."""

    @model_validator(mode="after")
    def _one_passage(self) -> Self:
        if bool(self.text.strip()) == bool(self.span):
            raise ValueError("give a text or a span to trace, and not both")
        if self.span and self.span.end - self.span.start > LONGEST_TRACED:
            raise ValueError(f"a passage to trace has {LONGEST_TRACED:,} code points at most")
        return self
