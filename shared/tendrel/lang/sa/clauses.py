"""Where clauses and sentences end: at daṇḍas however they are typed, and at modern punctuation."""

import numpy as np

from tendrel.runtime.arrays import Array

MARKS = "।॥|/.,;:?!—…"
STOPS = "।॥"
PAUSE = ","
OPENING = ""
MARKS_SENTENCES = True


def close_sentences(points: Array, marks: Array) -> Array:
    return np.isin(points[marks], [ord(mark) for mark in "।॥|/.;:?!"])
