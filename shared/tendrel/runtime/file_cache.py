"""One process's local copies of stored files, up to a size. The least recently used go first."""

import itertools
import shutil
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tendrel.runtime import checksums
from tendrel.runtime.blobs import files_under

BLOCK_BYTES = 4096
"""A file is counted in whole blocks of the disk, and with one more for its checksum."""


class FileCache:
    """A file that is in use is not evicted, so the limit is passed only while such files alone exceed it.

    Each process locks the first numbered folder that is free, and so finds a predecessor's files again.
    """

    def __init__(self, folder: Path, library: str, limit: int, release: Callable[[str], None]) -> None:
        """`library` tells one library's files from another's. `release` is told of each eviction."""
        self._limit, self._release = limit, release
        self._sizes: OrderedDict[str, int] = OrderedDict()
        self._total, self._in_use, self._lock = 0, Counter[str](), threading.Lock()
        own, self._claim = _claim_folder(folder)
        self.root = own / library
        for other in own.glob("*/"):
            if other != self.root:
                shutil.rmtree(other)
        self.root.mkdir(parents=True, exist_ok=True)
        self._adopt()

    @contextmanager
    def using(self, names: Collection[str]) -> Iterator[None]:
        """Keep these files until the block ends. Whoever writes one of them calls `count`."""
        with self._lock:
            self._in_use.update(names)
            for name in filter(self._sizes.__contains__, names):
                self._sizes.move_to_end(name)
        try:
            yield
        finally:
            with self._lock:
                self._in_use -= Counter(names)
            self._trim()

    def count(self, name: str, size: int | None = None) -> None:
        """Make room for a file that is about to be written with this size, or else is there already."""
        if size is None:
            try:
                size = (self.root / name).stat().st_size
            except FileNotFoundError:
                return self.delete([name])
        with self._lock:
            self._total -= self._sizes.pop(name, 0)
            self._sizes[name] = (-(-size // BLOCK_BYTES) + 1) * BLOCK_BYTES
            self._total += self._sizes[name]
        return self._trim()

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            with self._lock:
                self._delete(name)
            self._release(name)

    def _trim(self) -> None:
        while self._total > self._limit:
            with self._lock:
                if not (name := next((it for it in self._sizes if it not in self._in_use), None)):
                    return
                self._delete(name)
            self._release(name)

    def _delete(self, name: str) -> None:
        self._total -= self._sizes.pop(name, 0)
        checksums.delete(self.root / name)
        with suppress(OSError):  # which stops at the first folder that is not empty
            for folder in Path(name).parents[:-1]:
                if any(it.startswith(f"{folder.as_posix()}/") for it in self._in_use):
                    break
                (self.root / folder).rmdir()

    def _adopt(self) -> None:
        """A file without a checksum was being written when the last process ended."""
        for name in sorted(files_under(self.root, ""), key=lambda it: (self.root / it).stat().st_mtime):
            if checksums.checksum_file(self.root / name).exists():
                self.count(name)
            else:
                self.delete([name])


def _claim_folder(folder: Path) -> tuple[Path, FileLock]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in itertools.count(1):
        with suppress(Timeout):
            (lock := FileLock(folder / f"{number}.lock", thread_local=False)).acquire(blocking=False)
            return folder / str(number), lock
    raise AssertionError
