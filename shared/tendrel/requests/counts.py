"""The comparison of sets of works."""

from typing import Annotated, Self

from pydantic import (
    Field,
    model_validator,
)

from tendrel.requests.base import Request, Scope

LONGEST_WORDING = 32
MOST_WORDINGS = 100_000


class Contrast(Request):
    """Sets of works to compare, and which of their wordings to list. A work is only in its first set."""

    works: Scope
    """The works whose wordings are listed."""
    shared_with: Scope | None = None
    """If it is given, only the wordings that one of these works has too."""
    against: Scope = Scope()
    """The works that are to lack the wordings. By default, all others in the same language."""
    max_against: Annotated[int, Field(ge=0, lt=2**31)] | None = 0
    """How often the works of `against` may have a wording. With null there is no limit."""
    min_length: Annotated[int, Field(ge=1, le=LONGEST_WORDING)] = 2
    """The fewest characters or syllables of a wording."""
    max_length: Annotated[int, Field(ge=1, le=LONGEST_WORDING)] = 8
    """The most characters or syllables of a wording."""
    min_count: Annotated[int, Field(ge=1, lt=2**31)] = 2
    """The fewest occurrences in `works` and `shared_with` together."""
    min_works: Annotated[int, Field(ge=1, lt=2**31)] = 1
    """How many of `works` must have a wording."""
    nested: bool = False
    """Also list the wordings that mostly stand inside a listed one, or that only lengthen a listed one."""
    top: Annotated[int, Field(ge=1, le=MOST_WORDINGS)] = 100
    """How many wordings to give: those with the highest keyness."""

    @model_validator(mode="after")
    def _lengths_in_order(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError(
                f"the least length ({self.min_length}) is greater than the most ({self.max_length})"
            )
        return self
