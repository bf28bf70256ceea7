"""Counts of hits, and distinctive wordings."""

from tendrel.options import (
    CountBy,
)
from tendrel.records.base import Record, Span


class Count(Record):
    """How many hits a search has in some works."""

    count: int
    """All hits: `exact` and `near` together."""
    exact: int
    """The hits that have the query's own wording, or that match its pattern."""
    near: int
    """The other hits: those with a particle attached, with some words changed, or reworded."""
    tokens: int
    """How many characters or syllables these works have, whether or not they have a hit."""
    rate: float
    """`count` for each 10,000 of `tokens`."""
    works: int
    """How many works were searched."""
    works_with_hits: int
    """How many of them have a hit."""
    query: int = 0
    """Which query was counted, from 0, where there are several."""


class WorkCount(Count):
    """How many hits a search has in one work."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    category: str | None
    """The work's category, such as a division of a canon."""
    author: str | None
    """The work's author or translator."""
    date: str | None
    """The work's date as the catalogue gives it."""
    century: int | None
    """The century of its date's middle year: 7 for 601 to 700, and negative BCE. Null if it is undated."""


class GroupCount(Count):
    """How many hits a search has in the works of one category, author or century."""

    name: str | int | None
    """The category, the author, or the number of the century. Null for the works that have none."""


class Counts(Record):
    """A search's hits, counted in every way. Each list sums to the total."""

    total: Count
    """Of all the works that were searched."""
    by_work: list[WorkCount]
    """Each work that has a hit, the most hits first."""
    by_category: list[GroupCount]
    """Each category that has a hit, the most hits first."""
    by_author: list[GroupCount]
    """Each author who has a hit, the most hits first."""
    by_century: list[GroupCount]
    """Each century that was searched, with or without a hit: the earliest first, and undated works last."""

    def by(self, grouping: CountBy | str) -> list[WorkCount] | list[GroupCount]:
        rows: list[WorkCount] | list[GroupCount] = getattr(self, f"by_{CountBy(grouping)}")
        return rows


class DistinctiveWording(Record):
    """A run of tokens by which a set of works differs from another."""

    text: str
    """Its tokens as they are first written, without punctuation."""
    length: int
    """Its length, in characters or syllables."""
    keyness: float
    """The log-likelihood G² of `count` and `shared_count` together, against `against_count`. The higher it
    is, the less the difference looks like chance. It is negative if the others have the higher rate."""
    count: int
    """How often the first set of works has it."""
    works: int
    """How many works of the first set have it."""
    rate: float
    """`count` for each 10,000 tokens of the first set."""
    shared_count: int | None
    """How often the works that it is shared with have it. Null if none were chosen."""
    shared_works: int | None
    """How many of those works have it."""
    against_count: int
    """How often the works that it is set against have it."""
    against_rate: float
    """`against_count` for each 10,000 tokens of those works."""
    first: Span
    """Its first place in the first set."""


class WorkSet(Record):
    """The size of a set of works."""

    works: int
    """How many works it has."""
    tokens: int
    """How many characters or syllables they have."""


class Distinctive(Record):
    """The wordings that tell sets of works apart."""

    items: list[DistinctiveWording]
    """As many wordings as were asked for, the highest keyness first."""
    total: int
    """How many wordings there are, including those past the limit."""
    works: WorkSet
    """The first set: the works whose wordings are listed."""
    shared_with: WorkSet | None
    """The works that share the wordings, if any were chosen."""
    against: WorkSet
    """The works that the wordings are set against."""
