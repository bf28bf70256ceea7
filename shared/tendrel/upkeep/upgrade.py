"""Bringing the files of a library up to the format of its tables. It resumes if it is interrupted."""

from tendrel.context import Context
from tendrel.runtime import checksums
from tendrel.store.faults import Damage
from tendrel.store.files import TEXT, revision_of
from tendrel.store.properties import has_old_files, note_upgraded_files
from tendrel.upkeep.inspecting import NO_CHECKSUM, find_problem, needed_files
from tendrel.upkeep.recovery import report


def upgrade_files(context: Context) -> None:
    """Give each file of format 0001 a checksum, unless it shows damage.

    A read-only library stays as it is.
    """
    if context.database.is_read_only:
        return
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
