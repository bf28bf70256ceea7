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
from tendrel.runtime.checksums import replacing
from tendrel.settings import Settings
from tendrel.store import properties, revisions
from tendrel.store.database import RESTORE, Database
from tendrel.store.files import RESTORING, Files
from tendrel.store.snapshots import Snapshots
from tendrel.upkeep.upgrade import upgrade_files
from tendrel_cli.services import WiredServices

TABLES = "library.sqlite"
IDENTITY = "library.id"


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
    if not (create or url or any((folder / name).exists() for name in (TABLES, IDENTITY, "revisions"))):
        raise NotFoundError(
            f"There is no library in {folder}. Start one with `tendrel ingest`, or name another "
            "folder with --data or TENDREL_DATA."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        database = _postgresql(folder, url.get_secret_value()) if url else _sqlite(folder)
    except (OSError, DatabaseError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        raise BadInputError(f"The library in {folder} cannot be opened: {cause}.") from error
    files, services = Files(folder, partial(_digest_of, database)), WiredServices(settings, bulk=bulk)
    sizes = settings.chunk_tokens, settings.batch_tokens
    context = Context(database, files, services, Snapshots(database, files), *sizes, has_workers=bool(url))
    upgrade_files(context)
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


def _postgresql(folder: Path, url: str) -> Database:
    """Tables with another library's folder would overwrite its texts, so each names the other."""
    if (folder / TABLES).exists():
        raise ConflictError(
            f"{folder} holds an embedded library, and TENDREL_DATABASE_URL is set. Unset it, or move the "
            "library into the suite with `tendrel backup` and `tendrel restore`."
        )
    database, stamp = Database.postgresql(url), folder / IDENTITY
    with database.writing() as connection:
        identity = properties.read_identity(connection)
        if not identity and not (folder / "revisions").exists():
            identity = properties.new_identity(connection)
            with replacing(stamp) as scratch:
                scratch.write_text(identity)
    if not stamp.exists() or stamp.read_text() != identity:
        database.close()
        raise ConflictError(
            f"{folder} is not the folder of the library at TENDREL_DATABASE_URL. Every process of a suite "
            "needs the same shared folder as TENDREL_DATA."
        )
    return database
