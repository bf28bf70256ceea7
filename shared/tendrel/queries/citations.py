"""From a citation to the line that it names."""

import re
from bisect import bisect_right

import numpy as np

from tendrel.context import Context
from tendrel.errors import NotFoundError
from tendrel.records import Span
from tendrel.store.text import StoredText

LONGEST = 5000
"""Code points of a line that is returned. A work without marks may be all one line."""
_CBETA = re.compile(
    r"(?P<work>[A-Z]{1,2}(?:\d{2,3}n)?\w\d{1,3}[A-Za-z]??)(?:_|[ ,]+)?"
    r"p\.? ?(?P<page>\d{1,4})(?P<line>[a-z]\d{0,2})?"
)
_IN_PROSE = re.compile(
    r"^\(?(?:CBETA[^,]*, )?([A-Z]{1,2}\d{2,3}), no\. (\d{1,4})([A-Za-z]?), pp?\. (\d{1,4}),? ?([a-z]\d\d?).*"
)
"""As CBETA's readers copy it: `CBETA 2024.R1, T31, no. 1585, p. 7c12-14`."""


def look_up(context: Context, ref: str, work: str | None, lines: int) -> Span:
    """So many lines from the first that the citation fits. A page or a folio alone names its first line."""
    visible, ref = context.visible_works(), " ".join(ref.split())
    ref = _IN_PROSE.sub(lambda it: f"{it[1]}n{it[2]:0>4}{it[3]} p{it[4]}{it[5]}", ref)
    if cbeta := _CBETA.fullmatch(ref):
        column, line = (cbeta["line"] or "")[:1], (cbeta["line"] or "")[1:]
        named, place = cbeta["work"], f"p{cbeta['page']:0>4}{column}{line and line.zfill(2)}"
        volume = re.match(r"\w+n", named)
        pattern = f"^{volume[0] if volume else ''}.*{place}"
    else:
        cuts = (at for at in reversed(range(len(ref) + 1)) if ref[at : at + 1] in ("", " "))
        cut = next((at for at in cuts if ref[:at].rstrip(",") in visible), 0)
        named, place = ref[:cut].rstrip(",") or ref.partition(" ")[0], ref[cut:].strip()
        pattern = rf"(?:^|[ p]){re.escape(place)}(?!\d)" if place else ""
    served = visible[work or named]
    text = context.files.text(served.revision)
    if not (
        found := _by_mark(text, pattern, lines) or _by_line(text, place or "1", lines, is_sure=":" in place)
    ):
        raise NotFoundError(
            f"{served.work} has no {place}. Its citations look like {text.cite(served.work, 0)}."
        )
    return context.files.span(served, found[0], min(found[1], found[0] + LONGEST * lines))


def _by_mark(text: StoredText, pattern: str, lines: int) -> tuple[int, int] | None:
    refs = np.insert(text.refs, text.ref_bounds[1:], ord("\n")).tobytes().decode("utf-32-le")
    if not refs or not (found := re.search(pattern, refs, re.MULTILINE)):
        return None
    start = int(text.mark_offsets[refs.count("\n", 0, found.end())])
    later = [
        *dict.fromkeys(text.mark_offsets[bisect_right(text.mark_offsets, start) :][: 30 * lines].tolist())
    ]
    return start, later[lines - 1] if len(later) >= lines else len(text.points)


def _by_line(text: StoredText, place: str, lines: int, *, is_sure: bool) -> tuple[int, int] | None:
    """A bare number is a line only in a work that has no pages."""
    found, starts = (
        re.fullmatch(r"([1-9]\d{0,8})(?::([1-9]\d{0,8}))?", place),
        [*text.line_starts.tolist(), len(text.points)],
    )
    if not found or int(found[1]) >= len(starts) or (len(text.mark_offsets) and not is_sure):
        return None
    line = int(found[1]) - 1
    start = starts[line] + int(found[2] or 1) - 1
    return (start, starts[min(line + lines, len(starts) - 1)]) if start < starts[line + 1] else None
