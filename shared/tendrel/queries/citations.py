"""From a citation to the lines that it names."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import islice, pairwise

import numpy as np

from tendrel.context import Context
from tendrel.errors import BadInputError, NotFoundError
from tendrel.records import Span
from tendrel.runtime import notices
from tendrel.store.text import StoredText
from tendrel.text.citations import CBETA_REF, Place, canon_work, range_ends, read_place, tidied

LONGEST = 5000
"""Code points of a line that is returned. A work without marks may be all one line."""
MOST_LINES = 1000
MOST_HYPHENS = 4
"""A place may have hyphens of its own, so each of the first few is tried as the middle of a range."""

_LINE = r"([1-9]\d{0,8})(?::([1-9]\d{0,8}))?"
_LINES = re.compile(rf"(?:(?:lines?|ll?)\.? ?)?{_LINE}(?: ?- ?{_LINE})?")
_SIDES = {"r": "[ra]", "v": "[vb]"}


def look_up(context: Context, ref: str, work: str | None, lines: int) -> Span:
    """The cited line or range, and at least so many lines. A page or a folio alone names its first line."""
    visible = context.visible_works()
    named, place = work_and_place(visible.__contains__, ref, work)
    served = visible[work or named]
    return context.files.span(served, *find(context.files.text(served.revision), served.work, place, lines))


def work_and_place(is_work: Callable[[str], bool], ref: str, work: str | None = None) -> tuple[str, str]:
    """The library's own ids come first, unless one is only the volume of `T31, no. 1600`."""
    ref = " ".join(ref.split())
    if ":" in ref and not is_work(ref) and is_work(named := ref.partition(":")[0]) and " " not in ref:
        return named, ref  # a segment's id, such as mn10:2.1
    cuts = (at for at in reversed(range(len(ref) + 1)) if ref[at : at + 1] in ("", " "))
    cut = next((at for at in cuts if is_work(ref[:at].rstrip(","))), 0)
    own, canon = ref[:cut].rstrip(","), canon_work(tidied(ref))
    if canon and len(own) <= canon.length and not (own and canon.place == tidied(ref[cut:])):
        names = [own] * (len(own) == canon.length and not re.match(r"\w+n", own)) + canon.works
        if known := next(filter(is_work, names), None):
            return known, canon.place
        if len(own) < canon.length:
            return canon.works[0], canon.place
    if own or work:
        return own, ref[cut:].strip()
    return ref.partition(" ")[0].rstrip(","), ""


def find(text: StoredText, work: str, place: str, lines: int = 1) -> tuple[int, int]:
    """The start and end of a place in a work's text."""
    marks = _Marks(text, work)
    if not (found := marks.find(place, lines) or _by_line(text, tidied(place) or "1", lines)):
        first, last = text.cite(work, 0), text.cite(work, len(text.points) - 1)
        raise NotFoundError(f"{work} has no {place}. Its citations run from {first} to {last}.")
    start, end, count = found
    if end > (limit := start + LONGEST * min(count, MOST_LINES)):
        notices.tell(
            f"The passage has {end - start:,} code points, of which the first {limit - start:,} are given."
        )
    return start, min(end, limit)


