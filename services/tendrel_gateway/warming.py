"""Opening what a search needs before anybody asks: kernels, models and the indexes' files."""

import logging

from tendrel.library import Library

log = logging.getLogger(__name__)

LARGE_LIBRARY = 1_000_000
"""A library with fewer tokens is likely a trial, and is not worth the memory until it is searched."""
PASSAGE_CHARACTERS = 200


def warm_up(library: Library) -> None:
    """Search for the opening of each language's longest work. A caller's search will meet any error again."""
    try:
        works = sorted(library.works(), key=lambda work: work.tokens)
        if sum(work.tokens for work in works) >= LARGE_LIBRARY:
            for work in {work.language: work for work in works}.values():
                library.search(library.text(work.id, 0, PASSAGE_CHARACTERS).text)
    except Exception as error:
        log.info("The gateway could not prepare for searches: %s", error)
