"""Carrying a work's corrections over to its new text."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.layers.diff import Diff
from tendrel.store import catalogue, corrections
from tendrel.store.tasks import Lease


class Carrier:
    """Texts are compared when this is made, so that the transaction which replaces them stays short."""

    def __init__(self, context: Context, leases: Collection[Lease]) -> None:
        self._text = text = context.files.text
        self._diff = cache(lambda old, new: Diff(text(old).cut(), text(new).cut()))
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
            if not it.placed:
                continue
            diff = self._diff(old, new)
            named = diff.place(it.start, it.end)
            meant = diff.place(it.to_start or 0, it.to_end) if it.to_end else named
            if not meant:
                corrections.change(connection, it.id, placed=False)
                continue
            values = dict(zip(("start", "end"), named or meant, strict=True))
            values |= dict(zip(("to_start", "to_end"), meant, strict=True)) if it.to_end else {}
            number, text = catalogue.number_of(connection, new), self._text(new).cut(*meant)
            corrections.change(connection, it.id, number=number, text=text, **values)
