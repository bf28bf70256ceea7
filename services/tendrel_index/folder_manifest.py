"""A manifest in a file beside its parts, which processes share through the folder's locks."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import xxhash
from filelock import FileLock, ReadWriteLock, Timeout

from tendrel.contracts.matches import IndexFault
from tendrel.runtime import checksums
from tendrel.runtime.blobs import Folder
from tendrel_index.faults import FaultError, UnreadableError
from tendrel_index.manifest import Contents, IndexPart, Manifest, PartKind

SWAP_WAIT = 0.2  # seconds


class FolderStore:
    def __init__(self, folder: Path) -> None:
        """The folder lies two levels below its library's, as `index/seeds` does."""
        self._folder, self.blobs = folder, Folder(folder.parent.parent)

    def manifest(self, kind: PartKind, collection: str = "") -> Manifest:
        name = (self._folder / collection).relative_to(self.blobs.root).as_posix()
        return FolderManifest(self.blobs, name, kind)

    def collections(self) -> list[str]:
        return sorted(folder.name for folder in self._folder.glob("*/"))


class FolderManifest(Manifest):
    """It has one writer at a time."""

    def __init__(self, library: Folder, name: str, kind: PartKind) -> None:
        super().__init__(library, name, kind)
        folder = library.root / name
        self._parts, self._file = folder / "parts", folder / "manifest.json"
        self._writer, self._swap = folder / "writer.lock", folder / "swap.lock"

    def change(self, edit: Callable[[Contents], None]) -> None:
        self._parts.mkdir(parents=True, exist_ok=True)
        with FileLock(self._writer):
            try:
                contents = self._read()
            except FaultError as error:
                contents = Contents(lost=[replace(error.fault, revisions=self._revisions_on_disk())])
            if not self._file.exists():  # so that parts without a manifest always mean damage
                self._write(contents)
            for part in [part for part in contents.parts if "files" not in part]:
                if not self._faults(part):  # a damaged part stays as it is, for `verify` to report
                    self.seal(part)
            if not contents.lost:  # what a failed build has left, lest each further try leave more
                self._delete_unlisted(contents)
            edit(contents)
            contents.lost = [fault for fault in contents.lost if fault.revisions]
            self._write(contents)
            self._delete_unlisted(contents)

    def verify(self, discard: bool) -> list[IndexFault]:
        """Writers wait only while what was found is recorded."""
        with self._keeping_parts():
            try:
                faults = {part["name"]: self._faults(part) for part in self._read().parts}
            except FaultError as error:
                faults = {self._file.name: [replace(error.fault, revisions=self._revisions_on_disk())]}
        found = [fault for own in faults.values() for fault in own]
        may_record = self._file.name not in faults and self._is_writable() and self._file.exists()

        def record(contents: Contents) -> None:
            for part in list(contents.parts):
                if discard and faults.get(part["name"]):
                    contents.drop(part, faults[part["name"]][0])
                elif faults.get(part["name"]) == []:
                    self.seal(part)  # a checksum may have been deleted

        if may_record or (discard and found):
            self.change(record)
        return found

    def _fault(self, problem: str) -> FaultError:
        return FaultError(IndexFault(f"{self.name}/{self._file.name}", problem, []))

    def _revisions_on_disk(self) -> list[int]:
        """What a damaged manifest listed, as far as the parts can tell."""
        revisions: set[int] = set()
        for folder in self._parts.glob("*/"):
            with suppress(UnreadableError):
                revisions.update(self._kind.revisions(folder))
        return sorted(revisions)

    def _delete_unlisted(self, contents: Contents) -> None:
        """While a long query is reading, leave them to the next writer."""
        listed = {part["name"] for part in contents.parts}
        if not (paths := [path for path in self._parts.iterdir() if path.name not in listed]):
            return
        with suppress(Timeout), self._swap_lock() as lock, lock.write_lock(timeout=SWAP_WAIT):
            for path in paths:
                self._kind.release(path)
                shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def _keeping_parts(self) -> Iterator[None]:
        """Keep writers from deleting parts. In a folder that is read-only or absent, no lock can be made."""
        with ExitStack() as stack:
            if self._is_writable():
                stack.enter_context(stack.enter_context(self._swap_lock()).read_lock())
            yield

    def _is_writable(self) -> bool:
        return os.access(self._file.parent, os.W_OK)

    def _swap_lock(self) -> closing[ReadWriteLock]:
        return closing(ReadWriteLock(self._swap, is_singleton=False))

    def _read(self) -> Contents:
        has_parts = any(self._parts.glob("*"))  # asked first, since a manifest is written before any part
        try:
            return _parse(self._file.read_bytes())
        except FileNotFoundError as error:
            if has_parts:
                raise self._fault(checksums.MISSING) from error
            return Contents()
        except (KeyError, TypeError, ValueError) as error:
            raise self._fault(checksums.CHANGED) from error

    def _write(self, contents: Contents) -> None:
        body = json.dumps(asdict(contents)).encode()
        with checksums.replacing(self._file) as scratch:
            scratch.write_bytes(_head(body) + body + b"}")


def _head(body: bytes) -> bytes:
    """The checksum is inside the manifest, so that both are replaced in one step."""
    return b'{"checksum": "%s", "contents": ' % xxhash.xxh3_128_hexdigest(body).encode()


def _parse(data: bytes) -> Contents:
    stored = json.loads(data)
    if isinstance(stored, list):  # as release 0.1.0 wrote it
        return Contents(
            [IndexPart(name=it["name"], size=it["size"], revisions=it["revisions"]) for it in stored]
        )
    if not data.startswith(_head(data[len(_head(b"")) : -1])):
        raise ValueError("The checksum differs.")
    return Contents.of(stored["contents"])
