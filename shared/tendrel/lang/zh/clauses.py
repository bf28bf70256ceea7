"""Where Chinese clauses and sentences end."""

import numpy as np

from tendrel.runtime.arrays import Array

# Not the line break: the Taishō's lines break in mid-word.
MARKS = "。．，、；：？！｡､.,;:?!\u3000"
STOPS = "。"
PAUSE = "，"
OPENING = "「『（〈《〔【"
MARKS_SENTENCES = True
# Prose too runs in clauses of four characters, so it takes many of them to show a verse.
METRES = ((5, 4), (7, 4), (6, 8))


def close_sentences(points: Array, marks: Array) -> Array:
    return np.isin(points[marks], [ord(mark) for mark in "。．；：？！｡.;:?!"])
