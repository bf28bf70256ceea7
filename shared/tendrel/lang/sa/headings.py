"""The verse numbers that editors put into the line. The numbers of headings are not read."""

import re
from itertools import pairwise

from tendrel.lang import Division, Lemma, Step, VerseLines

LONGEST_VERSE = 6
"""In lines. Where more stand between two numbers, the verse is the last two, and the rest is commentary."""

_LABEL = re.compile(r"(?<![\w(\[{])(?:[^\W\d_]|[\u0300-\u036f]){1,12}(?:_[^\W\d_]{1,4})?_\d(?:[.,]?\w)*")
_NUMBER = re.compile(r"(?:[/|।]{2}|॥) ?(\d{1,5}(?:[.,]\d{1,5}){0,3}) ?(?:[/|।]{2}|॥)")
_LONGEST_LABEL = 20


def steps(heading: str) -> list[Step]:
    return [Step(name=name(heading))]


def name(written: str) -> frozenset[str]:
    return frozenset(written.split())


def find_heading(text: str, number: int) -> int | None:
    return None


def divisions(text: str) -> list[Division]:
    return []


def division(title: str, after: str) -> Division:
    return Division(0, len(title), None)


def verse_lines(text: str) -> VerseLines | None:
    return None


def lemmas(text: str) -> list[Lemma]:
    return []


def citations(text: str) -> list[tuple[int, str]]:
    """`// MMK_1.2 //` follows its verse, and a label that begins a line holds from there on."""
    marks, reached = [], 0
    for start, end, label in _labels(text) or _bare_numbers(text):
        line = text.rfind("\n", reached, start) + 1 or reached
        if not text[line:start].strip(" \t/|") and re.match(r"[.:/| \t]*[^\W\d]", text[end : end + 20]):
            marks.append((line, label))
        else:
            marks.append((_verse_start(text, reached, start), label))
        reached = end
    return marks


def _labels(text: str) -> list[tuple[int, int, str]]:
    """Only the letters before an underscore are tried, which is much faster than trying every word."""
    found, reached = [], 0
    for joint in re.finditer(r"_\d", text):
        if joint.start() >= reached:
            label = _LABEL.search(text, max(reached, joint.start() - _LONGEST_LABEL), joint.end() + 20)
            if label and label.start() < joint.start():
                found.append((*label.span(), label[0]))
                reached = label.end()
    return found


def _bare_numbers(text: str) -> list[tuple[int, int, str]]:
    """They are of use only if none comes twice, as they do where each chapter counts from 1."""
    found = [(*it.span(), it[1]) for it in _NUMBER.finditer(text)]
    values = [tuple(map(int, re.split("[.,]", label))) for _, _, label in found]
    is_rising = len(values) > 1 and all(one < other for one, other in pairwise(values))
    pairs = zip(found, values, strict=True)
    return [(*it[:2], ".".join(map(str, value))) for it, value in pairs] if is_rising else []


def _verse_start(text: str, reached: int, number: int) -> int:
    """`reached` is the end of the number before."""
    lines = [it.start() for it in re.compile(r"[^\W\d][^\n]*").finditer(text, reached, number)]
    return lines[0 if len(lines) <= LONGEST_VERSE else -2] if lines else number
