"""Putting a work's parts in order, and telling when they are not the whole of one work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tendrel.errors import BadInputError
from tendrel.formats.parts import Part
from tendrel.formats.readers.derge import volume_of
from tendrel.options import BookFormat


@dataclass(frozen=True)
class Entry:
    work: str | None
    order: tuple[int | str, ...] | None
    reach: tuple[int | str, ...] | None
    begins_work: bool
    volume: int | None
    path: Path
    form: BookFormat
    place: int
    """Where the part lies in the temporary file that holds all parts."""


def in_order(entries: list[Entry]) -> list[Entry]:
    for one, other in pairwise(entries := sorted(entries, key=lambda it: (it.form, it.order or ()))):
        if not _follows(one, other):
            raise BadInputError(
                f"{one.path} and {other.path} would both be {one.work}, so neither is taken. "
                "Give one at a time, with an id of its own."
            )
    return entries


def reaching_into(broken: set[Path], entries: list[Entry]) -> Iterator[str]:
    """The ids of the works that may have a part in a file which cannot be read. Volumes come in order."""
    series = set(map(_series, broken))
    volumes = {(path.parent, volume_of(path)) for path in broken if path.suffix.lower() == ".txt"}
    yield from (stem for _, stem in series)
    last = {(it.path.parent, it.volume): it for it in entries}
    begun = {it.work for it in entries if it.begins_work}
    for it in entries:
        if it.volume is None:
            is_cut = it.order is not None and _series(it.path) in series
        else:
            runs_in = (it.path.parent, it.volume + 1) in volumes and last[it.path.parent, it.volume] is it
            is_cut = runs_in or ((it.path.parent, it.volume - 1) in volumes and it.work not in begun)
        if is_cut:
            yield it.work or ""


def carry_page(whole: Part, part: Part) -> None:
    """Go on counting the lines of a page that runs from the end of `whole` into the next part.

    The part's own guess at its first page holds if that is another page. Page `0` is no guess.
    """
    if not (part.carried_lines and whole.marks):
        return
    (offset, last), own = whole.marks[-1], part.marks[0][1].rpartition(".")[0]
    page, _, line = last.rpartition(".")
    if line.isdecimal() and not page.endswith(".0") and (own == page or own.endswith(".0")):
        numbered = enumerate(part.marks[: part.carried_lines], int(line) + (offset < whole.length))
        part.marks[: part.carried_lines] = [(start, f"{page}.{number}") for number, (start, _) in numbered]


def _series(path: Path) -> tuple[Path, str]:
    """What the files of a work's fascicles have in common."""
    return path.parent, re.sub(r"_\d+$", "", path.stem)


def _follows(one: Entry, other: Entry) -> bool:
    """Whether two parts are one work going on, and not two copies of it."""
    if one.form != other.form or one.order is None or other.order is None or other.order == one.order:
        return False
    if one.path == other.path:
        return True
    is_same_volume = one.volume is not None and one.volume == other.volume
    return not (other.begins_work or is_same_volume or other.order < (one.reach or one.order))
