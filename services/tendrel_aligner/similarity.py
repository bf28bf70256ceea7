"""How alike two spans are, in tokens."""

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from tendrel.runtime.arrays import Array, ranges

_PLANES = 0x100000
_FIRST_PLANE = 0x10000


def similarities(a: Array, b: Array, boxes: Array) -> Array:
    """float32[n]: the normalised Levenshtein similarity of the spans that boxes mark in two texts' ids."""
    spans_a, spans_b = _spans(a, boxes[:, 0], boxes[:, 1]), _spans(b, boxes[:, 2], boxes[:, 3])
    # With a hint, RapidFuzz widens a band from it, and long, close copies do not take quadratic time.
    distances = cpdist(spans_a, spans_b, scorer=Levenshtein.distance, score_hint=64)
    longer = np.maximum(boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 2])
    return np.asarray(1 - distances / longer, np.float32)


def overlaps(query: Array, b: Array, boxes: Array) -> Array:
    """float32[n]: twice the length of each box's common subsequence, divided by a total length.

    The total is the length of the whole query plus the length of the span in b.
    """
    spans_a, spans_b = _spans(query, boxes[:, 0], boxes[:, 1]), _spans(b, boxes[:, 2], boxes[:, 3])
    common = cpdist(spans_a, spans_b, scorer=LCSseq.similarity)
    return np.asarray(2.0 * common / (len(query) + boxes[:, 3] - boxes[:, 2]), np.float32)


def _spans(ids: Array, starts: Array, ends: Array) -> list[str]:
    """Return the spans as strings with one code point for each token.

    About one pair of syllables in a million gets the same code point.
    """
    points = ids[ranges(starts, ends)] % np.uint32(_PLANES) + np.uint32(_FIRST_PLANE)
    text = points.tobytes().decode("utf-32-le")
    bounds = np.cumsum(np.append(0, ends - starts)).tolist()
    return list(map(text.__getitem__, map(slice, bounds, bounds[1:])))
