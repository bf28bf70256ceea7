"""Where a passage comes from, and where it went."""

from typing import Literal

from tendrel.language import Language
from tendrel.records.base import Difference, Open, Record, Span

Direction = Literal["from", "to"]
DirectionReason = Literal["date", "name", "frame", "shape", "terms"]
SourceReason = Literal[
    "named", "earliest", "verse", "unquoted", "wording", "lemma", "later", "quoted", "edition"
]


class Source(Record):
    """Where a quotation or a piece of root text may be from."""

    target: Span
    """The passage that may be quoted."""
    title: str | None
    """The work's title."""
    share: float
    """From 0 to 1: the share of the quotation's tokens that the passage has."""
    named: bool
    """Whether the words before the quotation name this work, or its author."""
    secondhand: bool
    """Whether the passage seems to be a quotation there too."""
    differences: list[Difference]
    """Where the quotation and the passage differ in wording."""
    date: str | None = None
    """The work's date as the catalogue gives it."""
    role: Open[Literal["source", "fellow"]] = "source"
    """A `fellow` quoter has the passage from elsewhere too. If it comes first, the source is missing."""
    reasons: list[Open[SourceReason]] = []
    """Why it stands where it does. For it: the book has `named` it, it is the `earliest` by date, the passage
    stands in a run of `verse`, it is `unquoted` there, it has the closest `wording`, or a `lemma` gives its
    first and last words. Against it: it is `later` than the book, the passage is `quoted` there too, or it is
    another `edition` of the book's words."""


class Candidate(Record):
    """A work that a name may stand for."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    quotations: int
    """How many of the quotations under this name have a parallel in the work."""


class CitedWork(Record):
    """A name by which a book cites a work."""

    name: str
    """As the book most often writes it."""
    work: str | None
    """The id of the work that it stands for. Null if the library lacks the work, or if several fit."""
    count: int
    """How often the book has the name."""
    title: str | None
    """The title of `work`."""
    status: Open[Literal["found", "ambiguous", "lacking"]]
    """Whether one work fits the name, or several do, or the library has none."""
    candidates: list[Candidate]
    """The works that fit the name, the likeliest first."""
    places: list[Span]
    """Each place where the book has the name."""

    @property
    def candidate_ids(self) -> str:
        return "; ".join(it.work for it in self.candidates)

    @property
    def citations(self) -> str:
        return "; ".join(it.ref for it in self.places)


class Attestation(Record):
    """One place where the library has a passage."""

    target: Span
    """The passage as that work has it."""
    date: str | None
    """The work's date as the catalogue gives it. Null if it has none."""
    title: str | None
    """The work's title."""
    score: float
    """From 0 to 1: the share of the traced passage that it matches, or for a translation the chance that it
    is right."""
    year: int | None
    """The middle year of the date, by which the list is sorted. An undated work has null, and comes last."""
    author: str | None
    """The work's author or translator."""
    language: Open[Language]
    """The work's language."""
    kind: Open[Literal["exact", "literal", "semantic", "translation"]]
    """Whether it has the same words, nearly the same, other words, or another language's."""
    wording: int
    """Places with the same wording have the same number. They count from 1, in the order of the list."""
    quoted: bool
    """Whether the work shows the passage to be a quotation."""
    differences: list[Difference]
    """Where it differs from the traced passage, which is their `source`. A translation has none."""

    @property
    def changes(self) -> str:
        return "; ".join(f"{it.source.text or '∅'} ] {it.target.text or '∅'}" for it in self.differences)


class QuotedPassage(Record):
    """A passage that other works quote."""

    source: Span
    """The passage, in the work that was asked about, or else in the work that seems to have it first."""
    title: str | None
    """That work's title."""
    date: str | None
    """That work's date as the catalogue gives it."""
    secondhand: bool
    """Whether it is a quotation there too, since the library lacks its source."""
    count: int
    """How many works quote it."""
    works: list[str]
    """Their ids, the earliest first and undated ones last."""

    @property
    def work_ids(self) -> str:
        return "; ".join(self.works)
