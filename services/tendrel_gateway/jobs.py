"""Routes for jobs, and the change feed."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from tendrel.options import JobState
from tendrel.records import Feed, Job, Page
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Paging

router = APIRouter(tags=["jobs"])


class JobParameters(Paging):
    state: list[JobState] = Field([])
    """Only jobs in these states."""
    work: str | None = None
    """Only the jobs of this work."""
    reprocess: bool | None = None
    """Only the jobs that rerun a pass, or with false only the others."""


@router.get("/jobs", responses=examples.page(examples.JOB))
def list_jobs(library: LibraryToWrite, asked: Annotated[JobParameters, Query()]) -> Page[Job]:
    """The newest first. Those that are `failed` are parked, and wait for a retry."""
    return library.jobs(
        asked.state, asked.work, reprocess=asked.reprocess, limit=asked.limit, cursor=asked.cursor
    )


@router.get("/jobs/{job}", responses=examples.answer(examples.JOB))
def read_job(library: LibraryToRead, job: str) -> Job:
    """Follow a book through its stages."""
    return library.job(job)


@router.post("/jobs/{job}/cancel", responses=examples.answer(examples.JOB))
@lanes.writing
def cancel_job(library: LibraryToWrite, job: str) -> Job:
    """The passes that it has finished stay, and so does the text, for a retry."""
    return library.cancel(job)


@router.post("/jobs/{job}/retry", responses=examples.answer(examples.JOB))
@lanes.writing
def retry_job(library: LibraryToWrite, job: str) -> Job:
    """Queue a failed or cancelled job again, for the passes that it has not finished."""
    return library.retry(job)


@router.get("/changes", responses=examples.answer(examples.FEED))
def read_changes(library: LibraryToRead, paging: Annotated[Paging, Query()]) -> Feed:
    """The works that have changed since the cursor, old ones that gained or lost parallels included.

    Without a cursor it begins with every work. A cursor never expires.
    """
    return library.changes(paging.cursor, limit=paging.limit)
