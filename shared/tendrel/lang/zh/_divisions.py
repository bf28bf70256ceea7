"""The headings of a Chinese book's chapters and fascicles."""

import re
from itertools import pairwise, takewhile

import numpy as np

from tendrel.lang import Division
from tendrel.lang.zh._han import HAN

_DIGITS = {it: value for value, it in enumerate("〇一二三四五六七八九")} | {"零": 0}
_PLACES = {"十": 10, "廿": 20, "卅": 30, "百": 100, "千": 1000}
_NUMBER = f"[{''.join(_DIGITS)}{''.join(_PLACES)}]{{1,8}}"
_NOTES = r"(?:[ 　]*[(（][^\n]*)?[ 　\r]*$"
"""A note after a heading may run on into the next line."""
_UNITS = "品|分|會|会|經|经|誦|诵|地|章|篇|門|门|部|犍度|揵度|跋渠|納息|蘊|法|緣|處|相應|科"
_CHAPTER = re.compile(
    rf"^[ 　]*(?P<title>(?:[(（]{_NUMBER}[)）][ 　]?)?[{HAN}、．·]{{0,40}}?(?P<unit>{_UNITS})"
    rf"\n?第\n?(?P<number>{_NUMBER}(?:\n{_NUMBER})?)(?:\n?之?\n?(?P<part>{_NUMBER}|[上中下初餘余末]))?"
    rf"|第(?P<before>{_NUMBER})(?P<kind>[品章回篇])[ 　]+[{HAN} 　]{{1,30}}?){_NOTES}",
    re.MULTILINE,
)
"""A long heading may be wrapped."""
_FASCICLE = re.compile(
    rf"^[ 　]*(?P<title>[{HAN}]{{0,40}}?卷(?:[第之]?(?P<number>{_NUMBER})|之?(?P<third>[上中下]))"
    rf"(?:之?[上中下本末]|之{_NUMBER})?){_NOTES}",
    re.MULTILINE,
)
_IN_TITLE = re.compile(f"(?P<unit>{_UNITS})第(?P<number>{_NUMBER})")
_UNNUMBERED = re.compile(rf"^[ 　○]*(?P<title>(?:(?!品)[{HAN}]){{1,12}}品){_NOTES}", re.MULTILINE)
CONTENTS_SPACING = 150
"""Headings that are so near each other, and come again, are a table of contents."""


def divisions(text: str) -> list[Division]:
    chapters = _without_contents(text, _chapters(text))
    return sorted([*chapters, *_unnumbered(text, chapters), *_fascicles(text)])


def division(title: str, after: str) -> Division:
    length = len(title)
    if fascicle := _FASCICLE.match(title := title.replace("\n", "")):
        return Division(0, length, _value(fascicle["number"] or "") or None, is_fascicle=True)
    *_, last = None, *_IN_TITLE.finditer(title)
    return Division(0, length, _value(last["number"]) if last else None, last["unit"] if last else "")


def _chapters(text: str) -> list[Division]:
    """A chapter that runs over several fascicles has its heading again in each."""
    found: list[Division] = []
    latest: dict[str, tuple[int, str]] = {}
    for it in _CHAPTER.finditer(text):
        unit, number = it["unit"] or it["kind"], _value(it["number"] or it["before"])
        ending = it["title"][: max(it.start("unit") - it.start("title"), 0)][-2:]
        is_repeat = latest.get(unit, (0, ""))[0] == number and (it["part"] or latest[unit][1] == ending)
        if not is_repeat or (it["part"] in ("一", "初", "上") and latest[unit][1] != ending):
            found.append(Division(*it.span("title"), number, unit))
        latest[unit] = number, ending
    # A line of prose may happen to end as a heading does. A heading has a neighbour in its series.
    series = {(it.unit, it.number) for it in found}
    return [
        it
        for it in found
        if it.unit == "品" or not series.isdisjoint((it.unit, (it.number or 0) + step) for step in (-1, 1))
    ]


def _without_contents(text: str, chapters: list[Division]) -> list[Division]:
    rising = takewhile(lambda it: (it[0].number or 0) < (it[1].number or 0), pairwise(chapters))
    if not (gaps := [other.start - one.end for one, other in rising]):
        return chapters
    contents, rest = chapters[: len(gaps) + 1], chapters[len(gaps) + 1 :]
    is_repeated = 2 * len(_titles(text, contents) & _titles(text, rest)) > len(contents)
    return rest if is_repeated and np.median(gaps) < CONTENTS_SPACING else chapters


def _titles(text: str, chapters: list[Division]) -> set[str]:
    """A heading may begin with the name of the work."""
    return {text[it.start : it.end][-5:] for it in chapters}


def _unnumbered(text: str, numbered: list[Division]) -> list[Division]:
    """A commentary may head its chapters with just their names, which stand apart from the prose."""
    found: dict[str, Division] = {}
    names = {text[it.start : it.end].partition("品第")[0] for it in numbered}
    for it in _UNNUMBERED.finditer(text):
        is_apart = not it.start() or re.search(
            rf"(?:^|[^{HAN}，、]|[撰述譯造說])\s*\n$", text[max(it.start() - 6, 0) : it.start()]
        )
        if is_apart and not any(name.endswith(it["title"][:-1]) for name in names):
            found.setdefault(it["title"], Division(*it.span("title"), None, "品"))
    gaps = [other.start - one.end for one, other in pairwise(found.values())]
    return list(found.values()) if len(gaps) > 1 and np.median(gaps) > CONTENTS_SPACING else []


def _fascicles(text: str) -> list[Division]:
    """A fascicle's title stands at its end as well."""
    found: list[Division] = []
    last = None
    for it in _FASCICLE.finditer(text):
        number = _value(it["number"]) if it["number"] else None
        if (number or it["third"]) != last:
            found.append(Division(*it.span("title"), number or len(found) + 1, is_fascicle=True))
        last = number or it["third"]
    return found


def _value(number: str) -> int:
    total = digits = 0
    for sign in number.replace("\n", ""):
        if sign in _PLACES:
            total, digits = total + (digits or 1) * _PLACES[sign], 0
        else:
            digits = 10 * digits + _DIGITS[sign]
    return total + digits
