"""Which characters are forms of one another, by the tables that `scripts/build_variants.py` writes.

All that any script writes alike share a folded form, so that a simplified book meets its traditional twin:
云 and 雲 are both 云. Their senses tell them apart.
"""

import unicodedata
from functools import cache
from importlib.resources import files

import numpy as np

from tendrel.lang import ANY_SENSE, Folded
from tendrel.lang.zh.letters import RANGES
from tendrel.runtime.arrays import Array

REPETITION_MARKS = "々〻"
NEIGHBOURS = 100
"""The script of a character is judged by so many on each side, since a book may quote in another script."""

_STANDS_FOR_OTHERS, _SHOWS_SCRIPT, _SHOWS_OTHER_SCRIPT = 1, 2, 4
# What the characters of each script also stand for, where the models know that by an id of its own.
_OUTSIDE_THE_FAMILY = [
    [str.maketrans("复借", "覆藉")],
    [str.maketrans("弁", "辨"), str.maketrans("弁", "瓣")],
]


def normalize(written: str) -> str:
    return "".join(unicodedata.normalize("NFKC", written).split())


def fold(written: str) -> list[Folded]:
    character = normalize(written)
    return [_variants().get(character) or Folded(0, character, ANY_SENSE)]


def folded_tokens(text: str) -> list[str]:
    return [fold(it)[0].form for it in text if any(low <= ord(it) <= high for low, high in RANGES)]


def open_senses(letters: Array, is_query: bool) -> Array:
    """云 stands for 雲 too among simplified characters, and 弁 for 辯 among Japanese ones.

    Where nothing shows the script, a book means what it writes, and a query may mean any.
    """
    is_open = np.zeros(len(letters), bool)
    for table in _scripts():
        roles = table.take(letters, mode="clip")
        doubtful = np.flatnonzero(roles & _STANDS_FOR_OTHERS)
        shown, denied = (_count_near(roles & it, doubtful) for it in (_SHOWS_SCRIPT, _SHOWS_OTHER_SCRIPT))
        is_open[doubtful] |= (shown > denied) | (is_query & (denied == 0))
    return is_open


def respellings(query: str) -> list[str]:
    points, found = np.array(list(map(ord, query)), int), list[str]()
    for table, changes in zip(_scripts(), _OUTSIDE_THE_FAMILY, strict=True):
        roles = table.take(points, mode="clip")
        shown, denied = (np.count_nonzero(roles & it) for it in (_SHOWS_SCRIPT, _SHOWS_OTHER_SCRIPT))
        found += map(query.translate, changes if shown > denied or not denied else ())
    return found


def _count_near(marked: Array, places: Array) -> Array:
    totals = np.append(0, np.cumsum(marked > 0, dtype=np.int32))
    after, before = (totals.take(places + step, mode="clip") for step in (NEIGHBOURS, -NEIGHBOURS))
    return np.asarray(after - before)


@cache
def _variants() -> dict[str, Folded]:
    variants: dict[str, Folded] = {}
    for line in _lines("variants.txt"):
        groups = line.split()
        for number, group in enumerate(groups, 1):
            sense = ANY_SENSE if len(groups) == 1 or group.endswith("*") else number
            variants |= dict.fromkeys(group.rstrip("*"), Folded(0, line[0], sense))
    return variants


@cache
def _scripts() -> Array:
    """uint8[scripts, code points]: each character's roles in simplified Chinese and in Japanese."""
    lines = _lines("scripts.txt")
    roles = np.zeros((len(lines) // 3, RANGES[-1][1] + 2), np.uint8)
    for number, line in enumerate(lines):
        roles[number // 3, list(map(ord, line))] |= 1 << number % 3
    return roles


def _lines(name: str) -> list[str]:
    lines = (files(__package__) / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
