"""Copying a library's store: its tables, its revisions' files and its models. Indexes are rebuilt instead.

A backup is such a copy in SQLite, and a restore is the same copy the other way.
"""

import shutil
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, true

from tendrel.checksums import replacing
from tendrel.progress import Progress
from tendrel.store import ledger, tasks
from tendrel.store.files import TEXT, TOKENS, Files
from tendrel.store.properties import IDENTITY, read_method
from tendrel.store.schema import keys, metadata, partners, passes, properties, revisions

ROWS_AT_ONCE = 10_000


def copy_tables(source: Connection, target: Connection) -> None:
    """Replace all of the target's rows but its keys, and the one that ties it to its folder."""
    kept = {
        properties: properties.c.name == IDENTITY,
        keys: keys.c.id.in_(list(target.scalars(select(keys.c.id)))),
    }
    copied = {table: ~kept[table] if table in kept else true() for table in metadata.sorted_tables}
    for table, rows in reversed(copied.items()):
        target.execute(delete(table).where(rows))
    for table, rows in copied.items():
        for part in source.execute(select(table).where(rows)).mappings().partitions(ROWS_AT_ONCE):
            target.execute(insert(table), list(map(dict, part)))
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(serial), 0) + 1, False)))


def needed_files(connection: Connection, files: Files) -> list[Path]:
    """The files that the tables refer to, relative to the library's folder."""
    named = []
    for revision in connection.execute(select(revisions).where(ledger.LIVE)):
        named += [(revision.id, name) for name in ([TEXT, TOKENS] if revision.tokens else [TEXT])]
    blocks = select(passes.c.revision, partners.c.block).select_from(partners.join(passes))
    named += connection.execute(
        blocks.join(revisions, revisions.c.id == passes.c.revision).where(ledger.LIVE).distinct()
    )
    paths = [files.folder(revision) / name for revision, name in (*named, *tasks.unlisted_blocks(connection))]
    method = read_method(connection, terms=False)
    models = sorted({*method.models.values(), *method.next_models.values()})
    return [path.relative_to(files.root) for path in (*paths, *map(files.model, models))]


def copy_files(paths: list[Path], source: Path, target: Path, progress: Progress) -> list[Path]:
    """Return those that the source does not have."""
    missing = []
    for done, path in enumerate(paths):
        progress("copying", done, len(paths))
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            with replacing(target / path) as scratch:
                shutil.copyfile(source / path, scratch)
        except FileNotFoundError:
            missing.append(path)
    return missing
