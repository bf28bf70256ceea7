"""What is measured of a box's two spans: how alike they are in tokens, their words, and their language."""

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Matrix, kernel, wide
from tendrel.text.tokens import CONTINUES_COMPOUND, ENDS_SENTENCE
from tendrel_aligner.boxes import PAIR
from tendrel_aligner.pairs import A, B, Pairs, side_of

_PLANES = 0x100000
_FIRST_PLANE = 0x10000
SENTENCE_SLACK = 2
"""Sandhi may change a token at either end of a quotation, or make one of two."""


def similarities(pairs: Pairs, boxes: Array) -> Array:
    """float32[n]: the normalised Levenshtein similarity of each box's two spans."""
    # With a hint, RapidFuzz widens a band from it, and long, close copies do not take quadratic time.
    distances = cpdist(*_strings(pairs, boxes), scorer=Levenshtein.distance, score_hint=64)
    longer = np.maximum(boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 2])
    return np.asarray(1 - distances / longer, np.float32)


def overlaps(pairs: Pairs, boxes: Array) -> Array:
    """float32[n]: twice the length of each box's common subsequence, divided by a total length.

    The total is the length of the whole of a, which is a query, plus the length of the span in b.
    """
    common = cpdist(*_strings(pairs, boxes), scorer=LCSseq.similarity)
    return np.asarray(2.0 * common / (pairs.table[0, A] + boxes[:, 3] - boxes[:, 2]), np.float32)


def _strings(pairs: Pairs, boxes: Array) -> tuple[list[str], list[str]]:
    """Return the spans in a and in b as strings, with one code point for each token.

    About one pair of syllables in a million gets the same code point.
    """
    bounds = np.cumsum(np.append(0, boxes[:, 1:4:2] - boxes[:, 0:4:2])).tolist()
    text = _code_points(pairs.table, boxes, bounds[-1]).tobytes().decode("utf-32-le")
    spans = list(map(text.__getitem__, map(slice, bounds, bounds[1:])))
    return spans[::2], spans[1::2]


@kernel
def _code_points(table: Matrix[np.int64], boxes: Matrix[np.int32], total: int) -> Array:
    """Return uint32[total]: each box's span in a, and then its span in b."""
    points, count = np.empty(total, np.uint32), 0
    for box in range(len(boxes)):
        for text in range(2):
            ids = side_of(table, wide(boxes[box, PAIR]), text * B).ids
            for position in range(boxes[box, 2 * text], boxes[box, 2 * text + 1]):
                points[count] = ids[position] % _PLANES + _FIRST_PLANE
                count += 1
    return points


@kernel
def shorter_lengths(table: Matrix[np.int64], boxes: Matrix[np.int32]) -> Array:
    """Return int32[n]: the words in the shorter span of each box."""
    lengths = np.empty(len(boxes), np.int32)
    for box in range(len(boxes)):
        for text in range(2):
            flags, words = side_of(table, wide(boxes[box, PAIR]), text * B).flags, 1
            for position in range(boxes[box, 2 * text] + 1, boxes[box, 2 * text + 1]):
                words += not flags[position] & CONTINUES_COMPOUND
            lengths[box] = min(words, lengths[box]) if text else words
    return lengths


@kernel
def first_languages(table: Matrix[np.int64], boxes: Matrix[np.int32]) -> Array:
    """Return uint8[n]: the language of each box's first token in a."""
    languages = np.empty(len(boxes), np.uint8)
    for box in range(len(boxes)):
        languages[box] = side_of(table, wide(boxes[box, PAIR]), wide(A)).languages[boxes[box, 0]]
    return languages


@kernel
def have_sentences(table: Matrix[np.int64], boxes: Matrix[np.int32], length: int) -> Array:
    """Return bool[n]: whether either span of each box has whole sentences of `length` tokens together."""
    have = np.zeros(len(boxes), np.bool_)
    for box in range(len(boxes)):
        for text in range(2):
            flags, first = side_of(table, wide(boxes[box, PAIR]), text * B).flags, -1
            start, end = boxes[box, 2 * text] - SENTENCE_SLACK, boxes[box, 2 * text + 1] + SENTENCE_SLACK
            for edge in range(max(start, 0), min(end, len(flags)) + 1):
                if edge == 0 or edge == len(flags) or flags[edge - 1] & ENDS_SENTENCE:
                    first = edge if first < 0 else first
                    have[box] |= edge - first >= length
    return have
