"""Books and their details."""

import json
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    NonNegativeInt,
    field_validator,
    model_validator,
)

from tendrel.language import Language
from tendrel.options import (
    Pass,
)
from tendrel.requests.base import AccessLabel, Iri, Label, LayerName, Request, WorkId

METADATA_BYTES = 64_000
METADATA_DEPTH = 32


def _check_metadata(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    level: list[JsonValue] = [metadata]
    for _ in range(METADATA_DEPTH):
        nested = (it.values() if isinstance(it, dict) else it for it in level if isinstance(it, dict | list))
        level = [inner for values in nested for inner in values]
    if level:
        raise ValueError(f"metadata must be nested less than {METADATA_DEPTH} deep")
    if len(json.dumps(metadata, ensure_ascii=False, allow_nan=False).encode()) > METADATA_BYTES:
        raise ValueError(f"metadata must fit in {METADATA_BYTES:,} bytes of JSON")
    return metadata


class Description(Request):
    """The bibliographic details of a work."""

    title: Label | None = None
    """The work's title."""
    category: Label | None = None
    """The work's category, such as a division of a canon."""
    author: Label | None = None
    """The work's author or translator."""
    date: Label | None = None
    """The work's date as the catalogue gives it, such as `659` or `7th century`."""
    metadata: Annotated[dict[str, JsonValue], AfterValidator(_check_metadata)] = {}
    """Merged key by key into what the work has. A null value removes its key."""


class Details(Description):
    """What a catalogue says of a work. A field that is left out stays as it is, and null clears it."""

    access: AccessLabel | None = None
    """The label that a key needs in order to see the work. Without one, a new work is `public`, unless it was
    restricted when it was removed. Only the word `public` opens a work: null leaves the label as it is."""
    external_id: Iri | None = None
    """The IRI by which another system knows the work. No two works that a caller can see may share one."""


class Mark(Request):
    """The citation that holds from an offset up to the next mark."""

    offset: NonNegativeInt
    """Where the citation begins to hold, in code points from 0."""
    ref: Label
    """The citation, such as a page and line."""


class Book(Details):
    """A text to store, with its details."""

    id: WorkId
    """The work's id. A book with the id of an existing work replaces its text."""
    text: str
    """The whole text, which is stored exactly as given."""
    language: Language | None = None
    """The language of its Latin letters or its Devanāgarī: `sa` or `pi`. Devanāgarī is Sanskrit by default. A
    text that is chiefly in Chinese or Tibetan script is in that language whatever this says."""
    marks: list[Mark] = []
    """The edition's citations. Without them, spans are cited by any verse numbers in Sanskrit or Pāli, or
    else by line and column."""
    layers: dict[LayerName, list[tuple[NonNegativeInt, NonNegativeInt]]] | None = None
    """Spans that people have marked, by layer. Each given layer takes the place of the tagger's."""
    passes: Annotated[list[Pass], Field(min_length=1)] = list(Pass)
    """The passes to run. `layers` is left out unless the book is Tibetan."""
    file_details: Description | None = None
    """What the book's own file says of it, such as a TEI header. It never undoes a correction."""

    @field_validator("passes")
    @classmethod
    def _with_implied(cls, passes: list[Pass]) -> list[Pass]:
        return [name for name in Pass if name in passes or (name is Pass.VECTORS and Pass.SEMANTIC in passes)]

    @model_validator(mode="after")
    def _marks_fit(self) -> Self:
        offsets = [mark.offset for mark in self.marks]
        if offsets and (offsets != sorted(offsets) or offsets[-1] > len(self.text)):
            raise ValueError("marks must be in the order of the text, and inside it")
        return self

    @model_validator(mode="after")
    def _spans_fit(self) -> Self:
        for layer, spans in (self.layers or {}).items():
            for start, end in spans:
                if not start <= end <= len(self.text):
                    raise ValueError(
                        f"the {layer} span {start} to {end} is reversed, or outside the text of "
                        f"{len(self.text):,} code points"
                    )
        return self


class WorkFilter(Request):
    """Which works to list. A work must pass every field that is given, and any one value of a list."""

    language: list[Language] = []
    """Only works in these languages."""
    category: list[Label] = []
    """Only works of these categories."""
    access: list[AccessLabel] = []
    """Only works with these access labels."""
    external_id: list[Iri] = []
    """Only the works with these external ids."""
    title: Label | None = None
    """Only works whose title contains this, in any case."""
    author: Label | None = None
    """Only works whose author contains this, in any case."""
    lacks_pass: Pass | None = None
    """Only works that have not had this pass."""
    find: Label | None = None
    """Only works that have each of these words in their id or details, in any spelling or script."""


ALL_WORKS = WorkFilter()
