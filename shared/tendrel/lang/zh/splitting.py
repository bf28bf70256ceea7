"""Every character is a token, and so is the description of a character that Unicode lacks."""

import re
from collections.abc import Iterator

import numpy as np

from tendrel.lang.zh.letters import RANGES
from tendrel.runtime.arrays import Array, ranges

LONGEST_DESCRIPTION = 80
DEEPEST_SEQUENCE = 8
_HAN = "".join(f"{chr(low)}-{chr(high)}" for low, high in RANGES)
_PART = f"{_HAN}〓？?\u3021-\u3029\u3105-\u312f\u31c0-\u31e3"  # with numerals, Bopomofo and strokes
_OTHER_SIGNS = r"+*/@()\-A-Z\r\n\u2500-\u25ff\u3041-\u30ff\uffe0-\uffe6\ue000-\uf8ff\U000f0000-\U0010ffff"
"""A formula's operators, and what it may use for a shape: box drawing, kana and private characters."""
_OPERATORS = {chr(point): 2 for point in (*range(0x2FF0, 0x2FFE), 0x31EF)} | {
    "⿲": 3,
    "⿳": 3,
    "⿾": 1,
    "⿿": 1,
}
"""How many parts follow each of Unicode's ideographic description characters."""
_OPENINGS = [ord(sign) for sign in ("[", "&", *_OPERATORS)]
# CBETA's formula, such as [金*本] or [泳-永+幽], and the entities of CBETA, Kanripo and SAT.
_FORMULA = re.compile(
    rf"\[(?=[^]]*[-+*/@?？])(?=[^]]*[{_PART}])(?![^]]*[{_HAN}]{{2}})[{_PART}{_OTHER_SIGNS}]+\]"
)
_ENTITY = re.compile(r"&(?:CB|KR|MT|M|GT|SD|RJ)-?[0-9A-F]{4,6};")
_SEQUENCE_PART = re.compile(f"[{_PART}]")


def split(text: str, points: Array, is_letter: Array) -> tuple[Array, Array]:
    firsts, lasts = np.array(list(_descriptions(text, points)), np.int64).reshape(-1, 2).T
    begins = is_letter.copy()
    begins[ranges(firsts, lasts)] = False
    begins[firsts] = True
    starts = np.flatnonzero(begins)
    ends = starts + 1
    ends[np.searchsorted(starts, firsts)] = lasts
    return starts, ends


def _descriptions(text: str, points: Array) -> Iterator[tuple[int, int]]:
    end = 0
    for start in np.flatnonzero(np.isin(points, _OPENINGS, kind="table")).tolist():
        if start >= end and (length := _length(text[start : start + LONGEST_DESCRIPTION])):
            yield start, (end := start + length)


def _length(text: str) -> int:
    """The length of the description with which the text begins, or 0."""
    if text[0] not in _OPERATORS:
        found = _FORMULA.match(text) or _ENTITY.match(text)
        return found.end() if found else 0
    wanted = 1
    for length, sign in enumerate(text, 1):
        if sign not in _OPERATORS and not _SEQUENCE_PART.match(sign):
            break
        if (wanted := wanted + _OPERATORS.get(sign, 0) - 1) > DEEPEST_SEQUENCE:
            break
        if not wanted:
            return length
    return 0
