"""A scanned Tibetan text without what its pages added: line wraps, running heads and folio numbers."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import code_points

NEIGHBOURS = 8
LEAST_CUT_SHARE = 0.3
LEAST_CUT_LINES = 3
"""A line is wrapped if this share and number of the lines around it stop inside a clause.

In the training books that is so of no stretch but a few lists, and in a wrapped text of about 85% of lines.
"""
FULL = 0.7
"""A line with less than this share of the usual width ends a paragraph, or is no part of the text."""
LEAST_PAGES = 4
"""A running head is known by standing on this many pages, at even distances."""
HEAD_SIMILARITY = 75
"""A line this like a running head, in percent, is a misread copy of it."""

_LETTER = "ༀཀ-ྼ"
_CUT = re.compile(f"(?:[་༌]|[{_LETTER}](?<![ཀགཤ])(?<![ཀགཤ][ིེོུ]))[ \r]*$")
"""After ཀ, ག and ཤ a clause may end with no shad."""
_CUT_SYLLABLE = re.compile("[་༌ཱ-ྼ]")
_SYLLABLE = re.compile(f"[{_LETTER}]+")
_NUMBER_WORDS = frozenset(
    "གཅིག གཉིས གསུམ བཞི ལྔ དྲུག བདུན བརྒྱད དགུ བཅུ བཅོ ཅུ ཉི ཤུ ཉེར སུམ སོ ཞེ ང རེ དོན གྱ གོ རྩ བརྒྱ ཐམ".split()  # noqa: SIM905
)
_HEAD_MARK = re.compile(r"\s*[༄༅]+[།༎ ]*")
_FOLIO_MARK = re.compile(r"\[[0-9]+x?[ab](?:\.[0-9]+)?\]")


@dataclass(frozen=True)
class Reflowed:
    text: str
    origins: Array
    """For each code point, its offset in the text as it was given."""

    def restore(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Convert spans of this text, which are not empty, to spans of the text as it was given."""
        return self.origins[starts], self.origins[ends - 1] + 1


def reflow(text: str) -> Reflowed:
    """Join the lines that a page wrapped, and drop its furniture. An edition's own lines stay as they are."""
    points, kept = code_points(text).copy(), np.ones(len(text), bool)
    marks = np.array([mark.span() for mark in _FOLIO_MARK.finditer(text)], np.int64).reshape(-1, 2)
    kept[ranges(*marks.T)] = False
    lines = text.split("\n")
    lengths = np.fromiter(map(len, lines), np.int64)
    is_cut = np.array([bool(_CUT.search(line[-8:])) for line in lines])
    is_wrapped = _wrapped_lines(is_cut, lengths)
    if is_wrapped.any():
        width = float(np.quantile(lengths[is_cut & is_wrapped], 0.75))
        is_short = lengths < FULL * width
        is_furniture = _furniture(lines, np.flatnonzero(is_wrapped & is_short))
        starts = np.cumsum(lengths + 1) - lengths - 1
        kept[ranges(starts[is_furniture], np.minimum(starts + lengths + 1, len(text))[is_furniture])] = False
        # Lines that are cut at a fixed length often begin inside a syllable, which a scribe's never do.
        cuts_syllables = np.mean([bool(_CUT_SYLLABLE.match(line)) for line in lines if line]) > 0.1
        for number, following in pairwise(np.flatnonzero(~is_furniture).tolist()):
            if not is_wrapped[number] or (is_short[number] and not lines[number].endswith(("་", "༌"))):
                continue
            line, end = lines[number].rstrip("\r"), starts[number] + lengths[number]
            joint = "" if cuts_syllables else _joint(line, lines[following])
            kept[starts[number] + len(line) : end + (not joint)] = False
            points[end] = ord(joint or "\n")
            if (is_cut[number] or following > number + 1) and (mark := _HEAD_MARK.match(lines[following])):
                kept[starts[following] : starts[following] + mark.end()] = False  # it only opens a folio
    return Reflowed(points[kept].astype("<u4").tobytes().decode("utf-32-le"), np.flatnonzero(kept))


def _wrapped_lines(is_cut: Array, lengths: Array) -> Array:
    def nearby(marked: Array) -> Array:
        return np.convolve(marked, np.ones(2 * NEIGHBOURS + 1))[NEIGHBOURS:-NEIGHBOURS]

    is_cut = is_cut & (np.arange(len(lengths)) < len(lengths) - 1)  # the text itself may stop anywhere
    cut = nearby(is_cut)
    is_wrapped: Array = (cut >= LEAST_CUT_LINES) & (cut >= LEAST_CUT_SHARE * nearby(lengths > 0))
    if is_wrapped.mean() > 0.5:  # then the rest is verse, whose lines often happen to end with the page's
        is_wrapped[:] = True
    return is_wrapped & (is_cut & is_wrapped).any()


def _joint(line: str, following: str) -> str:
    """What running text would have in place of the break between two lines."""
    if line.endswith(("་", "༌", " ", " །")) or following.startswith((" ", "་", "༌")):
        return ""
    return "་" if _CUT.search(line[-8:]) and _SYLLABLE.match(following) else " "


def _furniture(lines: list[str], short: Array) -> Array:
    """Which lines are blank, a folio number or a running head. Only the `short` ones can be."""
    is_furniture = np.zeros(len(lines), bool)
    places: dict[str, list[int]] = defaultdict(list)
    for number in short.tolist():
        syllables = _SYLLABLE.findall(lines[number])
        if words := "་".join(it for it in syllables if it not in _NUMBER_WORDS):
            places[words].append(number)
        else:  # but a line of shads, or a word such as སོ།, is the end of a paragraph
            is_furniture[number] = not lines[number].rstrip().endswith("།") or "༄" in lines[number]
    heads = [words for words, numbers in places.items() if _are_evenly_spaced(numbers)]
    if heads:
        from rapidfuzz import fuzz, process

        similarity = process.cdist(list(places), heads, scorer=fuzz.ratio).max(axis=1)
        for numbers, score in zip(places.values(), similarity, strict=True):
            is_furniture[numbers] = score >= HEAD_SIMILARITY
    return is_furniture


def _are_evenly_spaced(numbers: list[int]) -> bool:
    if len(numbers) < LEAST_PAGES:
        return False
    folios = np.subtract(numbers[2:], numbers[:-2])  # a head may stand elsewhere on the back of a folio
    usual = np.sort(folios)[len(folios) // 3]
    return bool(usual > 6 and np.mean(np.abs(folios - usual) <= max(1, usual // 10)) > 0.5)
