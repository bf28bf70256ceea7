"""Opening a library. The settings decide whether it is embedded, or the store and services of a suite."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DatabaseError

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError, DamagedError, NotFoundError
from tendrel.library import Library
from tendrel.runtime.blobs import IDENTITY, Blobs
from tendrel.settings import Settings
from tendrel.store import properties, revisions
from tendrel.store.database import RESTORE, Database
from tendrel.store.files import RESTORING, Files
from tendrel.store.snapshots import Snapshots
from tendrel.upkeep.upgrade import upgrade
from tendrel_cli.services import WiredServices, database_for_bucket, open_blobs

TABLES = "library.sqlite"


def open_library(folder: str | PathLike[str] | None = None, *, create: bool = True) -> Library:
    """The library in a folder, which by default is the one that `TENDREL_DATA` names."""
    return Library(open_context(Settings.of(folder), create=create))


@contextmanager
def scratch_library() -> Iterator[Library]:
    """A temporary embedded library, whatever suite the settings name."""
    with (
        TemporaryDirectory(prefix="tendrel-") as folder,
        Library(open_context(Settings.model_construct(data=Path(folder)))) as library,
    ):
        yield library


def open_context(settings: Settings, *, create: bool = True, bulk: bool = False) -> Context:
    folder, url = settings.data, settings.database_url
    if settings.bucket_url:
        database_for_bucket(settings)
    if not (create or url or any((folder / name).exists() for name in (TABLES, IDENTITY, "revisions"))):
        raise NotFoundError(
            f"There is no library in {folder}. Start one with `tendrel ingest`, or name another "
            "folder with --data or TENDREL_DATA."
        )
    blobs = open_blobs(settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        database = _postgresql(settings, url.get_secret_value(), blobs) if url else _sqlite(folder)
    except (OSError, DatabaseError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        raise BadInputError(f"The library in {folder} cannot be opened: {cause}.") from error
    files = Files(blobs, partial(_digest_of, database))
    services = WiredServices(settings, blobs, bulk=bulk, files=files)
    sizes = settings.chunk_tokens, settings.batch_tokens
    context = Context(database, files, services, Snapshots(database, files), *sizes, has_workers=bool(url))
    upgrade(context)
    return context


def _digest_of(database: Database, revision: int) -> str | None:
    with database.autocommit() as connection:
        return found.digest if (found := revisions.read(connection, revision)) else None


def _sqlite(folder: Path) -> Database:
    if (folder / IDENTITY).exists():
        raise ConflictError(f"{folder} belongs to a suite. Set TENDREL_DATABASE_URL, or use --url.")
    tables, highest = (
        folder / TABLES,
        0 if (folder / RESTORING).exists() else Files(folder).highest_revision(),
    )
    if highest and not (tables.exists() and tables.stat().st_size):
        raise DamagedError(f"The library in {folder} has lost its tables, {TABLES}. {RESTORE}")
    is_read_only = tables.exists() and not (os.access(folder, os.W_OK) and os.access(tables, os.W_OK))
    database = Database.read_only_sqlite(tables) if is_read_only else Database.sqlite(tables)
    with database.autocommit() as connection:
        known = revisions.highest_id(connection)
    if highest > known + 1:  # one more may be on its way in
        database.close()
        raise DamagedError(
            f"The tables of the library in {folder} are older than its files, and a new book would overwrite "
            f"one. {RESTORE} Or move away each folder in `revisions` whose number is above {known}."
        )
    return database


def _postgresql(settings: Settings, url: str, blobs: Blobs) -> Database:
    """Tables with another library's files would overwrite its texts, so each names the other."""
    if (settings.data / TABLES).exists():
        raise ConflictError(
            f"{settings.data} holds an embedded library, and TENDREL_DATABASE_URL is set. Unset it, or move "
            "the library into the suite with `tendrel backup` and `tendrel restore`."
        )
    database = Database.postgresql(url)
    try:
        if not _belong_together(database, blobs):
            place, kind, setting = (
                (settings.bucket_url, "bucket", "TENDREL_BUCKET_URL")
                if settings.bucket_url
                else (settings.data, "shared folder", "TENDREL_DATA")
            )
            raise ConflictError(
                f"{place} is not the {kind} of the library at TENDREL_DATABASE_URL. Every process of a suite "
                f"needs the same {kind} as {setting}. `tendrel backup` and `tendrel restore` move a library."
            )
    except BaseException:
        database.close()
        raise
    return database


def _belong_together(database: Database, blobs: Blobs) -> bool:
    """New tables and a new place are tied to each other, even by several processes that start at once."""
    if not (claimed := blobs.identity()) and blobs.names("revisions") and not blobs.identity():
        return False
    with database.writing_rows() as connection:
        identity, is_tied = properties.read_identity(connection, create=not claimed)
    if identity and not is_tied:
        if not claimed:
            blobs.claim(claimed := identity)
        if claimed == identity:
            with database.writing_rows() as connection:
                properties.note_tied(connection)
    return bool(identity) and identity == (claimed or blobs.identity())
