"""Copying a library's tables. A backup is such a copy in SQLite, and a restore is the same the other way."""

from sqlalchemy import Connection, delete, func, insert, select, true

from tendrel.store.properties import IDENTITY
from tendrel.store.schema import endings, index_manifests, index_parts, keys, metadata, properties, webhooks

ROWS_AT_ONCE = 10_000


def copy_tables(source: Connection, target: Connection) -> None:
    """Replace all of the target's rows but its keys, and the one that ties it to its folder.

    Webhooks are not copied, or a trial restore would post to the real library's receivers. Nor are
    the indexes' manifests, since a restore builds the indexes anew.
    """
    kept = {
        webhooks: true(),
        endings: true(),
        index_manifests: true(),
        index_parts: true(),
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
