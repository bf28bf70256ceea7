"""The structure of a Tibetan book: its sabche, its colophons and its metre."""

from tendrel.lang import Lemma
from tendrel.lang.bo._colophons import division, divisions
from tendrel.lang.bo._metre import verse_lines
from tendrel.lang.bo._sabche import find_heading, name, steps

__all__ = ["citations", "division", "divisions", "find_heading", "lemmas", "name", "steps", "verse_lines"]


def lemmas(text: str) -> list[Lemma]:
    return []


def citations(text: str) -> list[tuple[int, str]]:
    return []
