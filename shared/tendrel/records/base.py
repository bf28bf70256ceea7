"""What every record is made of: spans, differences and pages."""

import operator
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from tendrel.runtime import lazy

T = TypeVar("T")


class _KeepsNewValues:
    """A later gateway may answer with a value that this release does not know. It is kept, as a string."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.union_schema([handler(source), core_schema.str_schema()], mode="left_to_right")

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        """Only the known values. The gateway's document for `/v2` says that more may come."""
        known: JsonSchemaValue = handler(schema)["anyOf"][0]
        return known


Open = Annotated[T, _KeepsNewValues()]


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=lazy.defers_models, use_attribute_docstrings=not lazy.defers_models
    )


class Excerpt(Record):
    """A part of a query or of a passage."""

    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """The offset just past its end, in code points."""
    text: str
    """The text from `start` to `end`."""


class Span(Record):
    """A passage of a stored text."""

    work: str
    """The work's id."""
    revision: int
    """The number of the work's revision that the offsets belong to."""
    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """The offset just past its end, in code points."""
    text: str
    """The text from `start` to `end`."""
    ref: str
    """The citation of its beginning: the edition's page and line, or else `WORK line:column`."""
    ref_range: str | None = Field(default=None, exclude_if=operator.not_)
    """The citation from its first line to its last, such as `D71 182a.3-5`. Absent if it is on one line."""

    @property
    def citation(self) -> str:
        """The citation of the whole passage."""
        return self.ref_range or self.ref


class Difference(Record):
    """Where two passages differ in wording. One side is empty where the other has words of its own."""

    source: Excerpt
    """The words of the first passage."""
    target: Excerpt
    """The words that the second passage has in their place."""


class Page(BaseModel, Generic[T], frozen=True):
    # Not a `Record`: pydantic cannot find the docstrings of a generic model's fields.
    items: list[T] = Field(description="The rows of this page.")
    total: int = Field(description="How many rows there are on all pages together.")
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")
    warnings: list[str] = Field(
        [], exclude_if=lambda value: not value, description="What this answer leaves out, and why."
    )
