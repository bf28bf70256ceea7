"""Where clauses and sentences end: at daṇḍas however they are typed, and at modern punctuation."""

import numpy as np

from tendrel.runtime.arrays import Array

MARKS = "।॥|/.,;:?!—…"
STOPS = "।॥"
PAUSE = ","
OPENING = ""
MARKS_SENTENCES = True
# The śloka, triṣṭubh, jagatī and vasantatilakā. Most editions mark only the halves of a verse.
METRES = ((16, 2), (22, 2), (24, 2), (28, 2), (8, 4), (11, 4), (12, 4), (14, 4))


def close_sentences(points: Array, marks: Array) -> Array:
    return np.isin(points[marks], [ord(mark) for mark in "।॥|/.;:?!"])
