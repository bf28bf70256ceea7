"""Where a passage comes from, and where it went."""

from tendrel.records.base import Difference, Record, Span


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
