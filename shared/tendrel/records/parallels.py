"""Parallels and formulas, and their sums."""

from pydantic import Field

from tendrel.options import (
    Kind,
)
from tendrel.records.base import Difference, Open, Record, Span
from tendrel.records.history import Direction, DirectionReason
from tendrel.text.dates import Period


class Parallel(Record):
    """A passage that two works share, or that one work has twice."""

    source: Span
    """The passage in the work that was asked about."""
    target: Span
    """The passage in the other work."""
    similarity: float
    """From 0 to 1: one less the Levenshtein distance in folded tokens, as a share of the longer span."""
    length: int
    """The length of the shorter span, in characters or syllables. A listed term counts as one."""
    cooccurrences: int
    """How many other parallels contain the source span, give or take two tokens."""
    kind: Open[Kind]
    """The pass that found it: `literal` for shared wording, and `semantic` for rewording."""
    model: str | None
    """The names of the models that found a semantic parallel. Null for a literal one."""
    stock: bool = False
    """Whether it is stock wording: a refrain, formula, colophon, title or commentator's scaffolding."""
    direction: Open[Direction] | None = None
    """`from` if the target has the passage first, and `to` if the work that was asked about does. The one may
    still have it through a third. Null without evidence, for stock wording, and where both quote it."""
    direction_reason: Open[DirectionReason] | None = None
    """The evidence: the works' dates, a name that one gives the other, the frames of quotations, the works'
    shape, or the age of their terms."""
    differences: list[Difference] | None = Field(None, exclude_if=lambda value: value is None)
    """Where the two spans differ in wording. It is there only if it was asked for."""
    evidence: int | None = Field(None, exclude_if=lambda value: value is None)
    """For a reworded parallel, if it was asked for: the bits by which its shared and synonymous tokens
    outweigh its differences. An average token is worth 9."""


class Formula(Record):
    """A stock phrase."""

    source: Span
    """Its first place in the work. An exact search for its text lists every place."""
    length: int
    """Its length, in characters or syllables."""
    count: int
    """How often it occurs in the whole library."""


class Relative(Record):
    """Another work, and how much the work that was asked about shares with it."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    category: str | None
    """The work's category, such as a division of a canon."""
    parallels: int
    """How many parallels are counted."""
    shared_characters: int
    """The code points of the work asked about that lie in those parallels, each counted once."""
    share: float
    """From 0 to 1: `shared_characters` as a share of the work asked about."""


class Share(Record):
    """What a work shares with one other work, with a category's works of one period, or with a period."""

    name: str | None
    """The work's id, the category or the period. Null for the works that have no category."""
    period: Open[Period]
    """When the other works were written, compared with the work asked about."""
    title: str | None
    """The other work's title, if the row is of one work."""
    date: str | None
    """The other work's date, if the row is of one work."""
    works: int
    """How many other works the row sums up."""
    parallels: int
    """How many parallels are counted."""
    shared_characters: int
    """The code points of the work asked about that lie in those parallels, each counted once."""
    share: float
    """From 0 to 1: `shared_characters` as a share of the work asked about."""


class Coverage(Record):
    """A range of a work in equal bins. Bin `i` of `n` begins at `start + (end - start) * i // n`."""

    revision: int
    """The number of the work's revision that the offsets belong to."""
    start: int
    """The offset where it begins, in code points from 0."""
    end: int
    """The offset just past its end, in code points."""
    parallels: int
    """How many parallels overlap the range."""
    depths: list[float]
    """For each bin, how many parallels lie over a code point, on average."""
    shares: list[float]
    """For each bin, the share of its code points that lies in any parallel, from 0 to 1."""


class Links(Record):
    """Where two works correspond, without their text: their parallels, or their aligned sentences."""

    total: int
    """How many links there are, including those past the limit."""
    rows: list[tuple[int, int, int, int]]
    """The longest links, in the order of the first work: the start and end there, then in the other."""
