"""Opening what searches need before anybody asks: kernels, models, indexes and the works' files."""

import logging

from tendrel.context import Context
from tendrel.queries.search import search
from tendrel.requests import Query
from tendrel.runtime.blobs import Folder
from tendrel.store.files import OPEN_FILES

log = logging.getLogger(__name__)

LARGE_LIBRARY = 1_000_000
"""A library with fewer tokens is likely a trial, and is not worth the memory until it is searched."""
OPENED_TOKENS = 200_000_000
"""Works are checked and mapped ahead up to so many tokens, which are about 5 GB of files."""
PASSAGE_CHARACTERS = (12, 200)
"""A short and a long query take different ways."""


def warm_up(context: Context) -> None:
    """Search for the opening of each language's longest work. A caller's search will meet any error again."""
    try:
        works = sorted(context.visible_works().works.values(), key=lambda work: work.tokens)
        if (tokens := sum(work.tokens for work in works)) < LARGE_LIBRARY:
            return
        for work in {work.language: work for work in works}.values():
            text = context.files.text(work.revision)
            start = int(context.files.tokens(work.revision).starts[0])
            for size in PASSAGE_CHARACTERS:
                search(context, Query(text=text.cut(start, start + size), language=text.language), 0)
        if isinstance(context.files.blobs, Folder) and tokens <= OPENED_TOKENS:  # a bucket's would be fetched
            for work in works[-OPEN_FILES:]:
                context.files.text(work.revision)
                context.files.tokens(work.revision)
    except Exception as error:
        log.info("Searches could not be prepared for: %s", error)