class _Marks:
    """A work's citations without its id, one a line, so that one regular expression searches them all."""

    def __init__(self, text: StoredText, work: str) -> None:
        self._text, self._work = text, work
        refs = np.insert(np.where(text.refs == 10, 32, text.refs), text.ref_bounds[:-1], 10)
        self._refs = refs.astype("<u4").tobytes().decode("utf-32-le").replace(f"\n{work} ", "\n")
        self._is_cbeta = CBETA_REF.match(self._refs, 1) is not None

    def find(self, written: str, lines: int) -> tuple[int, int, int] | None:
        """The start, the end and the number of lines."""
        if not self._refs or not (found := self._range(written)):
            return None
        first, last = (self._refs.count("\n", 0, it.end()) - 1 for it in found)
        offsets, size = self._text.mark_offsets, len(self._text.points)
        start = int(offsets[first])
        later = np.append(np.unique(offsets[bisect_right(offsets, start) :]), size)
        count = max(lines, int(np.searchsorted(later, offsets[last], "right")) + 1)
        return start, int(later[min(count, len(later)) - 1]), count

    def _range(self, written: str) -> tuple[re.Match[str], re.Match[str]] | None:
        """The marks of the first line and the last."""
        literal = rf"(?:[\n :]|(?<![a-z])p){re.escape(written)}(?!\d)"
        if not written:
            return (first := self._matches("\n")[0]), first
        if not self._is_cbeta and (exact := self._matches(literal)):
            return (first := self._first(exact, written)), first
        if ":" in (written := tidied(written)) and _LINES.fullmatch(written):
            return None
        hyphens = [it.start() for it in islice(re.finditer("-", written), MOST_HYPHENS)]
        for hyphen in sorted(hyphens, key=lambda at: f"\n{written[:at]}\n" not in self._refs):
            if beginning := self._place(written[:hyphen]):
                return beginning[0], self._end(*beginning, written[hyphen + 1 :].strip())
        return (found[0], found[0]) if (found := self._place(written)) else None

    def _place(self, written: str) -> tuple[re.Match[str], Place] | None:
        """The first mark of a place, or of its page if the work's marks have no lines."""
        place = read_place(written)
        if place[:1] == ("vol",) and not (self._is_cbeta or "\nvol." in self._refs):
            place = place[2:]
        if found := self._matches(self._pattern(place)):
            return self._first(found, written), place
        if len(place) > 1 and isinstance(place[-1], int) and not self._is_cbeta:
            found = self._matches(self._pattern(place[:-1]) + r"(?=([^\n]*))")
            if found and not any(it[1] for it in found) and "vol" not in place[-3:]:
                notices.tell(f"The lines of {self._work} are not numbered, so whole pages are given.")
                return self._first(found, written), place
        return None

    def _end(self, first: re.Match[str], beginning: Place, written: str) -> re.Match[str]:
        """The last mark of a range. If the work lacks that line, the nearest before it on its page."""
        ends = list(range_ends(beginning, read_place(written)))
        patterns = [rf"\n{re.escape(written)}(?![^\n])", *map(self._pattern, ends)]
        for pattern in patterns if self._is_cbeta else [*patterns[1:], patterns[0]]:
            if found := [it for it in self._matches(pattern) if it.end() > first.start()]:
                return self._first_run(found)[-1]
        if ends and self._matches(self._pattern(ends[0])):
            raise BadInputError(f"The range ends at {written}, before it begins. Give its first line first.")
        last = first
        if ends and len(ends[0]) > 1 and isinstance(line := ends[0][-1], int):
            page = self._matches(self._pattern(ends[0][:-1]) + r"\D??(\d{0,9})(?![^\n])")
            before = [it for it in page if it.end() > first.start() and int(it[1] or 0) <= line]
            last = self._first_run(before)[-1] if before else first
            if before and not last[1]:  # the work's lines are not numbered, as has been said
                return last
        notices.tell(f"{self._work} has no mark for {written}, so the range ends at {self._ref(last)}.")
        return last

    def _pattern(self, place: Place) -> str:
        if self._is_cbeta:
            return _cbeta_pattern(place)
        units = [f"0*{it}(?!\\d)" if isinstance(it, int) else _SIDES.get(it, re.escape(it)) for it in place]
        # A folio may be given without its fascicle, and an image by its number alone.
        is_folio = [type(it) for it in place[:2]] == [int, str]
        omitted = r"(?:\d+\.)?" if is_folio else r"(?:img\.)?"
        return rf"(?:[\n ]|(?<![a-z])p){omitted}(?i:{'[ .,:_-]*'.join(units)})" if place else "(?!)"

    def _matches(self, pattern: str) -> list[re.Match[str]]:
        return list(islice(re.finditer(pattern, self._refs), MOST_LINES))

    def _first_run(self, found: list[re.Match[str]]) -> list[re.Match[str]]:
        """The matches up to where the same place begins again, in another volume or fascicle."""
        for count, (one, other) in enumerate(pairwise(found), 1):
            if self._through(one) != self._through(other):
                return found[:count]
        return found

    def _first(self, found: list[re.Match[str]], written: str) -> re.Match[str]:
        if len(run := self._first_run(found)) < len(found):
            notices.tell(
                f"{self._work} has {written} more than once. This is {self._ref(found[0])}, and the next is "
                f"{self._ref(found[len(run)])}."
            )
        return found[0]

    def _through(self, found: re.Match[str]) -> str:
        """A mark up to the end of the place that was sought, without a line that was not."""
        return self._refs[
            self._refs.rfind("\n", 0, found.end()) : found.start(1) if found.groups() else found.end()
        ]

    def _ref(self, found: re.Match[str]) -> str:
        return self._refs[self._refs.rfind("\n", 0, found.end()) + 1 :].partition("\n")[0]


def _cbeta_pattern(place: Place) -> str:
    """The volume may come first. A preface's page has a letter before its number."""
    volume = r"\d+"
    match place:
        case ("vol", int(number), *_):
            volume, place = f"0*{number}", place[2:]
        case (int(number), int(), *_):
            volume, place = f"0*{number}", place[1:]
    match place:
        case (str(letter), int(number), *rest):
            page = f"{letter}{number:03}"
        case (int(number), *rest):
            page = f"{number:04}"
        case ():
            page, rest = "", []
        case _:
            return "(?!)"
    if [type(it) for it in rest] != [str, int][: len(rest)]:
        return "(?!)"
    line = "".join(f"{it:02}" if isinstance(it, int) else it for it in rest)
    return rf"\n[A-Z]+{volume}n\w{{4}}[A-Za-z]?_?p{page}{line}"


def _by_line(text: StoredText, place: str, lines: int) -> tuple[int, int, int] | None:
    """`line` or `line:column`, or a range of them. A bare number is a line only in a work without pages."""
    if not (found := _LINES.fullmatch(place)) or (len(text.mark_offsets) and ":" not in place):
        return None
    starts = np.append(text.line_starts, len(text.points)).tolist()
    first, last = int(found[1]), int(found[3] or found[1])
    if (
        max(first, last) >= len(starts)
        or (start := starts[first - 1] + int(found[2] or 1) - 1) >= starts[first]
    ):
        return None
    end = min(starts[last - 1] + int(found[4]), starts[last]) if found[4] else starts[last]
    if end <= start:
        raise BadInputError(f"The range {place} ends before it begins. Give its first line first.")
    if lines > last - first + 1:
        end = starts[min(first - 1 + lines, len(starts) - 1)]
    return start, end, max(lines, last - first + 1)
