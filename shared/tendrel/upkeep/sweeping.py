"""Deleting what removed works, replaced texts and earlier models have left."""

from collections.abc import Collection

from tendrel.context import Context
from tendrel.store import index_parts, revisions
from tendrel.store.properties import change_method, read_method


def needs_sweep(context: Context) -> bool:
    with context.database.reading() as connection:
        return bool(
            revisions.retired(connection)
            or read_method(connection, terms=False).dropped_collections
            or index_parts.expired(connection)
        )


def sweep(context: Context, touched: Collection[int] = ()) -> None:
    """Also delete what `touched` revisions were given after they had been swept."""
    with context.database.reading() as connection:
        gone = {it.id for it in revisions.retired(connection)} | revisions.swept(connection, touched)
        kept = {revision for revision in gone if revisions.read(connection, revision)}
        method = read_method(connection, terms=False)
        has_expired_parts = bool(index_parts.expired(connection))
    if gone or has_expired_parts:  # which any change to an index deletes
        context.services.seeds.remove(sorted(gone))
        context.services.vectors.remove(sorted(gone))
        for revision in gone:
            context.files.delete(revision, keep_text=revision in kept)
        with context.database.writing_rows() as connection:
            revisions.lock_retired(connection, gone)
            revisions.forget(connection, gone - kept)
            revisions.keep_only_texts(connection, kept)
    for collection in method.dropped_collections:
        context.services.vectors.clear(collection)
        with context.database.writing() as connection:
            left = read_method(connection, terms=False).dropped_collections
            change_method(connection, dropped_collections=[other for other in left if other != collection])
