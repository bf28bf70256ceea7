"""Carrying a work's corrections over to its new text."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import DamagedError
from tendrel.records import Correction
from tendrel.store import catalogue, corrections, revisions
from tendrel.store.files import HeldFiles
from tendrel.store.tasks import Lease
from tendrel.text.diff import Diff

Place = tuple[int, int] | None


class CorrectionMover:
    """Texts are read and compared when this is made, so that the transaction which replaces them is short."""

    def __init__(self, context: Context, leases: Collection[Lease]) -> None:
        self._text = text = HeldFiles(context.files).text
        self._whole = cache(lambda revision: text(revision).cut())
        self._diff = cache(self._compare)
        news = {lease.work: lease.revision for lease in leases}
        with context.database.reading() as connection:
            olds = {it: revisions.served_id(connection, it) for it in corrections.corrected(connection, news)}
        for work, old in olds.items():
            if old is None:
                self._whole(news[work])
            elif old != news[work]:
                self._diff(old, news[work])

    def carry(self, connection: Connection, work: str, old: int | None, new: int) -> None:
        """A correction whose passage is gone keeps its old offsets and text, and is no longer `placed`."""
        for it in corrections.read(connection, work):
            diff = self._diff(old, new) if it.placed else None
            named, meant = _moved(it, diff) if diff else self._returned(it, new)
            if not meant:
                if it.placed:
                    access = catalogue.access_of(connection, work)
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
        """As `_moved`, for a passage whose very words are where they were, or occur only once."""
        text, former = self._whole(new), (it.to_start or 0) if it.to_end else it.start
        if not text.startswith(it.text, former) and text.count(it.text) != 1:
            return None, None
        start = former if text.startswith(it.text, former) else text.index(it.text)
        named = max(it.start + start - former, 0), max(it.end + start - former, 1)
        return named, (start, start + len(it.text))


def _moved(it: Correction, diff: Diff) -> tuple[Place, Place]:
    """Where the span that it names now lies, and the span that it means, which differ for a move."""
    named = diff.place(it.start, it.end)
    return named, diff.place(it.to_start or 0, it.to_end) if it.to_end else named
