"""Layers, outlines and corrections."""

from datetime import datetime

from tendrel.options import (
    Action,
    Layer,
    Origin,
)
from tendrel.records.base import Open, Record, Span
from tendrel.records.history import Source


class Annotation(Record):
    """A span that the tagger has marked in a text."""

    layer: Open[Layer]
    """The layer that the span belongs to."""
    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """The offset just past its end, in code points."""
    text: str
    """The text from `start` to `end`."""
    confidence: float
    """From 0 to 1: the mean probability of its tokens, or for an LLM how closely its anchors match."""
    model: str
    """The name of the model that marked it."""


class LayerSpan(Span):
    """A span of a stored work's layer."""

    layer: str
    """One of the tagger's seven layers, or the name that the book's own file gave the layer."""
    origin: Open[Origin]
    """Whether the tagger, the book's file or a correction made it."""
    confidence: float | None
    """From 0 to 1: how sure the tagger is. Null for a span that people have marked."""
    model: str | None
    """The name of the model that predicted it."""
    correction: int | None
    """The id of the correction that last touched it."""
    sources: list[Source] | None = None
    """Where a quotation or root text may be from, the likeliest first. Null unless asked for."""


class Section(Record):
    """A heading, with what stands under it."""

    title: str
    """The words of the heading."""
    layer: Open[Layer]
    """`chapter` or `sabche`."""
    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """Where the next heading of the same or a higher level begins."""
    ref: str
    """The citation of its beginning."""
    sections: list["Section"]
    """The sections under it."""


class Correction(Record):
    """What a person has said of one span of a layer."""

    id: int
    """The number by which it can be undone."""
    work: str
    """The work's id."""
    revision: int
    """The number of the work's revision that the offsets belong to."""
    action: Open[Action]
    """What was done to the span."""
    layer: Open[Layer]
    """The layer that the span belongs to."""
    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """The offset just past its end, in code points."""
    to_start: int | None
    """For a move, where the span now begins."""
    to_end: int | None
    """For a move, the offset just past the span's new end."""
    text: str
    """The span's text when it last had a place. For a move, the text of its new place."""
    placed: bool
    """False if the text has been replaced, and the new one lacks this passage."""
    by: str | None
    """The id of the key that made it."""
    created_at: datetime
    """When it was made."""
