"""Carrying a work's corrections and fixed pairs over to its new text."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import DamagedError
from tendrel.language import letters_only
from tendrel.records import Correction
from tendrel.store import catalogue, corrections, fixed_pairs, revisions, root_texts
from tendrel.store.files import HeldFiles
from tendrel.store.fixed_pairs import FixedSide
from tendrel.store.tasks import Lease
from tendrel.text.diff import Diff

FIX_SLACK = 0.1
"""The share of its letters by which the length of a fixed passage may change."""

Place = tuple[int, int] | None


class CorrectionMover:
    """Texts are read and compared when this is made, so that the transaction which replaces them is short."""

    def __init__(self, context: Context, leases: Collection[Lease]) -> None:
        self._text = text = HeldFiles(context.files).text
        self._whole = cache(lambda revision: text(revision).cut())
        self._diff = cache(self._compare)
        news = {lease.work: lease.revision for lease in leases}
        with context.database.reading() as connection:
            edited = {*corrections.corrected(connection, news), *fixed_pairs.sides_in(connection, news)}
            olds = {it: revisions.served_id(connection, it) for it in edited}
        for work, old in olds.items():
            if old is None:
                self._whole(news[work])
            elif old != news[work]:
                self._diff(old, news[work])

    def carry(self, connection: Connection, work: str, old: int | None, new: int) -> None:
        """What has lost its passage keeps its old offsets and text, under the label that this text had."""
        access = catalogue.access_of(connection, work)
        self._carry_corrections(connection, work, old, new, access)
        if old is None:
            root_texts.restore(connection, work, access)
        for it in fixed_pairs.sides_in(connection, [work]).get(work, ()):
            fixed_pairs.change_side(connection, self._carried(it, old, new, access))

    def _carried(self, it: FixedSide, old: int | None, new: int, access: str | None) -> FixedSide:
        """A passage that has grown or shrunk is no longer what was paired."""
        if not it.text:
            return it._replace(access=None) if it.access == access else it
        diff = None if it.access else self._diff(old, new)
        place = diff.place(it.start, it.start + len(it.text)) if diff else self._found(it.text, it.start, new)
        if place:
            text = self._text(new).cut(*place)
            was, now = len(letters_only(it.text)), len(letters_only(text))
            if abs(now - was) <= max(1, FIX_SLACK * was):
                return it._replace(start=place[0], text=text, access=None)
        return it._replace(access=it.access or access)

    def _carry_corrections(
        self, connection: Connection, work: str, old: int | None, new: int, access: str | None
    ) -> None:
        for it in corrections.read(connection, work):
            diff = self._diff(old, new) if it.placed else None
            named, meant = _moved(it, diff) if diff else self._returned(it, new)
            if not meant:
                if it.placed:
                    corrections.change(connection, it.id, placed=False, access=access)
                continue
            values = dict(zip(("start", "end"), named or meant, strict=True))
            values |= dict(zip(("to_start", "to_end"), meant, strict=True)) if it.to_end else {}
            number, text = revisions.number_of(connection, new), self._text(new).cut(*meant)
            corrections.change(
                connection, it.id, number=number, text=text, placed=True, access=None, **values
            )

    def _compare(self, old: int, new: int) -> Diff | None:
        """None if the old text is damaged. Each correction is then sought by its own words."""
        new_text = self._whole(new)
        try:
            return Diff(self._whole(old), new_text)
        except DamagedError:
            return None

    def _returned(self, it: Correction, new: int) -> tuple[Place, Place]:
        """As `_moved`, for a passage that is sought by its words."""
        former = (it.to_start or 0) if it.to_end else it.start
        if not (place := self._found(it.text, former, new)):
            return None, None
        return (max(it.start + place[0] - former, 0), max(it.end + place[0] - former, 1)), place

    def _found(self, words: str, former: int, new: int) -> Place:
        """The place of a passage whose very words are where they were, or occur only once."""
        if (text := self._whole(new)).startswith(words, former):
            return former, former + len(words)
        return (start := text.index(words), start + len(words)) if text.count(words) == 1 else None


def _moved(it: Correction, diff: Diff) -> tuple[Place, Place]:
    """Where the span that it names now lies, and the span that it means, which differ for a move."""
    named = diff.place(it.start, it.end)
    return named, diff.place(it.to_start or 0, it.to_end) if it.to_end else named
