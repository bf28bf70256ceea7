"""Listing works, with a filter."""

import re

from tendrel.context import Context
from tendrel.records import Work
from tendrel.requests import WorkFilter
from tendrel.store import catalogue
from tendrel.text.ids import work_key
from tendrel.text.names import has_part, has_words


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
        and (not where.find or _is_found(work, where.find))
    )


def _is_found(work: Work, words: str) -> bool:
    """A word may also be another spelling of the work's number, or the beginning of one."""
    details = work.title, work.author, work.category, work.date, work.access, work.external_id
    about = "\n".join(filter(None, (work.id, re.sub(r"(?<=\D)0+", "", work.id), *details)))
    return has_words(about, words) or all(
        has_words(about, word) or work_key(word[0].upper() + word[1:]) == work_key(work.id)
        for word in words.split()
    )
