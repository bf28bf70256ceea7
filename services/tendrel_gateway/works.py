"""Routes for works."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request

from tendrel.options import KeyScope
from tendrel.queries.cursors import page_of
from tendrel.records import Job, Page, Work
from tendrel.requests import Details, WorkFilter
from tendrel.requests import Request as Requested
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Paging, WorkName

router = APIRouter(tags=["works"])


class WorkParameters(Paging, WorkFilter):
    pending: bool = False
    """Also list the works whose first text is not served yet. This needs the write scope."""


class Removal(Requested):
    purge: bool = False
    """Also delete the work's corrections, even if the work itself was removed earlier."""


@router.get("/works", responses=examples.page(examples.WORK))
def list_works(
    library: LibraryToRead, asked: Annotated[WorkParameters, Query()], request: Request
) -> Page[Work]:
    """The works that can be read, in the order of their ids."""
    if asked.pending:
        request.state.caller.require(KeyScope.WRITE)
    return page_of(library.works(asked, pending=asked.pending), asked.limit, asked.cursor)


@router.get("/works/{work}", responses=examples.answer(examples.WORK))
def read_work(library: LibraryToRead, work: WorkName) -> Work:
    return library.work(work)


@router.patch("/works/{work}", responses=examples.answer(examples.WORK))
@lanes.writing
def describe_work(
    library: LibraryToWrite, work: WorkName, details: Annotated[Details, Body(examples=[examples.DETAILS])]
) -> Work:
    """Change a work's details without ingesting it again. It need not be served yet."""
    return library.describe(work, details)


@router.delete("/works/{work}", status_code=204)
@lanes.writing
def remove_work(library: LibraryToWrite, work: WorkName, asked: Annotated[Removal, Query()]) -> None:
    """Remove a work, with its texts, parallels and index entries. Its corrections are kept for its return."""
    library.remove(work, purge=asked.purge)


@router.post("/works/{work}/revert", status_code=202, responses=examples.answer(examples.JOB, 202))
@lanes.writing
def revert_work(library: LibraryToWrite, work: WorkName) -> Job:
    """Bring back the text that the work had before its last one, as a new revision."""
    return library.revert(work)
