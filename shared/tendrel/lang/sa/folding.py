"""A syllable's form is its skeleton, and its sense tells apart most of the syllables that share one."""

import unicodedata
from functools import lru_cache

import numpy as np

from tendrel.lang import Folded
from tendrel.lang.sa._sounds import Syllables, read_syllables
from tendrel.lang.sa._spelling import UNIT, VOWEL_RUN, respell, skeleton
from tendrel.lang.sa.letters import IF_DECLARED, RANGES
from tendrel.lang.sa.splitting import split
from tendrel.runtime.arrays import Array, ranges

REPETITION_MARKS = ""
SENSES = 7

# Sounds that can share a skeleton have different weights. So a sense changes with any one sound.
_WEIGHTS = {
    sound: weight
    for weight, sounds in enumerate(("ākgcjtdpbnsE", "oīūhṣṇ", "Oṭḍśrñ", "ṛyṅḷ", "ṝvṃ", "mlḥ"), 1)
    for sound in sounds
}


def normalize(written: str) -> str:
    return unicodedata.normalize("NFC", written).lower()


@lru_cache(1 << 17)
def fold(written: str) -> list[Folded]:
    """Take the sounds of one syllable, with the consonants on both of its sides, as `sandhi` gives them."""
    before, vowel, after = VOWEL_RUN.split(respell(written))[:3]
    own = _parted(before)[1] + vowel + _parted(after)[0]
    return [Folded(0, skeleton(before, vowel), 1 + sum(_WEIGHTS.get(it, 0) for it in own) % SENSES)]


@lru_cache(1 << 14)
def _parted(cluster: str) -> tuple[str, str]:
    """The consonant that closes the syllable before, and those that open the next."""
    first, *others = UNIT.findall(cluster) or [""]
    return (first, "".join(others)) if others else ("", first)


def syllables_of(text: str) -> Syllables:
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    is_letter = np.zeros(len(points), bool)
    for low, high in RANGES + IF_DECLARED:
        is_letter |= (low <= points) & (points <= high)
    offsets = ranges(*split(text, points, is_letter))
    return read_syllables(points[offsets], offsets)


def folded_tokens(text: str) -> list[str]:
    return [fold(it)[0].form for it in syllables_of(text).spelt()]


def open_senses(letters: Array, is_query: bool) -> Array:
    """A query is confirmed by its letters instead; see `sandhi.sought`."""
    return np.full(len(letters), is_query)


def respellings(query: str) -> list[str]:
    return []
