"""Following the library: its jobs, and the works that have changed."""

from typing import Annotated

from pydantic import Field

from tendrel.context import Context
from tendrel.errors import ConflictError
from tendrel.queries.cursors import Cursors
from tendrel.records import Feed, Job, Page
from tendrel.store import catalogue, changes, jobs

Serial = Annotated[int, Field(ge=0, lt=2**63)]
_FEED = Cursors(tuple[Serial, Serial])
_JOBS = Cursors(tuple[Serial])


def read_feed(context: Context, cursor: str | None, limit: int) -> Feed:
    """Without a cursor, the feed begins with every work that the library has."""
    with context.database.reading() as connection:
        newest = changes.generation(connection)
        after, joined = _FEED.decode(cursor) if cursor else (0, newest)
        if after > newest:
            raise ConflictError("The cursor is ahead of this library, as after a restore. Start without one.")
        found = changes.read_changes(connection, context.clearance, after, joined, limit + 1)
    ids, more = list(found)[:limit], len(found) > limit
    reached = _FEED.encode((ids[-1] if more else newest, joined))
    return Feed(items=[found[number] for number in ids], next_cursor=reached, more=more)


def list_jobs(context: Context, where: jobs.JobFilter, limit: int, cursor: str | None) -> Page[Job]:
    before = _JOBS.decode(cursor)[0] if cursor else None
    with context.database.reading() as connection:
        where = where._replace(work=where.work and catalogue.named(connection, where.work))
        found, total = jobs.list_jobs(connection, context.clearance, where, before, limit + 1)
    serials = list(found)[:limit]
    following = _JOBS.encode((serials[-1],)) if len(found) > limit else None
    return Page(items=[found[serial] for serial in serials], total=total, next_cursor=following)
