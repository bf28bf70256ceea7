"""The list of an index's immutable parts, which processes share through a folder."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from filelock import FileLock, ReadWriteLock, Timeout

from tendrel.checksums import replacing

SWAP_WAIT = 0.2  # seconds


class Part(TypedDict):
    name: str
    size: int
    revisions: list[int]


class Manifest:
    """One writer at a time builds parts and then lists them. Readers never wait for the building."""

    def __init__(self, folder: Path, release: Callable[[Path], None] | None = None) -> None:
        """`release` frees what a part holds outside its folder."""
        self._release = release
        self.folder = folder / "parts"
        self._file = folder / "manifest.json"
        self._writer, self._swap = folder / "writer.lock", folder / "swap.lock"

    @contextmanager
    def reading(self) -> Iterator[list[Part]]:
        """The parts, none of which is deleted before the block ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._swap_lock() as lock, lock.read_lock():
            yield self._read()

    @contextmanager
    def writing(self) -> Iterator[list[Part]]:
        """The parts, as a list to change. Whatever it does not name afterwards is deleted."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._writer):
            parts = self._read()
            yield parts
            with replacing(self._file) as scratch:
                scratch.write_text(json.dumps(parts))
            listed = {part["name"] for part in parts}
            if unlisted := [path for path in self.folder.iterdir() if path.name not in listed]:
                self._delete(unlisted)

    def new_part(self, size: int, revisions: list[int]) -> tuple[Part, Path]:
        """An entry, not yet listed, and its empty folder."""
        part = Part(name=uuid.uuid4().hex, size=size, revisions=revisions)
        self.path(part).mkdir()
        return part, self.path(part)

    def path(self, part: Part) -> Path:
        return self.folder / part["name"]

    def _delete(self, paths: list[Path]) -> None:
        """While a long query is reading, leave them to the next writer."""
        with suppress(Timeout), self._swap_lock() as lock, lock.write_lock(timeout=SWAP_WAIT):
            for path in paths:
                if self._release:
                    self._release(path)
                shutil.rmtree(path, ignore_errors=True)

    def _swap_lock(self) -> closing[ReadWriteLock]:
        return closing(ReadWriteLock(self._swap, is_singleton=False))

    def _read(self) -> list[Part]:
        return json.loads(self._file.read_text()) if self._file.exists() else []


def parts_to_merge(parts: list[Part], size: int, limit: int) -> list[Part]:
    """The parts that should be rebuilt together with a new one of `size`.

    Sizes at least double from one part to the next, so there are few parts below `limit`, and an entry is
    rebuilt only a logarithmic number of times.
    """
    merged = []
    for part in sorted(parts, key=lambda part: part["size"]):
        if part["size"] > 2 * size or part["size"] + size > limit:
            break
        merged.append(part)
        size += part["size"]
    return merged
