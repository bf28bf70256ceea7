"""Where Tibetan clauses and sentences end."""

import numpy as np

from tendrel.runtime.arrays import Array

# Every kind of shad, and the space, which stands in for a shad after ཀ and ག.
MARKS = "\u0f08\u0f0d\u0f0e\u0f0f\u0f10\u0f11\u0f12\u0f14 "
STOPS = "།༎༑༔"
PAUSE = " "
OPENING = "༁༂༃༄༅༆༇༈༺༼"
MARKS_SENTENCES = False
METRES = ((7, 4), (9, 4), (11, 4), (13, 4), (15, 4))

_DOUBLE_SHAD = 0x0F0E


def close_sentences(points: Array, marks: Array) -> Array:
    """A second shad does, of which the first may be implied by ཀ or ག. It ends a line of verse too."""
    is_second = (np.diff(marks, prepend=-2) == 1) & (points[marks] != ord(" "))
    return np.asarray(is_second | (points[marks] == _DOUBLE_SHAD))
