"""Routes for works and their jobs."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from tendrel.queries.cursors import page_of
from tendrel.records import Job, Page, Span, Work
from tendrel.requests import Book, Details
from tendrel_gateway import examples
from tendrel_gateway.parameters import Books, Paging, WorkName

router = APIRouter(tags=["works"])


@router.post("/works", status_code=202, responses=examples.answer(examples.JOB, 202))
def submit_book(
    books: Books, book: Annotated[Book, Body(examples=[examples.BOOK])], response: Response
) -> Job:
    """Add a book, or replace its text. The same text again changes nothing, and answers with the same job."""
    job = books.submit(book)
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job


@router.get("/jobs/{job}", responses=examples.answer(examples.JOB))
def read_job(books: Books, job: str) -> Job:
    """Follow a book through its stages."""
    return books.job(job)


@router.get("/works", responses=examples.page(examples.WORK))
def list_works(books: Books, paging: Annotated[Paging, Query()]) -> Page[Work]:
    """The works that can be read, in the order of their ids."""
    return page_of(books.works(), paging.limit, paging.cursor)


@router.get("/works/{work}", responses=examples.answer(examples.WORK))
def read_work(books: Books, work: WorkName) -> Work:
    return books.work(work)


@router.patch("/works/{work}", responses=examples.answer(examples.WORK))
def describe_work(
    books: Books, work: WorkName, details: Annotated[Details, Body(examples=[examples.DETAILS])]
) -> Work:
    """Change a work's details without ingesting it again."""
    return books.describe(work, details)


@router.delete("/works/{work}", status_code=204)
def remove_work(books: Books, work: WorkName) -> None:
    """Remove a work, with its parallels and its index entries."""
    books.remove(work)


@router.get("/works/{work}/text", responses=examples.answer(examples.SPAN))
def read_text(books: Books, work: WorkName, start: int = 0, end: int | None = None) -> Span:
    """The stored text, or a range of it."""
    return books.text(work, start, end)
