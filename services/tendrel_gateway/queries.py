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
from tendrel.queries.formulas import MIN_COUNT
from tendrel.records import Formula, Hit, Page, Parallel, Relative
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, Paging, WorkName

router = APIRouter(tags=["parallels"])


class RelatedParameters(Paging, requests.ParallelFilter):
    pass


class ParallelParameters(RelatedParameters):
    sort: Sort = Sort.POSITION
    differences: bool = False
    """Also give where each parallel's two spans differ in wording."""


class FormulaParameters(Paging):
    min_count: int = Field(MIN_COUNT, lt=2**31)
    """Occurrences in the library."""


class Search(Paging, requests.Query):
    pass


class Searches(requests.Request):
    queries: Annotated[list[Search], Field(min_length=1, max_length=100)]


@router.get("/works/{work}/parallels", responses=examples.page(examples.PARALLEL))
def list_parallels(
    library: LibraryToRead, work: WorkName, asked: Annotated[ParallelParameters, Query()]
) -> Page[Parallel]:
    """The passages that a work, or a range of it, shares with others and with itself."""
    return library.parallels(
        work, asked, sort=asked.sort, limit=asked.limit, cursor=asked.cursor, differences=asked.differences
    )


@router.get("/works/{work}/related", responses=examples.page(examples.RELATIVE))
def list_related(
    library: LibraryToRead, work: WorkName, asked: Annotated[RelatedParameters, Query()]
) -> Page[Relative]:
    """The works that share most with this one, counting the parallels that pass the filter."""
    return page_of(library.related(work, asked), asked.limit, asked.cursor)


@router.get("/works/{work}/formulas", responses=examples.page(examples.FORMULA))
@lanes.searching
def list_formulas(
    library: LibraryToRead, work: WorkName, asked: Annotated[FormulaParameters, Query()]
) -> Page[Formula]:
    """A work's stock phrases, the most frequent first. An exact search lists the occurrences of one."""
    return page_of(library.formulas(work, asked.min_count), asked.limit, asked.cursor)


@router.post("/search", responses=examples.page(examples.HIT))
@lanes.searching
def search(
    library: LibraryToRead,
    asked: Annotated[Search, Body(examples=[examples.PASSAGE, examples.TERM, examples.TRANSLATION])],
) -> Page[Hit]:
    """Find a term, a passage or the parallels of a draft, or with `to` its translation, best first.

    Nothing is stored.
    """
    return page_of(library.search(asked), asked.limit, asked.cursor)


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
        await lanes.searching.run(partial(answer, index, query), is_sequel=index > 0)
        for index, query in enumerate(asked.queries)
    ]
    return Page(items=answers, total=len(answers), next_cursor=None)
