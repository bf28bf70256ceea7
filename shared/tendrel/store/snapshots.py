"""What readers ask of the store again and again, kept for as long as the library does not change."""

import threading
from functools import partial

from cachetools import LRUCache, cached

from tendrel.language import Language
from tendrel.runtime import notices
from tendrel.store import catalogue, changes, faults, ledger
from tendrel.store.access import Clearance
from tendrel.store.database import Database
from tendrel.store.files import Files, ServedRevision
from tendrel.store.framing import Framing, open_framing
from tendrel.store.views import View, open_view
from tendrel.store.visible_works import VisibleWorks
from tendrel.text.titles import TitleIndex, other_titles

AUDIENCES = 32
VIEWS = 512
FRAMINGS = 8192
NAMED_WORKS = 10


class Snapshots:
    """Entries are keyed by the library's generation, so none is ever stale."""

    def __init__(self, database: Database, files: Files) -> None:
        self._database, self._files = database, files
        # Under a condition, readers that miss the same entry wait for the first to make it.
        self._visible = cached(LRUCache(AUDIENCES), condition=threading.Condition())(self._read_visible)
        self._view = cached(LRUCache(VIEWS), condition=threading.Condition())(self._read_view)
        self._titles = cached(LRUCache(AUDIENCES), condition=threading.Condition())(self._read_titles)
        self._framing = cached(LRUCache(FRAMINGS), lambda work: work.revision, threading.Lock())(
            partial(open_framing, files)
        )
        files.blobs.on_eviction(self._release)

    def visible_works(self, clearance: Clearance) -> VisibleWorks:
        return self._visible(self._generation(), clearance)

    def view(self, clearance: Clearance, work: str) -> tuple[VisibleWorks, View]:
        """The caller is told of any parallels that the view lacks."""
        generation = self._generation()
        if not (view := self._view(generation, clearance, work)).is_sound():
            self._view.cache_clear()
            view = self._view(generation, clearance, work)
        if view.lacking:
            names = ", ".join(it.work for it in view.lacking[:NAMED_WORKS])
            more = f" and {len(view.lacking) - NAMED_WORKS} more" * (len(view.lacking) > NAMED_WORKS)
            notices.tell(
                f"Parallels of {view.source.work} with {names}{more} are left out until a damaged file has "
                "been repaired. Verifying the library shows how."
            )
        return self._visible(generation, clearance), view

    def titles(self, clearance: Clearance, language: Language) -> TitleIndex[str]:
        """The titles and aliases of the works in a language, or in its family, with their ids."""
        return self._titles(self._generation(), clearance, language)

    def framing(self, work: ServedRevision) -> Framing:
        return self._framing(work)

    def _release(self, file: str) -> None:
        """A view that a cache has evicted keeps its disk space for as long as it is mapped."""
        if "/view-" in file:
            self._view.cache_clear()

    def _generation(self) -> int:
        with self._database.autocommit() as connection:
            return changes.generation(connection)

    def _read_visible(self, generation: int, clearance: Clearance) -> VisibleWorks:
        with self._database.autocommit() as connection:
            return VisibleWorks(connection, clearance)

    def _read_titles(self, generation: int, clearance: Clearance, language: Language) -> TitleIndex[str]:
        with self._database.reading() as connection:
            works = [
                it for it in catalogue.list_works(connection, clearance) if it.language in language.family
            ]
        return TitleIndex(
            ((title, it.id) for it in works for title in (it.title, *other_titles(it.metadata)) if title),
            language,
        )

    def _read_view(self, generation: int, clearance: Clearance, work: str) -> View:
        with self._database.reading() as connection:
            visible = VisibleWorks(connection, clearance)
            listings = ledger.listings(connection, visible[work].revision)
            damaged = faults.files(connection)
        return open_view(self._files, visible, visible[work], listings, damaged)
