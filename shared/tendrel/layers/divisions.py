"""The chapters and fascicles that a text names itself, in its colophons or its headings."""

from bisect import bisect_left
from collections.abc import Sequence

from tendrel.lang import Division
from tendrel.language import Language
from tendrel.text.pages import reflow
from tendrel.text.titles import TITLE_PAGE, own_titles

CHAPTER_RULE = "divisions"
"""What such a chapter's span has in place of a model's name."""
RULE_CONFIDENCE = 0.95
LEAST_REACH = 0.5
"""Colophons must run over this share of a book, which may otherwise be a collection with one such work."""
NEAR = 100
"""A title within so many code points after a colophon opens the next chapter."""


def read_divisions(text: str, language: Language) -> list[Division]:
    plain = reflow(text)

    def restored(it: Division) -> Division:
        start, last, close = plain.origins[[it.start, it.end - 1, (it.closes_at or 1) - 1]].tolist()
        return it._replace(start=start, end=last + 1, closes_at=it.closes_at and close + 1)

    return list(map(restored, language.rules.headings.divisions(plain.text)))


def chapters_by_rule(divisions: Sequence[Division], titles: Sequence[int], length: int) -> list[Division]:
    """The chapters that take the place of the tagger's, whose `titles` begin at these sorted offsets.

    There are none in an edition that has put a title before each chapter as well.
    """
    chapters = [it for it in divisions if not it.is_fascicle]
    if not (closes := [it.closes_at for it in chapters if it.closes_at]):
        return chapters
    followed = sum(
        bisect_left(titles, at - NEAR // 10) < bisect_left(titles, at + NEAR) for at in closes[:-1]
    )
    most_titles = len(closes) * (2 if _is_whole(chapters) else 1) + 2
    is_titled = followed > (len(closes) - 1) / 2 or len(titles) > most_titles
    return [] if is_titled or closes[-1] < LEAST_REACH * length else chapters


def is_edition(text: str, titles: Sequence[int], language: Language) -> bool:
    """Whether an editor's title opens the text. A work of the canon opens with its Sanskrit title instead."""
    return (
        bool(titles) and titles[0] < TITLE_PAGE and not own_titles(text[: titles[0] + NEAR // 10], language)
    )


def _is_whole(chapters: Sequence[Division]) -> bool:
    """Whether the numbers run from the first chapter on, with few gaps."""
    numbers = [it.number or 0 for it in chapters]
    return len(numbers) > 2 and numbers[0] <= 2 and len(numbers) >= 0.8 * max(numbers)
