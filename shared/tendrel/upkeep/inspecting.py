"""Which files a library needs, and what is wrong with one."""

from pathlib import Path

from sqlalchemy import Connection

from tendrel.errors import DamagedError
from tendrel.runtime import checksums
from tendrel.runtime.arrays import map_unchecked
from tendrel.runtime.model_copies import is_sound, model_file
from tendrel.store import blocks, ledger, revisions
from tendrel.store.files import TEXT, TOKENS, Files, file_name
from tendrel.store.properties import read_method
from tendrel.store.text import StoredText

NO_CHECKSUM = "has no checksum"


def needed_files(connection: Connection) -> dict[str, str | None]:
    """The files that the tables refer to, by their paths in the library's folder. A text has its digest."""
    needed: dict[str, str | None] = {}
    for revision in revisions.with_texts(connection):
        needed[file_name(revision.id, TEXT)] = revision.digest
        if revision.is_live and revision.tokens is not None:
            needed[file_name(revision.id, TOKENS)] = None
    method = read_method(connection, terms=False)
    needed |= dict.fromkeys(file_name(*block) for block in ledger.listed_blocks(connection))
    return needed | dict.fromkeys(map(model_file, [*method.models.values(), *method.next_models.values()]))


def stored_problem(files: Files, file: str, digest: str | None = None) -> str | None:
    """What is wrong with one of a library's files where it is stored, whatever a cache has."""
    with files.blobs.inspecting(file) as root:
        return find_problem(root / file, digest)


def find_problem(path: Path, digest: str | None = None) -> str | None:
    """A file without a checksum is read as closely as its kind allows. A text needs its `digest` for that."""
    if problem := checksums.problem_of(path):
        return problem
    if checksums.checksum_file(path).exists():
        return None
    return NO_CHECKSUM if _seems_sound(path, digest) else checksums.CHANGED


def salvage_text(files: Files, file: str, digest: str | None) -> StoredText | None:
    """The text, if its code points and marks are still right, whatever else of the file is damaged."""
    with files.blobs.inspecting(file) as root:
        return _salvaged(root / file, digest)


def _salvaged(path: Path, digest: str | None) -> StoredText | None:
    try:
        stored = StoredText(**map_unchecked(path))
    except (DamagedError, TypeError):
        return None
    return StoredText.of(stored.cut(), stored.marks(), stored.language) if stored.digest() == digest else None


def _seems_sound(path: Path, digest: str | None) -> bool:
    if path.name == TEXT:
        return _salvaged(path, digest) is not None
    if path.suffix == ".safetensors":
        return is_sound(path)
    try:
        (blocks.read_whole if path.suffix == ".parquet" else map_unchecked)(path)
    except DamagedError:
        return False
    return True
