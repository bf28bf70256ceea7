"""Syllables that take no heed of spaces, and queries whose ends their neighbours may have changed."""

import numpy as np

from tendrel.lang import Closeness, Recut, Sought
from tendrel.lang.sa._seams import seam_fault
from tendrel.lang.sa._sought import SoughtSounds
from tendrel.lang.sa._sounds import IS_CODA, read_syllables
from tendrel.runtime.arrays import Array, ranges

__all__ = ["recut", "seam_fault", "sought"]

_OTHER_SCRIPTS = 0xF00
"""From here on, only the Latin letters and the punctuation up to U+206F can stand inside a token."""


def recut(points: Array, starts: Array, ends: Array) -> Recut | None:
    """A token's offsets keep to the word that has its vowel, though its sounds may begin before it."""
    offsets = ranges(starts, ends)
    syllables = read_syllables(points[offsets], offsets)
    firsts, lasts = syllables.with_consonants()
    vowels = syllables.offsets[syllables.nuclei]
    is_start = np.zeros(len(points), np.int32)
    is_start[starts] = 1
    word_at = np.cumsum(is_start, dtype=np.int32) - 1
    words = word_at[vowels]
    before = np.append(-1, words)[:-1]
    # A word without a vowel of its own, as hy is, goes with the next unless punctuation parts them.
    is_apart = (starts[words] - ends[words - 1] > 1) & (before >= 0)
    opening = starts[np.where(is_apart, words, np.minimum(before + 1, words))]
    inside = syllables.offsets[firsts + IS_CODA[syllables.sounds[firsts]]]
    begins = np.where(words == before, np.maximum(inside, np.append(0, vowels + 1)[:-1]), opening)
    following = np.append(begins, len(points))[1:]
    stops = np.minimum(following, ends[word_at[following - 1]])
    # No token reaches across one of another language.
    rows = np.flatnonzero(points >= _OTHER_SCRIPTS)
    foreign = np.concatenate([[-1], rows[(points[rows] < 0x1E00) | (points[rows] > 0x206F)], [len(points)]])
    place = np.searchsorted(foreign, vowels)
    begins, stops = np.maximum(begins, foreign[place - 1] + 1), np.minimum(stops, foreign[place])
    return Recut(begins, stops, syllables.points, firsts, lasts)


def sought(query: str, closeness: Closeness) -> Sought | None:
    return SoughtSounds(query, closeness)
