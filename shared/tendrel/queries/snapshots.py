"""What readers ask of the store again and again, kept for as long as the library does not change."""

import threading

from cachetools import LRUCache, cached

from tendrel.access import Clearance
from tendrel.queries.views import View, open_view
from tendrel.store import changes, ledger
from tendrel.store.catalogue import Shelf
from tendrel.store.database import Database
from tendrel.store.files import Files

SHELVES = 32
VIEWS = 512


class Snapshots:
    """Entries are keyed by the library's generation, so none is ever stale."""

    def __init__(self, database: Database, files: Files) -> None:
        self._database, self._files = database, files
        # Under a condition, readers that miss the same entry wait for the first to make it.
        self._shelf = cached(LRUCache(SHELVES), condition=threading.Condition())(self._read_shelf)
        self._view = cached(LRUCache(VIEWS), condition=threading.Condition())(self._read_view)

    def shelf(self, clearance: Clearance) -> Shelf:
        return self._shelf(self._generation(), clearance)

    def view(self, clearance: Clearance, work: str) -> tuple[Shelf, View]:
        generation = self._generation()
        return self._shelf(generation, clearance), self._view(generation, clearance, work)

    def _generation(self) -> int:
        with self._database.glancing() as connection:
            return changes.generation(connection)

    def _read_shelf(self, generation: int, clearance: Clearance) -> Shelf:
        with self._database.glancing() as connection:
            return Shelf(connection, clearance)

    def _read_view(self, generation: int, clearance: Clearance, work: str) -> View:
        with self._database.reading() as connection:
            shelf = Shelf(connection, clearance)
            listings = ledger.listings(connection, shelf[work].revision)
        return open_view(self._files, shelf, shelf[work], listings)
