"""The structure of a Chinese book: the headings of its chapters and fascicles, its verse and its lemmas."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

import numpy as np

from tendrel.lang import Division, Lemma, Step, VerseLines

_HAN = "㐀-鿿豈-﫿\U00020000-\U0003ffff〓"
_DIGITS = {it: value for value, it in enumerate("〇一二三四五六七八九")} | {"零": 0}
_PLACES = {"十": 10, "廿": 20, "卅": 30, "百": 100, "千": 1000}
_NUMBER = f"[{''.join(_DIGITS)}{''.join(_PLACES)}]{{1,8}}"
_NOTES = r"(?:[ 　]*[(（][^\n]*)?[ 　\r]*$"
"""A note after a heading may run on into the next line."""
_UNITS = "品|分|會|会|經|经|誦|诵|地|章|篇|門|门|部|犍度|揵度|跋渠|納息|蘊|法|緣|處|相應|科"
_CHAPTER = re.compile(
    rf"^[ 　]*(?P<title>(?:[(（]{_NUMBER}[)）][ 　]?)?[{_HAN}、．·]{{0,40}}?(?P<unit>{_UNITS})"
    rf"\n?第\n?(?P<number>{_NUMBER}(?:\n{_NUMBER})?)(?:\n?之?\n?(?P<part>{_NUMBER}|[上中下初餘余末]))?"
    rf"|第(?P<before>{_NUMBER})(?P<kind>[品章回篇])[ 　]+[{_HAN} 　]{{1,30}}?){_NOTES}",
    re.MULTILINE,
)
"""A long heading may be wrapped."""
_FASCICLE = re.compile(
    rf"^[ 　]*(?P<title>[{_HAN}]{{0,40}}?卷(?:[第之]?(?P<number>{_NUMBER})|之?(?P<third>[上中下]))"
    rf"(?:之?[上中下本末]|之{_NUMBER})?){_NOTES}",
    re.MULTILINE,
)
_IN_TITLE = re.compile(f"(?P<unit>{_UNITS})第(?P<number>{_NUMBER})")
_STOP = "[，。；：？！、．」』 　]"
_UNNUMBERED = re.compile(rf"^[ 　○]*(?P<title>(?:(?!品)[{_HAN}]){{1,12}}品){_NOTES}", re.MULTILINE)
_VERSE_LINES = {size: re.compile(f"(?:[{_HAN}]、?){{{size - 1}}}[{_HAN}]") for size in (5, 7)}
_VERSE_LINES[4] = re.compile(f"[{_HAN}]{{4}}")
_VERSE_ROWS = {
    size: re.compile(
        rf"^[ 　「『0-9０-９]*(?:{line.pattern}{_STOP}+[「『]*){{1,3}}{line.pattern}{_STOP}*\r?$\n?",
        re.MULTILINE,
    )
    for size, line in _VERSE_LINES.items()
}
_STOPS = re.compile(f"{_STOP}*")
_BEFORE_VERSE = re.compile(r"(?:[曰言云頌颂偈讚赞][：:。．]?|(?:^|\n)[^\n]{0,10})\s*\n$")
_WORDS = rf"[{_HAN}][{_HAN}\n，、]"
_MARKER = rf"(?<![{_HAN}])[論经經论疏頌颂]\n?(?:[曰云]\n?)?[：:。．「　]\n?「?"
_CLOSE = r"者?\n?」?\n?[。？．]\n?」?\n?"
_LEMMA = re.compile(
    rf"{_MARKER}(?P<lemma>(?P<first>{_WORDS}{{0,24}}?)(?:[(（]?\n?至\n?[)）]?\n?(?P<last>{_WORDS}{{0,24}}?))?)"
    rf"{_CLOSE}(?(last)|[述贊讚釋解演疏]\n?[曰云])"
)
_LONG_LEMMA = re.compile(
    rf"(?m:^){_MARKER}(?P<lemma>[{_HAN}](?:(?![曰「」]|{_MARKER}).){{24,600}}?){_CLOSE}[述贊讚釋解演疏]\n?[曰云]",
    re.DOTALL,
)
_BARE_LEMMA = re.compile(
    rf"(?<=[。．　 \n])(?P<lemma>(?P<first>[{_HAN}]{{2,8}}?)(?<!乃)\n?至\n?"
    rf"(?P<last>[{_HAN}][{_HAN}\n]{{1,10}}?))者\n?[。．，]"
)
CONTENTS_SPACING = 150
"""Headings that are so near each other, and come again, are a table of contents."""
SURE_ROWS = 6
"""Prose often runs in fours too. So fewer rows of such lines are verse only where they are announced."""
LEMMA_END = 6
"""A long lemma is placed by so many characters at each end."""
LEAST_LEMMAS = 3
LEAST_MARKED_SHARE = 0.4
"""In a commentary, this share of the marks 論： and 經： lead to a lemma. Elsewhere a few do by chance."""
LEAST_BARE_LEMMAS = 20
WIDEST_SPACING = 1000
"""A至B者 needs no marker in a work that has so many, and one in so many characters."""


def steps(heading: str) -> list[Step]:
    """The numbers of a Chinese outline are not read."""
    return [Step(name=name(heading))]


def name(written: str) -> frozenset[str]:
    return frozenset(written)


def find_heading(text: str, number: int) -> int | None:
    return None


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
            rf"(?:^|[^{_HAN}，、]|[撰述譯造說])\s*\n$", text[max(it.start() - 6, 0) : it.start()]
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


def verse_lines(text: str) -> VerseLines | None:
    """Editions set verse in rows of two to four lines."""
    lines: dict[int, tuple[int, ...]] = {}
    for size in _VERSE_ROWS:
        for start, end in _blocks(text, size):
            for line in _VERSE_LINES[size].finditer(text, start, end):
                stops = next(_STOPS.finditer(text, line.end(), end))
                finality = ("。" in stops[0] or "？" in stops[0]) - ("，" in stops[0])
                lines.setdefault(line.start(), (line.start(), stops.end(), size, finality, 0))
    return VerseLines(*np.array(sorted(lines.values()), np.int64).reshape(-1, 5).T)


def _blocks(text: str, size: int) -> Iterator[tuple[int, int]]:
    """The runs of rows whose lines have so many characters."""
    blocks: list[list[int]] = []
    for row in _VERSE_ROWS[size].finditer(text):
        if blocks and blocks[-1][-1] == row.start():
            blocks[-1].append(row.end())
        else:
            blocks.append(list(row.span()))
    for start, *ends in blocks:
        is_announced = not start or _BEFORE_VERSE.search(text, max(start - 30, 0), start)
        if size > 4 or is_announced or len(ends) >= SURE_ROWS:
            yield start, ends[-1]


def lemmas(text: str) -> list[Lemma]:
    """論：A至B names the passage from A to B. One that is given whole has 述曰 after it."""
    found = _lemmas(_LEMMA, text)
    starts = {it.start for it in found}
    for it in (it for it in _LONG_LEMMA.finditer(text) if it.start("lemma") not in starts):
        words = re.sub(f"[^{_HAN}]", "", it["lemma"])
        found.append(Lemma(*it.span("lemma"), words[:LEMMA_END], words[LEMMA_END:][-LEMMA_END:]))
    if len(found) >= max(LEAST_LEMMAS, LEAST_MARKED_SHARE * len(re.findall(_MARKER, text))):
        return sorted(found)
    found = _lemmas(_BARE_LEMMA, text)
    return found if len(found) >= max(LEAST_BARE_LEMMAS, len(text) / WIDEST_SPACING) else []


def _lemmas(form: re.Pattern[str], text: str) -> list[Lemma]:
    return [
        Lemma(*it.span("lemma"), *(re.sub(f"[^{_HAN}]", "", it[part] or "") for part in ("first", "last")))
        for it in form.finditer(text)
    ]


def citations(text: str) -> list[tuple[int, str]]:
    return []
