"""Routes for works."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Body, Header, Query, Request, Response
from pydantic import Field

from tendrel.errors import BadInputError, ConflictError, ForbiddenError
from tendrel.problems import Problem, Submission, status_of
from tendrel.queries.cursors import page_of
from tendrel.records import Job, Page, Span, Work
from tendrel.requests import Book, Details, Label, Mark
from tendrel.requests import Request as Requested
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import Books, BooksToWrite, Paging, WorkName

router = APIRouter(tags=["works"])

BATCH_LIMIT = 1000

IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=200,
        description="For a week, a repeat with this key gets the first job, whatever has happened since.",
    ),
]


class Range(Requested):
    start: int = 0
    end: int | None = None


class MarkParameters(Paging, Range):
    pass


class Citation(Requested):
    ref: Annotated[Label, Field(min_length=1, examples=["T31n1585_p0007c12"])]
    work: Label | None = None
    """Needed only if the work's id is not the one in its citations."""
    lines: Annotated[int, Field(ge=1, le=1000)] = 1


class Batch(Requested):
    books: Annotated[list[Book], Field(min_length=1, max_length=BATCH_LIMIT)]


@router.post("/works", status_code=202, responses=examples.answer(examples.JOB, 202))
@lanes.writing
def submit_book(
    books: BooksToWrite,
    book: Annotated[Book, Body(examples=[examples.BOOK])],
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Add a book, or replace its text. The same text again changes nothing, and answers with the same job."""
    job = books.submit(book, _receipt(request, idempotency_key, "book"))
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job


@router.post("/batches", status_code=202, responses=examples.page(examples.SUBMISSION, 202))
@lanes.writing
def submit_batch(
    books: BooksToWrite,
    batch: Annotated[Batch, Body(examples=[{"books": [examples.BOOK]}])],
    request: Request,
    idempotency_key: IdempotencyKey = None,
) -> Page[Submission]:
    """Add many books. One whose text or label is refused gets a problem, and the others go on."""
    ids = Counter(book.id for book in batch.books)

    def submit(book: Book) -> Submission:
        try:
            if ids[book.id] > 1:
                raise BadInputError(f"{ids[book.id]} books of this batch have the id {book.id}. Send one.")
            return Submission(
                work=book.id, job=books.submit(book, _receipt(request, idempotency_key, book.id))
            )
        except (BadInputError, ConflictError, ForbiddenError) as error:
            return Submission(work=book.id, problem=Problem.of(status_of(error), str(error)))

    return Page(items=list(map(submit, batch.books)), total=len(batch.books), next_cursor=None)


@router.get("/works", responses=examples.page(examples.WORK))
def list_works(books: Books, paging: Annotated[Paging, Query()]) -> Page[Work]:
    """The works that can be read, in the order of their ids."""
    return page_of(books.works(), paging.limit, paging.cursor)


@router.get("/works/{work}", responses=examples.answer(examples.WORK))
def read_work(books: Books, work: WorkName) -> Work:
    return books.work(work)


@router.patch("/works/{work}", responses=examples.answer(examples.WORK))
@lanes.writing
def describe_work(
    books: BooksToWrite, work: WorkName, details: Annotated[Details, Body(examples=[examples.DETAILS])]
) -> Work:
    """Change a work's details without ingesting it again."""
    return books.describe(work, details)


@router.delete("/works/{work}", status_code=204)
@lanes.writing
def remove_work(books: BooksToWrite, work: WorkName) -> None:
    """Remove a work, with its parallels and its index entries."""
    books.remove(work)


@router.get("/works/{work}/text", responses=examples.answer(examples.SPAN))
def read_text(books: Books, work: WorkName, asked: Annotated[Range, Query()]) -> Span:
    """The stored text, or a range of it."""
    return books.text(work, asked.start, asked.end)


@router.get("/works/{work}/marks", responses=examples.page(examples.MARK))
def list_marks(books: Books, work: WorkName, asked: Annotated[MarkParameters, Query()]) -> Page[Mark]:
    """The citations that hold in a range. A work that came without marks has one for each line."""
    return page_of(books.marks(work, asked.start, asked.end), asked.limit, asked.cursor)


@router.get("/citations", responses=examples.answer(examples.SPAN))
def look_up(books: Books, asked: Annotated[Citation, Query()]) -> Span:
    """The line that a citation names."""
    return books.look_up(asked.ref, asked.work, lines=asked.lines)


def _receipt(request: Request, idempotency_key: str | None, item: str) -> str | None:
    """Two callers may well choose the same idempotency key."""
    return idempotency_key and f"{request.state.caller.key}/{item}/{idempotency_key}"
