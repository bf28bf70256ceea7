"""Which of two works is the earlier, as far as a catalogue's dates tell."""

import re

from tendrel.records import Period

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


def period_of(date: str | None, beside: str | None) -> Period:
    if not (theirs := years(date)) or not (ours := years(beside)):
        return "undated"
    return "earlier" if theirs[1] < ours[0] else "later" if theirs[0] > ours[1] else "contemporary"
