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
    """The name of the model or the rule that predicted it."""
    correction: int | None
    """The id of the correction that last touched it."""
    sources: list[Source] | None = None
    """Where a quotation or root text may be from, the likeliest first. Null unless asked for."""


class MissingPart(Record):
    """A heading that the numbering calls for, and that is not marked."""

    number: int
    """Its ordinal among its siblings."""
    title: str | None
    """Its name, if the book lists the parts."""
    start: int
    """The offset from which to look for it, in code points from 0."""
    end: int
    """The offset before which it must begin."""
    ref: str
    """The citation of `start`."""


class Heading(Record):
    """The span of a layer that a section's title is read from. One sabche may hold several titles."""

    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """The offset just past its end, in code points."""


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
    number: int | None = None
    """Its ordinal among its siblings, if the book gives it or implies it."""
    parts: int | None = None
    """How many parts it announces."""
    heading: Heading | None = None
    """The span to correct. Null for a later title in the same span, which follows the first."""
    is_fascicle: bool = False
    """Whether it is a fascicle or a bam po, and no chapter. Its `layer` is `chapter` all the same."""
    is_placed_by_editor: bool = False
    """Whether a correction has set its level."""
    doubt: str | None = None
    """Why its place in the tree is unsure, in a sentence."""
    missing: list[MissingPart] = []
    """Its parts that are announced, or skipped by the numbering, and not found."""
    missing_before: list[MissingPart] = []
    """The same for its earlier siblings, if the section that announces them is not its parent here."""
    verses: int = 0
    """For a chapter, how many numbered verses it has."""


class Verse(Span):
    """A verse that is found by its metre."""

    number: str
    """Such as `24.18`, or `18` in a work without chapters. An opening homage is verse 0."""
    lines: int
    """How many lines it has, usually four."""


class RootText(Record):
    """A work that a commentary explains."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    passages: int
    """How many of the commentary's passages or lemmas are found in it."""
    share: float
    """From 0 to 1: the share of it that those passages cover."""


class RootTexts(Record):
    """The works that a commentary explains."""

    named: bool
    """True if an editor has named them, or has said that there is none. Otherwise they rest on evidence."""
    roots: list[RootText]
    """The works, the best attested first."""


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
    level: int | None = None
    """For a heading, the level in the outline that it was given, from 1. 0 takes back an earlier level."""
