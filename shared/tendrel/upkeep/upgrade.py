"""Bringing the files of a library up to the format of its tables. It resumes if it is interrupted."""

import logging

from tendrel.context import Context
from tendrel.errors import UnavailableError
from tendrel.runtime import checksums, notices
from tendrel.runtime.progress import Progress, no_progress
from tendrel.store import faults, revisions
from tendrel.store.faults import INDEX, Damage
from tendrel.store.files import TEXT, revision_of
from tendrel.store.properties import has_old_files, has_old_tokens, note_upgraded_files
from tendrel.upkeep.indexes import reindex
from tendrel.upkeep.inspecting import NO_CHECKSUM, find_problem, needed_files
from tendrel.upkeep.recovery import report

log = logging.getLogger(__name__)

SMALL_LIBRARY = 500_000
"""Up to so many tokens, a library is rebuilt as it is opened, which takes about ten seconds."""


def upgrade(context: Context) -> None:
    """Do what is quick when a library is opened. A read-only library stays as it is."""
    if context.database.is_read_only:
        return
    _add_checksums(context)
    with context.database.reading() as connection:
        if not has_old_tokens(connection) or sum(revisions.tokenized(connection).values()) > SMALL_LIBRARY:
            return
    rebuild_tokens(context, no_progress)


def rebuild_tokens(context: Context, progress: Progress) -> bool:
    """Replace the tokens and indexes of format 0001, unless workers do. Say whether none are left."""
    with context.database.autocommit() as connection:
        if not has_old_tokens(connection):
            return True
    if context.has_workers or context.database.is_read_only:
        return False
    reindex(context, progress)
    with context.database.writing() as connection:
        faults.clear(connection, [INDEX])
    return True


def require_new_tokens(context: Context) -> None:
    """Call this before an index is asked. Where no worker would rebuild an old library, it is done now."""
    with context.database.autocommit() as connection:
        if not has_old_tokens(connection):
            return
    if context.database.is_read_only:
        notices.tell(
            "This library is read-only, and still has the tokens of release 0.1.0. So a search may miss "
            "some spellings, and count different characters as one. Upgrade a copy that can be written."
        )
    elif context.has_workers:
        raise UnavailableError(
            "The library has been upgraded, and its indexes are being rebuilt. Texts and stored results can "
            "be read meanwhile. Ask again later."
        )
    else:
        log.warning("The library has been upgraded, so its indexes are rebuilt first. That is done once.")
        rebuild_tokens(context, no_progress)


def _add_checksums(context: Context) -> None:
    """Give each file of format 0001 a checksum, unless it shows damage."""
    with context.database.reading() as connection:
        if not has_old_files(connection):
            return
        needed = needed_files(connection)
    for view in context.files.root.glob("revisions/*/view-*.arrow"):
        checksums.delete(view)
    for file, digest in needed.items():
        if checksums.checksum_file(path := context.files.root / file).exists():
            continue
        if (problem := find_problem(path, digest)) == NO_CHECKSUM:
            checksums.write_checksum(path)
        elif problem:
            if path.exists():
                checksums.write_checksum(
                    path, "damaged"
                )  # or it would be read as a sound file of format 0001
            report(context, Damage(file, revision_of(file), problem, is_lost=path.name == TEXT))
    for block in context.files.root.glob("revisions/*/*.parquet"):  # also those that are not listed yet
        if find_problem(block) == NO_CHECKSUM:
            checksums.write_checksum(block)
    with context.database.writing() as connection:
        note_upgraded_files(connection)
