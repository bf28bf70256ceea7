"""The locks that a transaction of `Database.writing_rows` takes on PostgreSQL. SQLite has only one writer.

A work's row in `works` guards its revisions, passes, spans, corrections and jobs. Locks are taken in this
order, so that no two writers wait for each other:

1. names: of a library-wide chore or an idempotency key, and then of works;
2. rows of `works`, by their ids;
3. the name of an external id;
4. rows of `jobs` and `tasks`;
5. at the commit, the lock of `store.commits`.

Claims and heartbeats lock no work. They wait for nothing, and pass over the rows that are locked.
"""

import unicodedata
from collections.abc import Collection
from typing import Any

import xxhash
from sqlalchemy import BigInteger, Column, ColumnElement, Connection, Select, func, literal, select

from tendrel.options import JobState
from tendrel.store.schema import jobs, revisions, works
from tendrel.text.ids import work_key


def lock_name(connection: Connection, kind: str, name: str = "") -> None:
    """Lock something that has no row, or none yet."""
    if _has_locks(connection):
        connection.execute(select(func.pg_advisory_xact_lock(_number(kind, name))))


def try_name(connection: Connection, kind: str, name: str = "") -> bool:
    """As `lock_name`, but return False at once if another writer has the lock."""
    asked = select(func.pg_try_advisory_xact_lock(_number(kind, name)))
    return not _has_locks(connection) or bool(connection.scalar(asked))


def lock_work_names(connection: Connection, names: Collection[str]) -> None:
    """Keep others from adding or removing a work under any spelling of these ids."""
    for key in sorted({work_key(unicodedata.normalize("NFC", name)) for name in names}):
        lock_name(connection, "work", key)


def lock_works(connection: Connection, ids: Collection[str]) -> None:
    """Lock works, and those that are being aligned with one, since a change to it may end their jobs."""
    if not _has_locks(connection):
        return
    aligning = select(jobs.c.work).join(revisions, revisions.c.id == jobs.c.partner_revision)
    aligning = aligning.where(
        revisions.c.work.in_(ids), jobs.c.state.not_in((JobState.DONE, JobState.CANCELLED))
    )
    wanted, locked = {*ids, *connection.scalars(aligning)}, set[str]()
    while wanted:  # a second time only if an alignment was asked for while this waited
        connection.execute(_locking(works.c.id, works.c.id.in_(wanted)).order_by(works.c.id))
        locked |= wanted
        wanted = set(connection.scalars(aligning)) - locked


def try_work(connection: Connection, work: str) -> bool:
    """Lock a work for the sake of its own jobs, or return False at once if another writer has it."""
    return connection.scalar(_locking(works.c.id, works.c.id == work, skip=True)) is not None


def lock_jobs(connection: Connection, where: ColumnElement[bool]) -> None:
    """For jobs that no one work guards: the ended alignments of two works, and the jobs of removed works."""
    if _has_locks(connection):
        connection.execute(_locking(jobs.c.serial, where).order_by(jobs.c.serial))


def unlocked(key: Column[Any], *where: ColumnElement[bool]) -> ColumnElement[bool]:
    """A condition for an update or a delete that leaves out the rows which other writers have locked."""
    return key.in_(_locking(key, *where, skip=True).correlate(None))


def _locking(key: Column[Any], *where: ColumnElement[bool], skip: bool = False) -> Select[Any]:
    """FOR NO KEY UPDATE, which lets other writers go on adding rows that refer to these."""
    return select(key).where(*where).with_for_update(key_share=True, skip_locked=skip)


def _has_locks(connection: Connection) -> bool:
    return connection.dialect.name != "sqlite"


def _number(kind: str, name: str) -> ColumnElement[int]:
    digest = xxhash.xxh3_64_intdigest(f"{kind} {name}".encode(errors="surrogatepass"))
    return literal(digest >> 1, BigInteger)
