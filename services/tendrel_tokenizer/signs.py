"""What texts have in any language: unreadable letters, marks of repetition, and notes in brackets."""

import numpy as np

from tendrel.runtime.arrays import Array, ranges, runs
from tendrel.text.tokens import LACUNA, code_points

LONGEST_NOTE = 2000
"""Brackets that are more code points apart than this are taken to be strays."""
DEEPEST_NOTE = 3

_LACUNAE = code_points("〓◇◆□■●\ufffd")
_OPENING, _CLOSING = code_points("(（༼"), code_points(")）༽")


def find_unreadable(points: Array) -> tuple[Array, Array, Array]:
    """The starts, ends and ids of the tokens that belong to no script, in the order of the text.

    A run of lacunae is one token, so that two damaged pages are no parallel. A character of a private use
    area is a token of its own.
    """
    starts, ends = runs(np.isin(points, _LACUNAE, kind="table"))
    private = np.flatnonzero(((points >= 0xE000) & (points < 0xF900)) | (points >= 0xF0000))
    ids = np.append(np.full(len(starts), ord(LACUNA), np.uint32), points[private])
    order = np.argsort(starts := np.append(starts, private))
    return starts[order], np.append(ends, private + 1)[order], ids[order]


def find_repeated(letters: Array, marks: str) -> tuple[Array, Array]:
    """The tokens that are marks of repetition, and the token that each repeats.

    `letters` has the first code point of each token. Two marks repeat two tokens, as in 善哉々々.
    """
    starts, ends = runs(np.isin(letters, code_points(marks)))
    copies = ranges(starts, ends)
    before = np.repeat(np.minimum(ends - starts, starts - np.append(0, ends)[:-1]), ends - starts)
    firsts = np.repeat(starts, ends - starts)
    originals = firsts - before + (copies - firsts) % np.maximum(before, 1)
    return copies[before > 0], originals[before > 0]


def are_in_notes(points: Array, starts: Array) -> Array:
    """Which of the tokens that begin at these offsets stand in round brackets."""
    brackets = np.flatnonzero(np.isin(points, np.append(_OPENING, _CLOSING), kind="table"))
    inside = np.zeros(len(starts), bool)
    for _ in range(DEEPEST_NOTE):  # the innermost pairs first
        opens = np.isin(points[brackets], _OPENING)
        pairs = np.flatnonzero(opens[:-1] & ~opens[1:] & (np.diff(brackets) <= LONGEST_NOTE))
        inside[ranges(*np.searchsorted(starts, (brackets[pairs], brackets[pairs + 1])))] = True
        brackets = np.delete(brackets, np.append(pairs, pairs + 1))
    return inside
