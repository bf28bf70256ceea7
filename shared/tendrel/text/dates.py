"""A catalogue's dates as years, and which of two works is the earlier."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from tendrel.runtime import notices

Period = Literal["earlier", "contemporary", "later", "undated"]
"""Of another work beside this one. Dates that overlap are contemporary, and it takes two to tell."""

LAST_CENTURY = 21

_POINT = re.compile(
    r"""(?:(?:ca?|circa|fl|about|around|early|mid|late)[.-]?\s*|大?[約约]\s*)*
    (?:(?P<before>(?:[公西]元|紀元|纪元)?前|b\.?c\.?(?:e\.?)?)|[公西]元|西[暦曆历]|a\.?d\.?|སྤྱི་ལོ་?)?\s*
    (?P<number>\d{1,4})(?P<ordinal>st|nd|rd|th)?\??\s*
    (?:(?P<decade>'?s|年代)|(?P<century>c(?:ent)?\.?|century|centuries|世[紀纪][初中末]?)
      |(?P<year>年(?:\d\d?月(?:\d\d?日)?)?|ལོ[་།]?))?
    \s*(?:頃|ごろ|左右|前[後后]|[間间])?\s*
    (?:(?P<after>b\.?c\.?(?:e\.?)?)|(?P<common>c\.?e\.?|a\.?d\.?))?""",
    re.VERBOSE,
)
_UNTIL = re.compile(r"\s*(?:(?<!mid)[-\u2010-\u2014\u2212~\u301c/至到]|\bto\b)\s*")
_DYNASTY = re.compile(
    r"(?:[東东西南北前後后劉刘蕭萧姚苻符元曹高大胡孫孙武]|乞伏|宇文)?"
    r"(?:[漢汉魏吳吴蜀晉晋秦涼凉宋齊齐梁陳陈周隋唐遼辽金元明清夏燕趙赵]|三[國国]|五代|新[羅罗]|高[麗丽])[朝代]?"
    r"|\b(?:(?:eastern|western|northern|southern|former|later|liu|yao|cao)\s)?"
    r"(?:han|wei|wu|jin|qin|liang|song|qi|chen|zhou|sui|tang|liao|yuan|ming|qing)\b(?:\sdynasty)?"
)
_GLOSSED = re.compile(
    r"[^()\[\]]*+(?<![國国曆历暦])[(\[]((?=[^()\[\]]*\d{3})[^()\[\]]*+)[)\]]年?|\D+年[ ,]+(\d{3}.*)"
)
"""A year of the common era after a date of another calendar: `弘始七年(405)`."""
_HAN_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_HAN_NUMBER = re.compile(
    "[〇○零一二三四五六七八九]{3,4}(?=年|[-~至到])"
    "|(?=[一二三四五六七八九十])(二?十)?([一二三四五六七八九]?)(?=世[紀纪])"
)


def years(date: str | None) -> tuple[int, int] | None:
    """The first and last of `659`, `c. 650-59`, `7th century`, `50 BCE`, `405年` or `東晉 405`.

    A reign's year is not read, and nor is a dynasty alone.
    """
    written = " ".join(unicodedata.normalize("NFKC", date or "").lower().split())
    written = _HAN_NUMBER.sub(_in_digits, re.sub(r"\d", lambda digit: str(int(digit[0])), written))
    if found := _range(written) or _range(written.strip("()[] ")):
        return found
    # A small number beside a dynasty counts the years of a reign, except in the first century.
    rest, dynasties = _DYNASTY.subn("", re.sub("[公西紀纪]元", "西曆", written).replace("西曆前", "前"))
    if dynasties and re.search(r"\d{3}|漢|汉|han|世[紀纪]|cent", written):
        found = _range(" ".join(rest.split()).strip("()[],:·、 "))
    if not found and (gloss := _GLOSSED.fullmatch(written)):
        found = _range((gloss[1] or gloss[2]).strip())
    return found


def check_readable(date: str | None) -> None:
    """Tell the caller who sets a date that no year can be had from it."""
    if date and not years(date):
        notices.tell(
            f"The date {date!r} is kept, but no year can be read from it, so that its work counts as "
            "undated. Give the year too, as in 405, c. 650-659, 7th century or 弘始七年 (405)."
        )


def _in_digits(number: re.Match[str]) -> str:
    if number[2] is None:
        return number[0].translate(_HAN_DIGITS)
    return str(10 * len(number[1] or "") + int(number[2].translate(_HAN_DIGITS) or 0))


def _range(written: str) -> tuple[int, int] | None:
    day = re.fullmatch(r"(\d{3,4})([-/.])\d\d?\2\d\d?(?:[t ][\d:.+z-]+)?", written)
    ends = _UNTIL.split(day[1] if day else written)
    one, other = _POINT.fullmatch(ends[0]), _POINT.fullmatch(ends[-1])
    if len(ends) > 2 or not (one and other):
        return None
    first, last = int(one["number"]), int(other["number"])
    is_year = one["decade"] or one["year"] or (one["after"] and not one["ordinal"])
    begins_in_century = bool(one["century"] or (other["century"] and first <= LAST_CENTURY and not is_year))
    is_bce = bool(one["before"] or one["after"] or other["before"] or other["after"])
    if last < first and not (is_bce or begins_in_century or other["century"]):
        last = _written_out(one["number"], other["number"])
    start = _span(first, begins_in_century, bool(one["decade"]))
    end = _span(last, bool(other["century"]), bool(other["decade"]))
    if not (start and end):
        return None
    if other["before"] or other["after"] or (is_bce and not other["common"] and end[1] <= start[1]):
        return (-start[1], -end[0]) if end[0] <= start[1] else (-end[1], -start[0])
    if is_bce:
        return -start[1], end[1]
    # A range that runs backwards is a slip, or lacks its BCE.
    return (start[0], end[1]) if start[0] <= end[1] else None


def _written_out(first: str, last: str) -> int:
    """The year for which the end of `650-59` stands, or the end as it is if it can be no abbreviation."""
    if len(last) >= len(first):
        return int(last)
    if (year := int(first[: -len(last)] + last)) < int(first):
        if len(first) == 4 and len(last) <= 2 and 1 <= int(last) <= 12:  # a month, as in 1410-03
            return int(first)
        year += 10 ** len(last)  # the next century, as in 695-04
    return year if year - int(first) < 100 else int(last)


def _span(number: int, is_century: bool, is_decade: bool) -> tuple[int, int] | None:
    if not number or (is_century and number > LAST_CENTURY):
        return None
    return (100 * number - 99, 100 * number) if is_century else (number, number + 9 * is_decade)


@lru_cache(4096)
def middle_year(date: str | None) -> int | None:
    """The one year by which a work is sorted, chosen and put in a century."""
    return sum(found) // 2 if (found := years(date)) else None


def century_of(year: int) -> int:
    """7 for the years 601 to 700, and -1 for 100 to 1 BCE."""
    return (year + 99) // 100 if year > 0 else min(year // 100, -1)


def period_of(date: str | None, beside: str | None) -> Period:
    if not (theirs := years(date)) or not (ours := years(beside)):
        return "undated"
    return "earlier" if theirs[1] < ours[0] else "later" if theirs[0] > ours[1] else "contemporary"
