"""Which spellings are the same syllable."""

import re
import unicodedata

import numpy as np

from tendrel.lang import ANY_SENSE, Folded
from tendrel.runtime.arrays import Array

REPETITION_MARKS = ""
# Marks that can stand inside a syllable and leave it the same: emphasis, the tsa-phru, invisible joiners.
SILENT = "\u0f35\u0f37\u0f39\u00ad\u200b\u200c\u200d\u2060\ufeff"
LINE_BREAKS = "\r\n"
BLANKS = " \t"  # which may pad a line
_RESPELLINGS = str.maketrans(
    {"\u0f00": "ཨོཾ", "\u0f6a": "ར", "\u0f82": "\u0f7e", "\u0f83": "\u0f7e"}
    | dict.fromkeys(SILENT + LINE_BREAKS + BLANKS)
)


def normalize(written: str) -> str:
    return unicodedata.normalize("NFKD", written.translate(_RESPELLINGS))


def fold(written: str) -> list[Folded]:
    return [Folded(0, normalize(written), ANY_SENSE)]


def open_senses(letters: Array, is_query: bool) -> Array:
    return np.zeros(len(letters), bool)


def respellings(query: str) -> list[str]:
    return []


def folded_tokens(text: str) -> list[str]:
    return re.findall("[\u0f40-\u0fbc]+", normalize(re.sub(r"\s", "་", text)))
