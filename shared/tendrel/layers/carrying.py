"""Carrying a work's corrections over to its new text."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.layers.diff import Diff
from tendrel.records import Correction
from tendrel.store import catalogue, corrections
from tendrel.store.tasks import Lease

Place = tuple[int, int] | None


class Carrier:
    """Texts are compared when this is made, so that the transaction which replaces them stays short."""

    def __init__(self, context: Context, leases: Collection[Lease]) -> None:
        self._text = text = context.files.text
        self._whole = whole = cache(lambda revision: text(revision).cut())
        self._diff = cache(lambda old, new: Diff(whole(old), whole(new)))
        news = {lease.work: lease.revision for lease in leases}
        with context.database.reading() as connection:
            olds = {
                it: catalogue.served_revision(connection, it)
                for it in corrections.corrected(connection, news)
            }
        for work, old in olds.items():
            if old not in (None, news[work]):
                self._diff(old, news[work])

    def carry(self, connection: Connection, work: str, old: int | None, new: int) -> None:
        """A correction whose passage is gone keeps its old offsets and text, and is no longer `placed`."""
        for it in corrections.read(connection, work):
            named, meant = self._moved(it, old, new) if it.placed else self._returned(it, new)
            if not meant:
                corrections.change(connection, it.id, placed=False)
                continue
            values = dict(zip(("start", "end"), named or meant, strict=True))
            values |= dict(zip(("to_start", "to_end"), meant, strict=True)) if it.to_end else {}
            number, text = catalogue.number_of(connection, new), self._text(new).cut(*meant)
            corrections.change(connection, it.id, number=number, text=text, placed=True, **values)

    def _moved(self, it: Correction, old: int | None, new: int) -> tuple[Place, Place]:
        """Where the span that it names now lies, and the span that it means, which differ for a move."""
        diff = self._diff(old, new)
        named = diff.place(it.start, it.end)
        return named, diff.place(it.to_start or 0, it.to_end) if it.to_end else named

    def _returned(self, it: Correction, new: int) -> tuple[Place, Place]:
        """The same for a lost passage, if a later text has its very words: where they were, or only once."""
        text, former = self._whole(new), (it.to_start or 0) if it.to_end else it.start
        if not text.startswith(it.text, former) and text.count(it.text) != 1:
            return None, None
        start = former if text.startswith(it.text, former) else text.index(it.text)
        named = max(it.start + start - former, 0), max(it.end + start - former, 1)
        return named, (start, start + len(it.text))
