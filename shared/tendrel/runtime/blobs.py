"""Where a library's files are kept. Each is known by its path in the library, and read as a local file."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from tendrel.runtime import checksums

IDENTITY = "library.id"


class Blobs(Protocol):
    """A folder or a bucket. A file that is not there shows as a path that does not exist."""

    @property
    def root(self) -> Path:
        """The local folder in which this process reads and writes."""

    def identity(self) -> str | None:
        """The name that ties a suite's files to its tables."""

    def claim(self, identity: str) -> None: ...

    def reading(self, *names: str) -> AbstractContextManager[Path]:
        """Yield a folder that has these files until the block ends."""

    def inspecting(self, *names: str) -> AbstractContextManager[Path]:
        """As `reading`, but with the files as they are stored now, whatever a cache has."""

    def writing(self, name: str) -> AbstractContextManager[Path]:
        """Yield the path at which to write a file and its checksum. It is stored when the block ends."""

    def store(self, names: Iterable[str]) -> None:
        """Store files that have been written under `root`, with their checksums."""

    def caching(self, name: str) -> AbstractContextManager[Path]:
        """Yield the path of a file that any process can make again, and that need not reach the others."""

    def names(self, folder: str) -> list[str]:
        """The files in a folder and below it, without their checksums."""

    def delete(self, names: Iterable[str]) -> None: ...

    def delete_folder(self, folder: str) -> None: ...

    def on_eviction(self, release: Callable[[str], None]) -> None:
        """Call `release` with each file that leaves the cache, since a mapped file keeps its disk space."""

    def check(self) -> dict[str, bool]:
        """Whether the server that keeps the files answers, if there is one."""


class Folder:
    """One folder, which every process of the library sees."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def identity(self) -> str | None:
        return stamp.read_text() if (stamp := self.root / IDENTITY).exists() else None

    def claim(self, identity: str) -> None:
        with checksums.replacing(self.root / IDENTITY) as scratch:
            scratch.write_text(identity)

    def reading(self, *names: str) -> AbstractContextManager[Path]:
        return nullcontext(self.root)

    inspecting = reading

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        yield self.root / name

    caching = writing

    def store(self, names: Iterable[str]) -> None:
        """They are in their place already."""

    def names(self, folder: str) -> list[str]:
        return files_under(self.root, folder)

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            checksums.delete(self.root / name)

    def delete_folder(self, folder: str) -> None:
        shutil.rmtree(self.root / folder, ignore_errors=True)

    def on_eviction(self, release: Callable[[str], None]) -> None:
        """Nothing is evicted."""

    def check(self) -> dict[str, bool]:
        return {}


def files_under(root: Path, folder: str) -> list[str]:
    paths = (path for path in (root / folder).rglob("*") if path.suffix != checksums.SUFFIX)
    return sorted(path.relative_to(root).as_posix() for path in paths if path.is_file())
