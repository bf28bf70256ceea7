"""Unpacking zip and tar archives, within limits and within one folder."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from tendrel.errors import BadInputError
from tendrel.formats.budget import Budget

_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
SUFFIXES = (".zip", *_TARS)
CHUNK_BYTES = 8192
"""Small, since zipfile inflates this many bytes of LZMA at once, to as much as 7,000 times their size."""
LONGEST_HEADER = 65_536
"""The most bytes for a tar member's long name or attributes, which tarfile reads whole."""
_NODE_SIGNS = b"<=[{"

_Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and path.is_file()


def zip_members(path: Path) -> list[zipfile.ZipInfo]:
    """The members of a zip, or None if the file is no whole zip. Nothing is unpacked."""
    try:
        with zipfile.ZipFile(path) as packed:
            return packed.infolist()
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError):
        return []


def check_room(files: Iterable[Path], budget: Budget) -> None:
    """Refuse zipped documents that would not fit together, before the first of them is read."""
    size = count = 0
    for members in map(zip_members, files):
        size, count = size + sum(it.file_size for it in members), count + len(members)
        budget.check(size, count)


def unpack(path: Path, folder: Path, budget: Budget) -> None:
    """Sizes are checked before their members are read."""
    try:
        if not path.name.lower().endswith(_TARS):
            with zipfile.ZipFile(path, metadata_encoding="utf-8") as packed:
                _write(list(_checked(path, _zip_members(path, packed), budget)), folder, budget)
        else:
            # Not as a stream, in which tarfile inflates each block whole, whatever it grows to.
            with tarfile.open(path, "r:*", tarinfo=_metered_headers(budget)) as stream:
                _write(_checked(path, _tar_members(path, stream), budget), folder, budget)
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
        cause = (
            error.strerror
            if isinstance(error, OSError) and error.strerror
            else str(error).partition(":\n")[0]
        )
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


def _zip_members(path: Path, packed: zipfile.ZipFile) -> Iterator[_Member]:
    for member in packed.infolist():
        if member.compress_type == zipfile.ZIP_BZIP2:
            raise BadInputError(
                f"{path} is a zip that is packed with bzip2, whose growth cannot be limited. Pack it again "
                "as an ordinary zip."
            )
        yield member.filename, member.file_size, None if member.is_dir() else partial(packed.open, member)


def _metered_headers(budget: Budget) -> type[tarfile.TarInfo]:
    class Header(tarfile.TarInfo):
        def _proc_member(self, stream: tarfile.TarFile) -> Any:
            """tarfile's hook for subclasses, which it calls before it reads what follows a header."""
            if self.size < 0 or (not self.isfile() and self.size > LONGEST_HEADER):
                raise tarfile.TarError(f"it has a header of {self.size:,} bytes")
            budget.spend(0 if self.isfile() else self.size)
            return super()._proc_member(stream)  # type: ignore[misc]

    return Header


def _tar_members(path: Path, stream: tarfile.TarFile) -> Iterator[_Member]:
    for member in stream:
        if not (member.isfile() or member.isdir()):
            raise BadInputError(f"{path} has a link or a device, {member.name!r}. Pack the files themselves.")
        yield member.name, member.size, partial(stream.extractfile, member) if member.isfile() else None


def _checked(path: Path, members: Iterable[_Member], budget: Budget) -> Iterator[_Member]:
    for member in members:
        name, size, _ = member
        if not inside(Path(), name):
            raise BadInputError(f"{path} has a path outside itself, {name!r}. Pack it again from its folder.")
        budget.spend(max(size, 0), files=1)
        yield member


def _write(members: Iterable[_Member], folder: Path, budget: Budget) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, _, opened in members:
        if opened and (target := inside(folder, name)) and (content := opened()):
            target.parent.mkdir(parents=True, exist_ok=True)
            nodes = 0
            with content, target.open("xb") as file:
                while chunk := content.read(CHUNK_BYTES):
                    nodes += len(chunk) - len(chunk.translate(None, _NODE_SIGNS))
                    budget.check_nodes(name, nodes)
                    file.write(chunk)
