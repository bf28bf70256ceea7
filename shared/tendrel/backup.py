"""Backups, taken while the library is in use, and restored into either wiring."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError
from tendrel.ingest.upkeep import reindex
from tendrel.progress import Progress
from tendrel.store import catalogue
from tendrel.store.copying import copy_files, copy_tables, needed_files
from tendrel.store.database import Database

TABLES = "backup.sqlite"
ROUNDS = 5


def back_up(context: Context, folder: Path, progress: Progress) -> None:
    """The tables come last, so a backup that was cut off cannot be mistaken for a whole one."""
    if folder.exists() and any(folder.iterdir()):
        raise ConflictError(f"{folder} is not empty. Name a new folder for each backup.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        with closing(Database.sqlite(Path(scratch, TABLES))) as copy:
            _copy_out(context, copy, folder, progress)
        Path(scratch, TABLES).replace(folder / TABLES)


def restore(context: Context, folder: Path, progress: Progress) -> None:
    if not (folder / TABLES).is_file():
        raise BadInputError(f"{folder} has no {TABLES}. Name a folder that `tendrel backup` has completed.")
    with TemporaryDirectory() as scratch:
        tables = shutil.copyfile(folder / TABLES, Path(scratch, TABLES))  # which may have to be migrated
        with closing(Database.sqlite(tables)) as copy, copy.reading() as source:
            _copy_in(context, source, folder, progress)
    reindex(context, progress, fresh=False)


def _copy_out(context: Context, copy: Database, folder: Path, progress: Progress) -> None:
    copied: set[Path] = set()
    for _ in range(ROUNDS):  # a work may be removed or reprocessed while the files are being copied
        with context.database.reading() as source, copy.writing() as target:
            copy_tables(source, target)
            wanted = sorted(set(needed_files(target, context.files)) - copied)
        if not (missing := copy_files(wanted, context.files.root, folder, progress)):
            return
        copied |= set(wanted).difference(missing)
    raise ConflictError(f"{context.files.root / missing[0]} is missing, so no whole backup can be made.")


def _copy_in(context: Context, source: Connection, folder: Path, progress: Progress) -> None:
    with context.database.reading() as target:
        _check_unused(target)
    if missing := copy_files(needed_files(source, context.files), folder, context.files.root, progress):
        raise BadInputError(f"The backup lacks {folder / missing[0]}. Use a whole copy of it.")
    context.services.seeds.clear()
    context.services.vectors.clear(None)
    with context.database.writing() as target:
        _check_unused(target)
        copy_tables(source, target)


def _check_unused(connection: Connection) -> None:
    if not catalogue.is_unused(connection):
        raise ConflictError(
            "A backup is restored into a new library, and this one has had works. Name another folder or "
            "database. If a restore was cut off while indexing, finish it with `tendrel reindex`."
        )
