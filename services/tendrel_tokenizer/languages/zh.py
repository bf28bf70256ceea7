"""Chinese: a token is a character."""

import unicodedata
from functools import cache
from importlib.resources import files

import numpy as np

from tendrel.runtime.arrays import Array

# Not the line break: the Taishō's lines break in mid-word.
CLAUSE_MARKS = "。．，、；：？！｡､.,;:?!\u3000"

STOP_WORDS = [
    *"之乎者也矣焉哉耶兮",  # particles
    *"而則乃故以於于與及且若如雖由為所",  # conjunctions and prepositions
    *"此是彼其斯何諸等",  # pronouns and plurals
    *"亦又復皆即既已當應",  # adverbs
    *"曰云言謂",  # verbs that open a quotation
]


def split(text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
    starts = np.flatnonzero(is_letter)
    return starts, starts + 1


def close_sentences(points: Array, marks: Array) -> Array:
    return np.isin(points[marks], [ord(mark) for mark in "。．；：？！｡.;:?!"])


def fold(written: str) -> str:
    character = unicodedata.normalize("NFKC", written)
    return _variants().get(character, character)


def inflections(form: str) -> list[str]:
    return []


@cache
def _variants() -> dict[str, str]:
    lines = (files(__package__) / "zh-variants.txt").read_text(encoding="utf-8").splitlines()
    return {variant: line[0] for line in lines if not line.startswith("#") for variant in line[1:]}
