"""Routes for parallels and search."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import Field

from tendrel import requests
from tendrel.api.problems import Answer, Problem, status_of
from tendrel.errors import BadInputError, NotFoundError
from tendrel.options import Sort
from tendrel.queries.cursors import page_of
from tendrel.records import Counts, Distinctive, Hit, Page, Parallel
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, Paging, WorkName

router = APIRouter(tags=["parallels"])


class ParallelParameters(Paging, requests.ParallelFilter):
    sort: Sort = Sort.POSITION
    """The order of the parallels."""
    differences: bool = False
    """Also give where each parallel's two spans differ in wording."""
    evidence: bool = False
    """Also give the strength of evidence for each reworded parallel."""


class Search(Paging, requests.Query):
    pass


class Searches(requests.Request):
    queries: Annotated[list[Search], Field(min_length=1, max_length=100)]
    """The searches, each with its own paging."""


@router.get("/works/{work}/parallels", responses=examples.page(examples.PARALLEL))
def list_parallels(
    library: LibraryToRead, work: WorkName, asked: Annotated[ParallelParameters, Query()]
) -> Page[Parallel]:
    """The passages that a work, or a range of it, shares with others and with itself."""
    extras = {"differences": asked.differences, "evidence": asked.evidence}
    return library.parallels(work, asked, sort=asked.sort, limit=asked.limit, cursor=asked.cursor, **extras)


@router.post("/search", responses=examples.page(examples.HIT))
@lanes.searching
def search(
    library: LibraryToRead,
    asked: Annotated[
        Search, Body(examples=[examples.PASSAGE, examples.TERM, examples.PATTERN, examples.TRANSLATION])
    ],
) -> Page[Hit]:
    """Find a term, a passage or the parallels of a draft, or with `to` its translation, best first.

    Nothing is stored.
    """
    return page_of(library.search(asked), asked.limit, asked.cursor)


@router.post("/counts", responses=examples.answer(examples.COUNTS))
@lanes.searching
def count(
    library: LibraryToRead,
    asked: Annotated[requests.Query, Body(examples=[examples.TERM, examples.PATTERN])],
    index: Annotated[int, Query(ge=0, lt=2**31, description="What each row is to have as its `query`.")] = 0,
) -> Counts:
    """How many hits a search has in each work, category and century, and with each author."""
    return library.count(asked, index)


@router.post("/distinctive", responses=examples.answer(examples.DISTINCTIVE))
@lanes.searching
def distinctive(
    library: LibraryToRead, asked: Annotated[requests.Contrast, Body(examples=[examples.CONTRAST])]
) -> Distinctive:
    """The wordings that one set of works has and another lacks, or that two share against a third."""
    return library.distinctive(asked)


@router.post("/searches", responses=examples.page(examples.ANSWER))
async def search_many(
    library: LibraryToRead,
    asked: Annotated[Searches, Body(examples=[{"queries": [examples.TERM, examples.TRANSLATION]}])],
) -> Page[Answer]:
    """Many searches at once. One that cannot be made gets a problem, and the others go on."""

    def answer(index: int, query: Search) -> Answer:
        try:
            return Answer(hits=dict(page_of(library.search(query, index), query.limit, query.cursor)))
        except (BadInputError, NotFoundError) as error:
            return Answer(problem=Problem.of(status_of(error), str(error)))

    # Each query takes a turn of its own, so that other callers come in between.
    answers = [
        await lanes.searching.run(partial(answer, index, query), is_continuation=index > 0)
        for index, query in enumerate(asked.queries)
    ]
    return Page(items=answers, total=len(answers), next_cursor=None)
