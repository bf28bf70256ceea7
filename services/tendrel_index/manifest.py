"""The list of an index's immutable parts, which processes share through a folder."""

import json
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NotRequired, Protocol, TypedDict, TypeVar

import xxhash
from filelock import FileLock, ReadWriteLock, Timeout

from tendrel.contracts.matches import IndexFault
from tendrel.errors import IndexBehindError
from tendrel.runtime import checksums
from tendrel_index.faults import FaultError, UnreadableError, check_part_file

T = TypeVar("T")

SWAP_WAIT = 0.2  # seconds


class IndexPart(TypedDict):
    name: str
    size: int
    revisions: list[int]
    files: NotRequired[list[str]]
    """Every file in its folder, each with a checksum. Release 0.1.0 wrote neither."""


class PartKind(Protocol):
    """What a manifest must know of its parts. Reading a damaged one raises `UnreadableError`."""

    def revisions(self, folder: Path) -> list[int]: ...

    def probe(self, folder: Path, has_checksums: bool) -> None:
        """Look for the damage that no checksum shows."""

    def release(self, folder: Path) -> None:
        """Free what the part holds outside its folder."""


@dataclass
class Contents:
    parts: list[IndexPart] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)
    """Revisions that were added with nothing to index."""
    lost: list[IndexFault] = field(default_factory=list)
    """The revisions of dropped parts. Queries among them are refused until they are added again."""

    def held(self) -> set[int]:
        return set(self.empty).union(*(part["revisions"] for part in self.parts))

    def drop(self, part: IndexPart, fault: IndexFault) -> None:
        self.parts.remove(part)
        self.lost.append(replace(fault, revisions=part["revisions"]))

    def forget(self, revisions: Collection[int]) -> None:
        """Take the revisions out of `empty` and `lost`."""
        self.empty = sorted(set(self.empty).difference(revisions))
        lost = (replace(it, revisions=sorted(set(it.revisions).difference(revisions))) for it in self.lost)
        self.lost = [fault for fault in lost if fault.revisions]


