"""Routes that sum up parallels in numbers, for heat maps, dot plots and charts."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field

from tendrel.queries.cursors import page_of
from tendrel.records import Coverage, Links, Page, Share
from tendrel.requests import BINS, LINKS, Grouping, ParallelFilter
from tendrel_gateway import examples
from tendrel_gateway.parameters import LibraryToRead, Paging, WorkName

router = APIRouter(tags=["charts"])

POINT_LIMIT = 20_000


class CoverageParameters(ParallelFilter):
    bins: int = Field(BINS, ge=1, le=POINT_LIMIT)
    """At most. With one for each code point of the range, the counts are exact."""


class LinkParameters(ParallelFilter):
    limit: int = Field(LINKS, ge=1, le=POINT_LIMIT)
    """So many of the longest. A narrower range reaches the rest."""


class ShareParameters(Paging, ParallelFilter):
    by: Grouping = "work"


@router.get("/works/{work}/coverage", responses=examples.answer(examples.COVERAGE))
def read_coverage(
    library: LibraryToRead, work: WorkName, asked: Annotated[CoverageParameters, Query()]
) -> Coverage:
    """How many of the parallels that pass the filter lie over each part of a work, or of a range of it."""
    return library.coverage(work, asked, bins=asked.bins)


@router.get("/works/{work}/links/{other}", responses=examples.answer(examples.LINKS))
def read_links(
    library: LibraryToRead,
    work: WorkName,
    other: Annotated[str, Path(examples=["T1830"])],
    asked: Annotated[LinkParameters, Query()],
) -> Links:
    """The offsets of two works' parallels. Across languages, those of their stored alignment."""
    return library.links(work, other, asked, limit=asked.limit)


@router.get("/works/{work}/shares", responses=examples.page(examples.SHARE))
def list_shares(
    library: LibraryToRead, work: WorkName, asked: Annotated[ShareParameters, Query()]
) -> Page[Share]:
    """What a work shares with each work, category or period, with earlier and later works apart."""
    return page_of(library.shares(work, asked, by=asked.by), asked.limit, asked.cursor)
