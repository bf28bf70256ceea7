"""Backups, taken while the library is in use, and restored into either wiring.

A backup has the tables and the files that they refer to, each of which is checked as it is copied. The
indexes are rebuilt instead.
"""

import shutil
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from tendrel.context import Context
from tendrel.errors import BadInputError, ConflictError, DamagedError
from tendrel.runtime import checksums, notices
from tendrel.runtime.blobs import Blobs, Folder
from tendrel.runtime.progress import Progress
from tendrel.store import catalogue, faults, revisions, tasks
from tendrel.store.copying import copy_tables
from tendrel.store.database import Database
from tendrel.store.faults import Damage
from tendrel.store.files import RESTORING, TEXT, file_name, revision_of
from tendrel.store.properties import note_upgraded_files
from tendrel.upkeep.indexes import reindex
from tendrel.upkeep.inspecting import NO_CHECKSUM, find_problem, needed_files
from tendrel.upkeep.old_tokens import replace_old_tokens
from tendrel.upkeep.recovery import recovering

TABLES = "backup.sqlite"
ROUNDS = 5
NAMED_FILES = 5
"""A message names so many damaged files."""


def back_up(context: Context, folder: Path, progress: Progress) -> None:
    """The tables come last, so a backup that was cut off cannot be mistaken for a whole one."""
    if folder.exists() and any(folder.iterdir()):
        raise ConflictError(f"{folder} is not empty. Name a new folder for each backup.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        with closing(Database.sqlite(tables := Path(scratch, TABLES))) as copy:
            _copy_out(context, copy, folder, progress)
        checksums.write_checksum(folder / TABLES, checksums.checksum(tables))
        tables.replace(folder / TABLES)


def restore(context: Context, folder: Path, progress: Progress, *, partly: bool = False) -> None:
    """With `partly`, damaged files are recorded as faults, and the rest is restored."""
    if not (folder / TABLES).is_file():
        raise BadInputError(f"{folder} has no {TABLES}. Name a folder that `tendrel backup` has completed.")
    if problem := checksums.problem_of(folder / TABLES):
        raise BadInputError(f"The backup is damaged: {folder / TABLES} {problem}. Use another copy of it.")
    context.database.check_writable()
    with TemporaryDirectory() as scratch:
        tables = shutil.copyfile(folder / TABLES, Path(scratch, TABLES))  # which may have to be migrated
        with closing(Database.sqlite(tables)) as copy:
            _copy_in(context, copy, folder, progress, partly)
    reindex(context, progress)


def _copy_out(context: Context, copy: Database, folder: Path, progress: Progress) -> None:
    copied: set[str] = set()
    for _ in range(ROUNDS):  # a work may be removed or reprocessed while the files are being copied
        with context.database.reading() as source, copy.writing() as target:
            copy_tables(source, target)
            faults.clear(target, faults.files(target))
            note_upgraded_files(target)
            wanted = {file: digest for file, digest in _contents(target).items() if file not in copied}
        if not (problems := _copy_files(wanted, context.files.blobs, Folder(folder), progress)):
            return
        copied |= wanted.keys() - problems
        for file in problems:
            with suppress(DamagedError):
                recovering(context, partial(_check, context.files.blobs, file))
    with copy.reading() as connection:
        raise DamagedError(
            f"No whole backup can be made: {_listed(connection, problems)}. "
            "Run `tendrel verify --repair`, and do what it says."
        )


def _copy_in(context: Context, copy: Database, folder: Path, progress: Progress, partly: bool) -> None:
    with context.database.reading() as target:
        _check_unused(target)
    (context.files.root / RESTORING).touch()
    with copy.reading() as source:
        problems = _copy_files(_contents(source), Folder(folder), context.files.blobs, progress)
        listed = _listed(source, problems)
    if problems and not partly:
        raise BadInputError(
            f"The backup lacks a sound copy of some files: {listed}. Use a whole copy of "
            "it, or restore the rest with --partly."
        )
    context.services.seeds.clear()
    context.services.vectors.clear(None)
    replace_old_tokens(replace(context, database=copy), progress)  # before any process can cache old ones
    with copy.reading() as source, context.database.writing() as target:
        _check_unused(target)
        copy_tables(source, target)
        note_upgraded_files(target)
        for file, problem in problems.items():
            faults.record(target, Damage(file, revision_of(file), problem, is_lost=file.endswith(TEXT)))
    (context.files.root / RESTORING).unlink()
    if problems:
        notices.tell(f"Not restored: {listed}. Run `tendrel verify --repair`.")


def _contents(connection: Connection) -> dict[str, str | None]:
    unlisted = (file_name(*block) for block in tasks.unlisted_blocks(connection))
    return needed_files(connection) | dict.fromkeys(unlisted)


def _copy_files(
    files: dict[str, str | None], source: Blobs, target: Blobs, progress: Progress
) -> dict[str, str]:
    """Return the problem of each file that could not be copied whole. It is the copy that is checked."""
    problems = {}
    for done, (file, digest) in enumerate(files.items()):
        progress("copying", done, len(files))
        with source.reading(file) as root, target.caching(file) as copy:
            if problem := _copy_file(root / file, copy, digest):
                problems[file] = problem
                target.delete([file])
            else:
                target.store([file])
    return problems


def _copy_file(original: Path, copy: Path, digest: str | None) -> str | None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    checksums.delete(copy)
    for pair in ((original, copy), (checksums.checksum_file(original), checksums.checksum_file(copy))):
        with suppress(FileNotFoundError), checksums.replacing(pair[1]) as scratch:
            shutil.copyfile(pair[0], scratch)
    if (problem := find_problem(copy, digest)) != NO_CHECKSUM:
        return problem
    checksums.write_checksum(copy)
    return None


def _check(blobs: Blobs, file: str) -> None:
    with blobs.reading(file) as root:
        checksums.check(root / file)


def _listed(connection: Connection, problems: dict[str, str]) -> str:
    owners = {it.id: f" of {it.work}" for it in revisions.with_texts(connection)}
    named = [
        f"{file}{owners.get(revision_of(file) or 0, '')} {problem}" for file, problem in problems.items()
    ]
    return "; ".join(
        named[:NAMED_FILES] + [f"and {len(named) - NAMED_FILES} more"] * (len(named) > NAMED_FILES)
    )


def _check_unused(connection: Connection) -> None:
    if not catalogue.is_unused(connection):
        raise ConflictError(
            "A backup is restored into a new library, and this one has had works. Name another folder or "
            "database. If a restore was cut off while indexing, finish it with `tendrel reindex`."
        )
