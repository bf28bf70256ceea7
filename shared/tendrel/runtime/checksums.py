"""Files that are written whole, with a checksum beside them, and checked before they are read.

The checksum of `NAME` is in `NAME.sum`, and not in the tables, so that services without a database can check
what they read. It is XXH128, in the form that `xxhsum --check` reads. Format 0001 had no checksums, so a file
without one can still be read.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import xxhash

from tendrel.errors import DamagedError

SUFFIX = ".sum"
MISSING = "is missing"
CHANGED = "has been cut short or changed"
READ_BYTES = 1 << 18
REMEMBERED_FILES = 1 << 16


class Version(NamedTuple):
    """What the file system says of a file. Any write to the file changes it."""

    inode: int
    size: int
    changed_at: int


@contextmanager
def replacing(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` when it is complete, so that no reader sees half a file.

    The store may list the file next, and must not outlive it in a power cut. Only a cache needs no `sync`.
    """
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        if sync:
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_with_checksum(path: Path) -> Iterator[Path]:
    """As `replacing`. The checksum is written first, so that the file is never there without it."""
    with replacing(path) as scratch:
        yield scratch
        write_checksum(path, checksum(scratch))


def checksum(path: Path) -> str:
    digest, buffer = xxhash.xxh3_128(), memoryview(bytearray(READ_BYTES))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(buffer):
            digest.update(buffer[:size])
    return digest.hexdigest()


def checksum_file(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def write_checksum(path: Path, value: str | None = None, *, sync: bool = True) -> None:
    """Record the `value`, or else the checksum that the file has now."""
    with replacing(checksum_file(path), sync=sync) as scratch:
        scratch.write_bytes(_line(path, value or checksum(path)))


def recorded(path: Path) -> str:
    return checksum_file(path).read_text().partition(" ")[0]


def check(path: Path) -> Version:
    """Raise `DamagedError` unless the file matches its checksum. Each version of it is read only once."""
    try:
        status = path.stat()
        version = Version(status.st_ino, status.st_size, status.st_ctime_ns)
        _check_version(path, version)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise damage(path, MISSING) from error
    return version


def problem_of(path: Path) -> str | None:
    """What is wrong with a file, which is read again even if it has been checked before."""
    try:
        return None if _matches(path) else CHANGED
    except (FileNotFoundError, NotADirectoryError):
        return MISSING
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def damage(path: Path, problem: str) -> DamagedError:
    """The error names the file by the last parts of its path, which are the same on every machine."""
    depth = 3 if path.parent.name.isdecimal() else 2
    name = "/".join(path.parts[-depth:])
    return DamagedError(f"The library's file {name} {problem}. Run `tendrel verify --repair`.", name)


def delete(path: Path) -> None:
    path.unlink(missing_ok=True)
    checksum_file(path).unlink(missing_ok=True)


@lru_cache(REMEMBERED_FILES)
def _check_version(path: Path, version: Version) -> None:
    if problem := problem_of(path):
        raise damage(path, problem)


def _matches(path: Path) -> bool:
    line, beside = _line(path, checksum(path)), checksum_file(path)
    return not beside.exists() or beside.read_bytes() == line


def _line(path: Path, value: str) -> bytes:
    return f"{value}  {path.name}\n".encode()
