"""Every character is a token."""

import numpy as np

from tendrel.runtime.arrays import Array


def split(text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
    starts = np.flatnonzero(is_letter)
    return starts, starts + 1
