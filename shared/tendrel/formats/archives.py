"""Unpacking zip and tar archives, within limits and within one folder."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from tendrel.errors import BadInputError, TooLargeError

_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
SUFFIXES = (".zip", *_TARS)
MOST_BYTES = 4_000_000_000
MOST_FILES = 100_000
MOST_GROWTH = 200
"""Past `ANY_GROWTH` bytes. Even the Perfection of Wisdom packs to no less than a hundredth."""
ANY_GROWTH = 50_000_000

_Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and path.is_file()


def room_for(path: Path) -> int:
    """The bytes that a packed file may grow to."""
    return min(MOST_BYTES, max(ANY_GROWTH, MOST_GROWTH * path.stat().st_size))


def unpack(path: Path, folder: Path) -> None:
    """Sizes are checked before their members are read."""
    room = room_for(path)
    try:
        if not path.name.lower().endswith(_TARS):
            with zipfile.ZipFile(path, metadata_encoding="utf-8") as packed:
                listed = [
                    (it.filename, it.file_size, None if it.is_dir() else partial(packed.open, it))
                    for it in packed.infolist()
                ]
                _write(list(_checked(path, listed, room)), folder)
        else:
            with tarfile.open(path, "r|*") as stream:
                _write(_checked(path, _tar_members(path, stream), room), folder)
    except UnicodeError as error:
        raise BadInputError(
            f"{path} has file names that are not UTF-8. Unpack it yourself, and give the folder."
        ) from error
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
        OSError,
    ) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise BadInputError(
            f"{path} cannot be unpacked ({cause}). Is it whole, and without a password?"
        ) from error


def inside(folder: Path, name: str) -> Path | None:
    """The place of a relative path, with either kind of slash, unless it could leave the folder."""
    relative = PureWindowsPath(name)
    return (
        None
        if relative.anchor or ".." in relative.parts or "\0" in name
        else folder.joinpath(*relative.parts)
    )


def _tar_members(path: Path, stream: tarfile.TarFile) -> Iterator[_Member]:
    for member in stream:
        if not (member.isfile() or member.isdir()):
            raise BadInputError(f"{path} has a link or a device, {member.name!r}. Pack the files themselves.")
        yield member.name, member.size, partial(stream.extractfile, member) if member.isfile() else None


def _checked(path: Path, members: Iterable[_Member], room: int) -> Iterator[_Member]:
    total = 0
    for count, member in enumerate(members):
        name, size, _ = member
        if not inside(Path(), name):
            raise BadInputError(f"{path} has a path outside itself, {name!r}. Pack it again from its folder.")
        if (total := total + size) > room or count >= MOST_FILES:
            raise TooLargeError(
                f"{path} is too large unpacked: over {room:,} bytes, or {MOST_FILES:,} files. "
                "If you trust it, unpack it yourself and give the folder."
            )
        yield member


def _write(members: Iterable[_Member], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, _, opened in members:
        if opened and (target := inside(folder, name)) and (content := opened()):
            target.parent.mkdir(parents=True, exist_ok=True)
            with content, target.open("xb") as file:
                shutil.copyfileobj(content, file)
