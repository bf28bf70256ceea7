"""Counterparts and sentence alignments."""

from collections.abc import Sequence
from typing import Any, Self

from tendrel.records.base import Record, Span


class Counterpart(Record):
    """A work in another language that may translate the same text."""

    work: str
    """The work's id."""
    title: str | None
    """The work's title."""
    category: str | None
    """The work's category, such as a division of a canon."""
    score: float
    """From 0 to 1: how much of the first work it has in the same order, weighted by how closely."""
    share: float
    """From 0 to 1: the share of the first work's sampled passages that it has in the same order."""
    start: int
    """Where the corresponding part of this counterpart begins, in code points."""
    end: int
    """The offset just past that part."""
    ref: str
    """The citation of that part's beginning."""


class Alignment(Record):
    """A summary of the sentence alignment of two works."""

    chinese: str
    """The id of the Chinese work."""
    tibetan: str
    """The id of the Tibetan work."""
    model: str
    """The name of the encoder that aligned them."""
    pairs: int
    """How many rows have text on both sides."""
    omissions: int
    """How many rows have text on one side only."""
    sections: int
    """How many stretches there are in which both works run in the same order."""
    chinese_share: float
    """From 0 to 1: the share of the Chinese work's tokens that has a partner."""
    tibetan_share: float
    """From 0 to 1: the share of the Tibetan work's tokens that has a partner."""
    score: float
    """From 0 to 1: the mean score of the pairs. Under 0.1, the works hardly translate one text."""

    @property
    def works(self) -> tuple[str, str]:
        """In the order of their languages."""
        return self.chinese, self.tibetan

    @classmethod
    def between(cls, works: Sequence[str], shares: Sequence[float], **figures: Any) -> Self:
        """`works` and `shares` are in the order of the languages."""
        return cls(
            chinese=works[0], tibetan=works[1], chinese_share=shares[0], tibetan_share=shares[1], **figures
        )


class SentencePair(Record):
    """One or more sentences on each side, with their punctuation. An omission has one side only."""

    chinese: Span | None
    """The Chinese sentences, or null if the Tibetan has no partner."""
    tibetan: Span | None
    """The Tibetan sentences, or null if the Chinese has no partner."""
    score: float | None
    """From 0 to 1: the chance that the two sides translate each other. Null for an omission."""
    section: int
    """The number of its section, from 1. Within a section, both works run in the same order."""

    @property
    def sides(self) -> tuple[Span | None, Span | None]:
        """In the order of their languages."""
        return self.chinese, self.tibetan

    @classmethod
    def between(cls, first: Span | None, second: Span | None, score: float | None, section: int) -> Self:
        return cls(chinese=first, tibetan=second, score=score, section=section)
