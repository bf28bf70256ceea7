"""A catalogue's dates as years, and which of two works is the earlier."""

import re
from functools import lru_cache
from typing import Literal

Period = Literal["earlier", "contemporary", "later", "undated"]
"""Of another work beside this one. Dates that overlap are contemporary, and it takes two to tell."""

_DATE = re.compile(
    r"""(?:(?:ca?|circa|fl)\.?\s*)?
    (?P<first>\d{1,4})(?:st|nd|rd|th)?\??
    (?:-\d\d-\d\d|\s*(?:[-–—~/]|to)\s*(?P<last>\d{1,4})(?:st|nd|rd|th)?\??)?
    \s*(?P<centuries>c\.?|cent\.?|century|centuries)?
    \s*(?:(?P<before_era>bce?)|ce|ad)?""",
    re.IGNORECASE | re.VERBOSE,
)


def years(date: str | None) -> tuple[int, int] | None:
    """The first and last of `659`, `c. 650-59`, `7th century` or `50 BCE`. A reign's year is not read."""
    if not (found := _DATE.fullmatch((date or "").strip())):
        return None
    written, ending = found["first"], found["last"] or found["first"]
    first, last = int(written), int(ending)
    if last < first and not found["before_era"]:
        last = int(written[: -len(ending)] + ending)
    first, last = sorted((first, last))
    if found["centuries"]:
        first, last = 100 * first - 99, 100 * last
    return (-last, -first) if found["before_era"] else (first, last)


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
