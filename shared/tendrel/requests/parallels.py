"""The choice of parallels."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    model_validator,
)

from tendrel.options import (
    Kind,
)
from tendrel.requests.base import Scope
from tendrel.text.dates import Period

MIN_FORMULA_COUNT = 13
"""From this count on, the literal pass no longer pairs all of a phrase's occurrences in one work."""
BINS = 1000
LINKS = 5000
"""What a picture of a work, or of two, gets unless it asks for more."""


class ParallelFilter(Scope):
    """Which parallels count. The included and excluded works are those on the other side."""

    start: NonNegativeInt | None = None
    """Only parallels that overlap the work from this offset on."""
    end: NonNegativeInt | None = None
    """Only parallels that overlap the work before this offset."""
    min_similarity: Annotated[float, Field(ge=0, le=1)] | None = None
    """Only parallels whose similarity, from 0 to 1, is at least this."""
    max_similarity: Annotated[float, Field(ge=0, le=1)] | None = None
    """Only parallels whose similarity, from 0 to 1, is at most this."""
    min_length: NonNegativeInt | None = None
    """Only parallels whose length in characters or syllables is at least this."""
    max_length: NonNegativeInt | None = None
    """Only parallels whose length in characters or syllables is at most this."""
    min_cooccurrences: NonNegativeInt | None = None
    """Only parallels whose number of co-occurrences is at least this."""
    max_cooccurrences: NonNegativeInt | None = None
    """Only parallels whose number of co-occurrences is at most this."""
    kind: Kind | None = None
    """Only the parallels of this pass."""
    period: Period | None = None
    """Only the parallels with other works of this period, compared with the date of the work asked about."""
    stock: bool | None = None
    """False leaves out stock wording, such as refrains and colophons, and true keeps only that."""
    direction: Literal["from", "to", "unknown"] | None = None
    """Only what the work has `from` others, or what went `to` others from it, or what has no direction."""

    @model_validator(mode="after")
    def _bounds_in_order(self) -> Self:
        bounds = {name: (getattr(self, f"min_{name}"), getattr(self, f"max_{name}")) for name in MEASURES}
        for name, (least, most) in {"offsets": (self.start, self.end), **bounds}.items():
            if least is not None and most is not None and least > most:
                raise ValueError(
                    f"the lower bound of the {name} ({least}) is greater than the upper ({most})"
                )
        return self


MEASURES = ("similarity", "length", "cooccurrences")
EVERYTHING = ParallelFilter()
Grouping = Literal["work", "category", "period"]
