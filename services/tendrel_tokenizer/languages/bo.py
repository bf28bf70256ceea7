"""Tibetan: a token is a syllable."""

import re

import numpy as np

from tendrel.lang.bo import syllables
from tendrel.runtime.arrays import Array

# Every kind of shad, and the space, which stands in for a shad after ཀ and ག.
CLAUSE_MARKS = "\u0f08\u0f0d\u0f0e\u0f0f\u0f10\u0f11\u0f12\u0f14 "
STOP_WORDS = syllables.PARTICLES

_DOUBLE_SHAD = 0x0F0E
_OPEN_SYLLABLE = re.compile("(?P<stem>.|.*[\u0f72-\u0f7d\u0f90-\u0fbc]|.+(?=འ$))འ?")
_ATTACHED_PARTICLES = ("འི", "འོ", "འམ", "འང", "ར", "ས")


split = syllables.split
fold = syllables.fold


def close_sentences(points: Array, marks: Array) -> Array:
    """A second shad does, of which the first may be implied by ཀ or ག. It ends a line of verse too."""
    is_second = (np.diff(marks, prepend=-2) == 1) & (points[marks] != ord(" "))
    return np.asarray(is_second | (points[marks] == _DOUBLE_SHAD))


def inflections(form: str) -> list[str]:
    """A syllable that ends in a vowel takes some particles into itself."""
    if not (open_syllable := _OPEN_SYLLABLE.fullmatch(form)):
        return []
    return [open_syllable["stem"] + particle for particle in _ATTACHED_PARTICLES]
