"""The written words, without what editors have put between them. `sandhi` cuts them into syllables."""

import numpy as np

from tendrel.lang.sa._apparatus import find_apparatus
from tendrel.lang.sa._sounds import APOSTROPHES
from tendrel.runtime.arrays import Array, runs

_JOINERS = (0x200C, 0x200D)  # which choose the shape of a conjunct


def split(text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
    is_text = is_letter & ~find_apparatus(text, points, is_letter)
    for sign in (*map(ord, APOSTROPHES), *_JOINERS):  # an avagraha belongs to the word after it
        if chr(sign) in text:
            rows = np.flatnonzero(points[:-1] == sign)
            is_text[rows] = is_text[rows + 1]
    return runs(is_text)
