"""What every request is made of: ids, labels and offsets, and the choice of works."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Protocol, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    model_validator,
)

from tendrel.runtime import lazy
from tendrel.text.dates import middle_year
from tendrel.text.ids import is_iri, work_key
from tendrel.text.names import has_part


def _check_id(name: str) -> str:
    if not name.isprintable() or "/" in name or name != name.strip() or name in ("", ".", ".."):
        raise ValueError("a work's id must be printable, without a slash or a space at either end")
    return name


def _in_lower_case(label: object) -> object:
    return label.strip().lower() if isinstance(label, str) else label


def _check_iri(iri: str) -> str:
    if not is_iri(iri):
        raise ValueError("an external id must be a whole IRI, such as http://purl.bdrc.io/resource/MW22084")
    return unicodedata.normalize("NFC", iri)


def _check_name(part: str) -> str:
    if not part.strip():
        raise ValueError("an author's name must not be empty")
    return part


WorkId = Annotated[str, Field(max_length=200, examples=["bdr:MW22084_0001"]), AfterValidator(_check_id)]
Iri = Annotated[
    str, Field(max_length=2000, examples=["http://purl.bdrc.io/resource/MW22084"]), AfterValidator(_check_iri)
]
Offset = Annotated[int, Field(ge=0, lt=2**31)]
Label = Annotated[str, Field(max_length=2000, pattern="^[^\x00]*$")]
NamePart = Annotated[Label, AfterValidator(_check_name)]
Year = Annotated[int, Field(ge=-9999, le=9999)]
LayerName = Annotated[str, Field(pattern="^[a-z][a-z0-9_]{0,63}$", examples=["quotation"])]
ACCESS_LABEL = "^[a-z0-9][a-z0-9._:-]{0,63}$"
AccessLabel = Annotated[
    str,
    Field(pattern=ACCESS_LABEL, examples=["restricted"]),
    BeforeValidator(_in_lower_case),
]


class Request(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=lazy.defers_models,
        use_attribute_docstrings=not lazy.defers_models,
        allow_inf_nan=False,
    )


class _Described(Protocol):
    @property
    def category(self) -> str | None: ...
    @property
    def author(self) -> str | None: ...
    @property
    def date(self) -> str | None: ...


class Scope(Request):
    """Which works may answer. If no work and no category is included, all are.

    Authors and years narrow that choice.
    """

    include: list[Label] = []
    """Only these works, and those of `include_category`."""
    exclude: list[Label] = []
    """Not these works."""
    include_category: list[Label] = []
    """Only the works of these categories, and those of `include`."""
    exclude_category: list[Label] = []
    """Not the works of these categories."""
    author: Annotated[list[NamePart], Field(max_length=100)] = []
    """Only the works whose author or translator contains one of these, in any case."""
    exclude_author: Annotated[list[NamePart], Field(max_length=100)] = []
    """Not the works whose author or translator contains one of these."""
    min_year: Year | None = None
    """Only works of this year or later. A date that is a range of years counts as its middle."""
    max_year: Year | None = None
    """Only works of this year or earlier. A year BCE is negative."""

    @model_validator(mode="after")
    def _years_in_order(self) -> Self:
        if self.min_year is not None and self.max_year is not None and self.min_year > self.max_year:
            raise ValueError(f"the first year ({self.min_year}) is later than the last ({self.max_year})")
        return self

    @property
    def has_years(self) -> bool:
        return self.min_year is not None or self.max_year is not None

    def admits(self, works: Mapping[str, _Described], aliases: bool = True) -> list[str]:
        """The ids of those works that it admits, in their order."""
        if all(getattr(self, name) in ([], None) for name in Scope.model_fields):
            return list(works)
        named = {work_key(work, aliases) for work in self.include}
        excluded = {work_key(work, aliases) for work in self.exclude}

        def passes(work: str, about: _Described) -> bool:
            key = work_key(work, aliases) if named or excluded else None
            return (
                (
                    not (named or self.include_category)
                    or key in named
                    or about.category in self.include_category
                )
                and key not in excluded
                and about.category not in self.exclude_category
                and (not self.author or any(has_part(about.author, it) for it in self.author))
                and not any(has_part(about.author, it) for it in self.exclude_author)
                and (not self.has_years or self._has_year(middle_year(about.date)))
            )

        return [work for work, about in works.items() if passes(work, about)]

    def _has_year(self, year: int | None) -> bool:
        return (
            year is not None
            and (self.min_year is None or year >= self.min_year)
            and (self.max_year is None or year <= self.max_year)
        )


class StoredSpan(Request):
    """A range of a stored work."""

    work: Label
    """The work's id."""
    start: NonNegativeInt
    """The offset where it begins, in code points from 0."""
    end: NonNegativeInt
    """The offset just past its end, in code points."""
