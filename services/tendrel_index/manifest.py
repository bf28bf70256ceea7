"""The list of an index's immutable parts, wherever it is kept: see `folder_manifest` and `table_manifest`."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NotRequired, Protocol, TypedDict, TypeVar

from tendrel.contracts.matches import IndexFault
from tendrel.errors import IndexBehindError
from tendrel.runtime import checksums
from tendrel.runtime.blobs import Blobs
from tendrel_index.faults import FaultError, UnreadableError, check_part_file

T = TypeVar("T")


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

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Contents":
        return cls(stored["parts"], stored["empty"], [IndexFault(**it) for it in stored["lost"]])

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


class Manifest(ABC):
    """A writer builds parts and then lists them. Readers never wait for the building."""

    def __init__(self, blobs: Blobs, name: str, kind: PartKind) -> None:
        """`name` is the index's path in the library, such as `index/seeds`."""
        self.blobs, self.name, self._kind = blobs, name, kind

    @abstractmethod
    def change(self, edit: Callable[[Contents], None]) -> None:
        """Let a function edit the contents, perhaps more than once. A part that it unlists is deleted."""

    @abstractmethod
    def verify(self, discard: bool) -> list[IndexFault]:
        """Read every file again. With `discard`, drop the damaged parts."""

    @abstractmethod
    def _read(self) -> Contents:
        """The contents, which the caller must not change. A damaged list raises `FaultError`."""

    @abstractmethod
    def _keeping_parts(self) -> AbstractContextManager[object]:
        """No part that is listed when the block begins is deleted before it ends."""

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
                raise IndexBehindError(
                    f"The library's {self.name} lacks some of its works. "
                    "Run `tendrel reindex` or `tendrel verify --repair`."
                )
            yield contents.parts

    def clear(self) -> None:
        def forget_all(contents: Contents) -> None:
            contents.parts, contents.empty, contents.lost = [], [], []

        self.change(forget_all)

    def new_part(self, size: int, revisions: list[int]) -> tuple[IndexPart, Path]:
        """An entry, not yet listed, and its empty folder."""
        part = IndexPart(name=uuid.uuid4().hex, size=size, revisions=revisions)
        self.path(part).mkdir(parents=True)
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
        """The part's local folder. It has the files only within `using`."""
        return self.blobs.root / self._folder(part)

    @contextmanager
    def using(self, part: IndexPart) -> Iterator[Path]:
        """Check a part's files, and yield its folder. Damage, now or in the block, raises `FaultError`."""
        with self.blobs.reading(*(files := self._files(part))) as root:
            try:
                for file in files:
                    check_part_file(root / file)
                yield root / self._folder(part)
            except UnreadableError as error:
                file = error.path.relative_to(root).as_posix()
                raise FaultError(IndexFault(file, error.problem, part["revisions"])) from error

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

    def _faults(self, part: IndexPart) -> list[IndexFault]:
        with self.blobs.inspecting(*(files := self._files(part))) as root:
            problems = {file: checksums.problem_of(root / file) for file in files}
            if not any(problems.values()):
                try:
                    self._kind.probe(root / self._folder(part), "files" in part)
                except UnreadableError as error:
                    problems = {error.path.relative_to(root).as_posix(): error.problem}
        return [IndexFault(file, problem, part["revisions"]) for file, problem in problems.items() if problem]

    def _folder(self, part: IndexPart) -> str:
        return f"{self.name}/parts/{part['name']}"

    def _files(self, part: IndexPart) -> list[str]:
        return [f"{self._folder(part)}/{file}" for file in part.get("files", ())]


class IndexStore(Protocol):
    """Where one index keeps its manifests: a single one, or one for each of its collections."""

    @property
    def blobs(self) -> Blobs: ...

    def manifest(self, kind: PartKind, collection: str = "") -> Manifest: ...

    def collections(self) -> list[str]: ...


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
