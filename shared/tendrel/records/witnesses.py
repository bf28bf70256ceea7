"""Collations, and the network of works."""

from typing import Literal

from tendrel.language import Language
from tendrel.records.base import Open, Record, Span
from tendrel.records.history import DirectionReason

RowKind = Literal["agreement", "spelling", "variant", "omission", "moved", "sentence"]
Relation = Literal["duplicates", "contains", "part_of", "overlaps"]


class CollationRow(Record):
    """What each witness has at one place. In order, a witness's spans hold all of its text once."""

    number: int
    """The row's place in the whole table, from 1."""
    kind: Open[RowKind]
    """In an `agreement` all witnesses have the same words, and in a `spelling` they write them differently.
    A `variant` has different words. Some witnesses lack an `omission`, and have a `moved` row elsewhere. A
    `sentence` is what each of several translations says at one place."""
    readings: dict[str, Span | None]
    """Each witness's reading, by its `name`. Null if it has nothing here."""
    groups: list[list[str]]
    """The witnesses that have a reading, with those that read alike together."""
    moved: dict[str, Span]
    """For a witness that has nothing here, the place where it has these words instead."""


class CollatedWitness(Record):
    """One of the witnesses of a collation."""

    name: str
    """What the rows call it: its work's id, or `WORK:START-END` if another witness is of the same work."""
    work: str
    """The work's id."""
    revision: int
    """The number of the work's revision that the offsets belong to."""
    title: str | None
    """The work's title."""
    date: str | None
    """The work's date as the catalogue gives it."""
    language: Open[Language]
    """The language of most of the work's tokens."""
    start: int
    """Where the collated text begins, in code points from 0."""
    end: int
    """The offset just past its end."""
    tokens: int
    """How many characters or syllables the collated text has."""
    agreement: dict[str, float]
    """For each other witness, from 0 to 1: the share of this one's tokens that lie in rows where the two read
    alike. In a collation by sentence, in rows where both have text."""


class Collation(Record):
    """A summary of a collation."""

    by: Open[Literal["word", "sentence"]]
    """What the rows are made of."""
    witnesses: list[CollatedWitness]
    """In the order in which they were named. The first is the base text of an apparatus."""
    rows: int
    """How many rows the whole table has."""
    kinds: dict[str, int]
    """How many rows there are of each kind that occurs."""


class Place(Record):
    """Where a book has another work's text, and which part of that work it is."""

    start: int
    """The offset in the book where it begins, in code points from 0."""
    end: int
    """The offset just past its end."""
    citation: str
    """The citation of that range."""
    other_start: int
    """Where the same text begins in the other work."""
    other_end: int
    """The offset just past its end there."""
    other_citation: str
    """The citation of that range."""


class Overlap(Record):
    """A known work that a book duplicates, contains, is a part of, or has a long section of."""

    book: str
    """The id of the work that was asked about."""
    relation: Open[Relation]
    """The book `contains` the other work if it has 70% of it, is `part_of` it if that has 70% of the book,
    and `duplicates` it if both hold. Otherwise it only `overlaps` it, in a long section."""
    work: str
    """The other work's id."""
    title: str | None
    """The other work's title."""
    date: str | None
    """The other work's date as the catalogue gives it."""
    share: float
    """From 0 to 1: the share of the book that lies in parallels which follow each other in both works."""
    other_share: float
    """From 0 to 1: the same share of the other work."""
    similarity: float
    """From 0 to 1: the mean similarity of those parallels, weighted by their length."""
    is_scattered: bool
    """Whether other text lies between its pieces, as a commentary's lies between the verses of its root."""
    places: list[Place]
    """In the order of the book. A work that it has twice has two."""

    @property
    def citations(self) -> str:
        """Of the `places` in the book, for one cell of a spreadsheet."""
        return "; ".join(it.citation for it in self.places)

    @property
    def other_citations(self) -> str:
        """The same in the other work."""
        return "; ".join(it.other_citation for it in self.places)


class NetworkWork(Record):
    """A work in the network."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    category: str | None
    """The work's category, such as a division of a canon."""
    date: str | None
    """The work's date as the catalogue gives it."""
    year: int | None
    """The middle of that date, and negative if it is BCE. Null for an undated work."""
    language: Open[Language]
    """The language of most of the work's tokens."""
    tokens: int
    """How many characters or syllables it has."""
    edition_of: str
    """The id of the work that stands for all editions of its text: the earliest, which may be this one."""


class NetworkLink(Record):
    """Two works that share wording which is not stock."""

    source: str
    """The id of the work that draws on the other, if that is known."""
    target: str
    """The id of the work that is drawn on."""
    reason: Open[DirectionReason] | None
    """The chief evidence that `source` draws on `target`. Null if it is not known which draws on which."""
    relation: Open[Relation] | None
    """What `source` is to `target`, as in a book's contents. Null if they only share passages."""
    parallels: int
    """How many parallels `source` has with `target`."""
    shared_characters: int
    """The code points of `source` that lie in those parallels, each counted once."""
    share: float
    """From 0 to 1: `shared_characters` as a share of `source`."""
    target_share: float
    """From 0 to 1: the share of `target` that lies in its parallels with `source`."""


class Network(Record):
    """Works, joined by who draws on whom."""

    works: list[NetworkWork]
    """The earliest first, and the undated last."""
    links: list[NetworkLink]
    """The strongest first. Two texts have one link, between their earliest editions that share wording. Last
    come the links that join the editions of one text, whose relation is `duplicates`."""
    weaker_links: int
    """How many further pairs of texts share wording, but too little to be among the links."""
    uncounted: int
    """How many of the works have not been counted yet, and so have no links. Asking again counts more."""
