"""A manifest in PostgreSQL's rows, with its parts in a bucket, for any number of replicas.

Writers hold no lock while they build. Each lists its parts in one short transaction, and builds again if
another has changed the same parts meanwhile. An unlisted part stays in the bucket for the queries that
still read it.
"""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

from tendrel.contracts.matches import IndexFault
from tendrel.errors import UnavailableError
from tendrel.runtime.blobs import Blobs
from tendrel.store import index_parts
from tendrel.store.database import Database
from tendrel_index.manifest import Contents, IndexPart, Manifest, PartKind

ATTEMPTS = 5
_BUILT: ContextVar[list[IndexPart]] = ContextVar("built")
"""The parts that the change in hand has begun."""


class TableStore:
    def __init__(self, blobs: Blobs, database: Database, name: str) -> None:
        self.blobs, self._database, self._name = blobs, database, name
        self._manifests: dict[str, Manifest] = {}

    def manifest(self, kind: PartKind, collection: str = "") -> Manifest:
        name = f"{self._name}/{collection}" if collection else self._name
        return self._manifests.setdefault(name, TableManifest(self.blobs, self._database, name, kind))

    def collections(self) -> list[str]:
        with self._database.autocommit() as connection:
            names = [name.rpartition("/") for name in index_parts.manifest_names(connection)]
        return [collection for index, _, collection in names if index == self._name]


class TableManifest(Manifest):
    def __init__(self, blobs: Blobs, database: Database, name: str, kind: PartKind) -> None:
        super().__init__(blobs, name, kind)
        self._database, self._kept = database, (0, Contents())

    def change(self, edit: Callable[[Contents], None]) -> None:
        self._delete_expired()  # first, so that failing builds leave no more than one part behind
        if not any(self._attempt(edit) for _ in range(ATTEMPTS)):
            raise UnavailableError(f"Others keep changing the library's {self.name}. Try again shortly.")

    def new_part(self, size: int, revisions: list[int]) -> tuple[IndexPart, Path]:
        """It gets a row before it is built, so that all of it is deleted if its writer dies."""
        part, folder = super().new_part(size, revisions)
        _BUILT.get().append(part)
        with self._database.writing_rows() as connection:
            index_parts.announce(connection, self.name, part["name"])
        return part, folder

    def verify(self, discard: bool) -> list[IndexFault]:
        faults = {part["name"]: self._faults(part) for part in self._read().parts}

        def drop_damaged(contents: Contents) -> None:
            for part in [part for part in contents.parts if faults.get(part["name"])]:
                contents.drop(part, faults[part["name"]][0])

        listed = {part["name"] for part in self._read().parts}  # a long check outlasts unlisted parts
        if discard:
            self.change(drop_damaged)
        return [fault for name, own in faults.items() if name in listed for fault in own]

    def _read(self) -> Contents:
        with self._database.autocommit() as connection:
            version = index_parts.version(connection, self.name)
        if (kept := self._kept)[0] != version:
            with self._database.reading() as connection:
                version, stored = index_parts.read(connection, self.name)
            self._kept = kept = version, Contents.of(stored)
        return kept[1]

    def _keeping_parts(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _attempt(self, edit: Callable[[Contents], None]) -> bool:
        built: list[IndexPart] = []
        token, is_listed = _BUILT.set(built), False
        try:
            edited = deepcopy(before := self._read())
            edit(edited)
            edited.lost = [fault for fault in edited.lost if fault.revisions]
            self.blobs.store(file for part in built for file in self._files(part))
            return (is_listed := edited == before or self._publish(before, edited))
        finally:
            _BUILT.reset(token)
            if built and not is_listed:
                self._abandon(built)

    def _abandon(self, parts: list[IndexPart]) -> None:
        for part in parts:
            shutil.rmtree(self.path(part), ignore_errors=True)
        with suppress(UnavailableError), self._database.writing_rows() as connection:
            index_parts.abandon(connection, [part["name"] for part in parts])

    def _publish(self, before: Contents, edited: Contents) -> bool:
        with self._database.writing_rows() as connection:
            merged = _merged(before, edited, Contents.of(index_parts.lock(connection, self.name)))
            return merged is not None and index_parts.write(connection, self.name, asdict(merged))

    def _delete_expired(self) -> None:
        with self._database.autocommit() as connection:
            expired = index_parts.expired(connection, self.name)
        for name in expired:
            part = IndexPart(name=name, size=0, revisions=[])
            self._kind.release(self.path(part))
            self.blobs.delete_folder(self._folder(part))
            with self._database.writing_rows() as connection:
                index_parts.forget(connection, name)


def _merged(before: Contents, edited: Contents, present: Contents) -> Contents | None:
    """The present contents with one writer's changes, or None if another's clash with them."""
    taken = [part for part in before.parts if part not in edited.parts]
    added = edited.held() - before.held()
    if any(part not in present.parts for part in taken) or not added.isdisjoint(present.held()):
        return None
    if edited.lost != before.lost != present.lost:
        return None
    merged = Contents(
        [part for part in present.parts if part not in taken]
        + [part for part in edited.parts if part not in before.parts],
        lost=present.lost if edited.lost == before.lost else edited.lost,
    )
    merged.forget(added)
    emptied, dropped = set(edited.empty) - set(before.empty), set(before.empty) - set(edited.empty)
    merged.empty = sorted(emptied.union(present.empty) - dropped)
    return merged
