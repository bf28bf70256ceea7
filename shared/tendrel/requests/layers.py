"""Tagging, reading and correcting layers."""

from typing import Annotated, Self

from pydantic import (
    Field,
    model_validator,
)

from tendrel.options import (
    Action,
    Layer,
    LayerSort,
    Origin,
)
from tendrel.requests.base import LayerName, Offset, Request

DEEPEST_LEVEL = 40
"""Outlines in print reach about 30 levels."""


class Annotating(Request):
    """A text to tag."""

    text: str
    """A Tibetan text. It is not stored."""
    layers: Annotated[list[Layer], Field(min_length=1)] = list(Layer)
    """The layers to mark."""
    private: bool = False
    """Keep the text from any language model, as the text of a restricted work is kept."""


class LayerFilter(Request):
    """Which spans of a work's layers to list."""

    layer: list[LayerName] = []
    """Only these layers."""
    origin: list[Origin] = []
    """Only spans of these origins. By default, all but `rejected`."""
    start: Offset | None = None
    """Only spans that overlap the work from this offset on."""
    end: Offset | None = None
    """Only spans that overlap the work before this offset."""
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0
    """The lowest confidence, from 0 to 1. What people have marked counts as 1."""
    max_confidence: Annotated[float, Field(ge=0, le=1)] = 1
    """The highest confidence, from 0 to 1."""
    sort: LayerSort = LayerSort.POSITION
    """The order of the spans."""
    sources: Annotated[int, Field(ge=0, le=10)] = 1
    """How many sources to give for each quotation and each piece of root text."""


ALL_LAYERS = LayerFilter()


class SeenSpan(Request):
    """The state of a span when an editor last read it."""

    correction: int | None
    """The span's `correction`: the id of the last one that touched it, or null if none had."""


class Edit(Request):
    """A correction. It names a span by its layer and its offsets."""

    revision: int
    """The revision that the offsets belong to. Any but the work's present one is refused."""
    action: Action
    """What to do to the span."""
    layer: Layer
    """The layer that the span belongs to."""
    start: Offset
    """The offset where it begins, in code points from 0."""
    end: Offset
    """The offset just past its end, in code points."""
    to_start: Offset | None = None
    """For a move, where the span is to begin."""
    to_end: Offset | None = None
    """For a move, the offset just past its new end."""
    seen: SeenSpan | None = None
    """If it is given, the edit is refused when somebody else has changed the span since."""
    level: Annotated[int, Field(ge=0, le=DEEPEST_LEVEL)] | None = None
    """For a chapter or a sabche, its level in the outline, from 1. 0 lets the numbering place it again."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if {self.to_start is None, self.to_end is None} != {self.action is not Action.MOVE}:
            raise ValueError("to_start and to_end are for a move, which needs both")
        if self.start >= self.end or (self.to_end is not None and self.to_end <= (self.to_start or 0)):
            raise ValueError("a span must end after it starts")
        is_heading = self.layer in (Layer.CHAPTER, Layer.SABCHE) and self.action is not Action.REJECT
        if self.level is not None and not is_heading:
            raise ValueError("a level is for a chapter or a sabche that is accepted, moved or added")
        return self
