"""The structure of a Chinese book: the headings of its chapters and fascicles, its verse and its lemmas."""

from tendrel.lang import Step
from tendrel.lang.zh._divisions import division, divisions
from tendrel.lang.zh._lemmas import lemmas
from tendrel.lang.zh._metre import verse_lines

__all__ = ["citations", "division", "divisions", "find_heading", "lemmas", "name", "steps", "verse_lines"]


def steps(heading: str) -> list[Step]:
    """The numbers of a Chinese outline are not read."""
    return [Step(name=name(heading))]


def name(written: str) -> frozenset[str]:
    return frozenset(written)


def find_heading(text: str, number: int) -> int | None:
    return None


def citations(text: str) -> list[tuple[int, str]]:
    return []