class Manifest:
    """One writer at a time builds parts and then lists them. Readers never wait for the building."""

    def __init__(self, folder: Path, library: Path, kind: PartKind) -> None:
        """Faults name their files by the path from the `library` folder."""
        self._library, self._kind = library, kind
        self.folder = folder / "parts"
        self._file = folder / "manifest.json"
        self._writer, self._swap = folder / "writer.lock", folder / "swap.lock"

    def held(self) -> list[int]:
        try:
            return sorted(self._read().held())
        except FaultError:
            return []

    @contextmanager
    def reading(self, among: Collection[int], *, require: bool = False) -> Iterator[list[IndexPart]]:
        """The parts, none of which is deleted before the block ends. Raises if some of `among` are lost.

        With `require`, so it does if some were never added.
        """
        with self._keeping_parts():
            try:
                contents = self._read()
            except FaultError:
                if len(among):
                    raise
                contents = Contents()
            for fault in contents.lost:
                if not set(fault.revisions).isdisjoint(among):
                    raise FaultError(fault)
            if require and not contents.held().issuperset(among):
                problem = "lacks some of the library's works" if self._file.exists() else checksums.MISSING
                raise IndexBehindError(
                    f"The library's file {self._fault(self._file, problem, []).file} {problem}. "
                    "Run `tendrel reindex` or `tendrel verify --repair`."
                )
            yield contents.parts

    @contextmanager
    def writing(self) -> Iterator[Contents]:
        """The contents, to change. Whatever part they do not list afterwards is deleted."""
        self.folder.mkdir(parents=True, exist_ok=True)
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
            yield contents
            contents.lost = [fault for fault in contents.lost if fault.revisions]
            self._write(contents)
            listed = {part["name"] for part in contents.parts}
            if unlisted := [path for path in self.folder.iterdir() if path.name not in listed]:
                self._delete(unlisted)

    def clear(self) -> None:
        with self.writing() as contents:
            contents.parts, contents.empty, contents.lost = [], [], []

    def new_part(self, size: int, revisions: list[int]) -> tuple[IndexPart, Path]:
        """An entry, not yet listed, and its empty folder."""
        part = IndexPart(name=uuid.uuid4().hex, size=size, revisions=revisions)
        self.path(part).mkdir()
        return part, self.path(part)

    def seal(self, part: IndexPart) -> None:
        """List the files of a finished part, and give a checksum to each that has none."""
        folder = self.path(part)
        paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
        paths = [path for path in paths if path.suffix not in (checksums.SUFFIX, ".lock")]
        for path in paths:
            if not checksums.checksum_file(path).exists():
                checksums.write_checksum(path)
        part["files"] = [path.relative_to(folder).as_posix() for path in paths]

    def path(self, part: IndexPart) -> Path:
        return self.folder / part["name"]

    @contextmanager
    def using(self, part: IndexPart) -> Iterator[Path]:
        """Check a part's files, and yield its folder. Damage, now or in the block, raises `FaultError`."""
        folder = self.path(part)
        try:
            for name in part.get("files", ()):
                check_part_file(folder / name)
            yield folder
        except UnreadableError as error:
            raise FaultError(self._fault(error.path, error.problem, part["revisions"])) from error

    def take_out(self, contents: Contents, parts: list[IndexPart], read: Callable[[IndexPart], T]) -> list[T]:
        """Unlist the parts, and return what is `read` from each. A damaged part's revisions are lost."""
        taken = []
        for part in parts:
            try:
                with self.using(part):
                    taken.append(read(part))
                contents.parts.remove(part)
            except FaultError as error:
                contents.drop(part, error.fault)
        return taken

    def verify(self, discard: bool) -> list[IndexFault]:
        """Read every file again. Writers wait only while what was found is recorded."""
        with self._keeping_parts():
            try:
                faults = {part["name"]: self._faults(part) for part in self._read().parts}
            except FaultError as error:
                faults = {self._file.name: [replace(error.fault, revisions=self._revisions_on_disk())]}
        found = [fault for own in faults.values() for fault in own]
        may_record = self._file.name not in faults and self._is_writable() and self._file.exists()
        if may_record or (discard and found):
            with self.writing() as contents:
                for part in list(contents.parts):
                    if discard and faults.get(part["name"]):
                        contents.drop(part, faults[part["name"]][0])
                    elif faults.get(part["name"]) == []:
                        self.seal(part)  # a checksum may have been deleted
        return found

    def _faults(self, part: IndexPart) -> list[IndexFault]:
        folder = self.path(part)
        problems = [(folder / name, checksums.problem_of(folder / name)) for name in part.get("files", ())]
        if not any(problem for _, problem in problems):
            try:
                self._kind.probe(folder, "files" in part)
            except UnreadableError as error:
                problems = [(error.path, error.problem)]
        return [self._fault(path, problem, part["revisions"]) for path, problem in problems if problem]

    def _fault(self, path: Path, problem: str, revisions: list[int]) -> IndexFault:
        return IndexFault(path.relative_to(self._library).as_posix(), problem, revisions)

    def _revisions_on_disk(self) -> list[int]:
        """What a damaged manifest listed, as far as the parts can tell."""
        revisions: set[int] = set()
        for folder in self.folder.glob("*/"):
            with suppress(UnreadableError):
                revisions.update(self._kind.revisions(folder))
        return sorted(revisions)

    def _delete(self, paths: list[Path]) -> None:
        """While a long query is reading, leave them to the next writer."""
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
        has_parts = any(self.folder.glob("*"))  # asked first, since a manifest is written before any part
        try:
            return _parse(self._file.read_bytes())
        except FileNotFoundError as error:
            if has_parts:
                raise FaultError(self._fault(self._file, checksums.MISSING, [])) from error
            return Contents()
        except (KeyError, TypeError, ValueError) as error:
            raise FaultError(self._fault(self._file, checksums.CHANGED, [])) from error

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
    contents = stored["contents"]
    return Contents(contents["parts"], contents["empty"], [IndexFault(**it) for it in contents["lost"]])


def parts_with(parts: list[IndexPart], revisions: Collection[int]) -> list[IndexPart]:
    wanted = set(revisions)
    return [part for part in parts if not wanted.isdisjoint(part["revisions"])]


def parts_to_merge(parts: list[IndexPart], size: int, limit: int) -> list[IndexPart]:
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
