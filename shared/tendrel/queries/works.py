"""Listing works, with a filter."""

from tendrel.context import Context
from tendrel.records import Work
from tendrel.requests import WorkFilter
from tendrel.store import catalogue
from tendrel.text.names import has_part


def list_works(context: Context, where: WorkFilter, *, pending: bool) -> list[Work]:
    with context.database.reading() as connection:
        works = catalogue.list_works(connection, context.clearance, pending=pending)
    return [work for work in works if _passes(work, where)]


def _passes(work: Work, where: WorkFilter) -> bool:
    choices = (
        (where.language, work.language),
        (where.category, work.category),
        (where.access, work.access),
        (where.external_id, work.external_id),
    )
    parts = (where.title, work.title), (where.author, work.author)
    return (
        all(not allowed or value in allowed for allowed, value in choices)
        and all(not part or has_part(whole, part) for part, whole in parts)
        and where.lacks_pass not in work.passes
    )
