"""Routes that add books: one, a batch, or files."""

import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Body, Form, Header, Request, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from tendrel import requests
from tendrel.errors import REFUSALS, BadInputError, TendrelError
from tendrel.formats import archives
from tendrel.formats.books import Delivery
from tendrel.library import Library
from tendrel.options import BookFormat, Pass
from tendrel.problems import Problem, Submission, status_of
from tendrel.records import Job, Page
from tendrel.requests import Book, Details
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import BooksToWrite

router = APIRouter(tags=["works"], form_limits={"max_files": archives.MOST_FILES})

BATCH_LIMIT = 1000

IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=200,
        description="For a week, a repeat with this key gets the first job, whatever has happened since.",
    ),
]


class Batch(requests.Request):
    books: Annotated[list[Book], Field(min_length=1, max_length=BATCH_LIMIT)]


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    file: Annotated[list[UploadFile], Field(min_length=1)]
    """Books, archives and catalogues. A file's name may have the path of its folder."""
    encoding: Annotated[str, Field(pattern=r"^[\w-]{1,30}$")] | None = None
    format: BookFormat | None = None
    passes: Annotated[list[Pass], Field(min_length=1)] | None = None
    id: requests.WorkId | None = None
    title: requests.Label | None = None
    category: requests.Label | None = None
    author: requests.Label | None = None
    date: requests.Label | None = None
    access: requests.AccessLabel | None = None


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
        if ids[book.id] > 1:
            error = BadInputError(f"{ids[book.id]} books of this batch have the id {book.id}. Send one.")
            return _refused(book.id, error)
        return _submit(books, book, _receipt(request, idempotency_key, book.id))

    return Page(items=list(map(submit, batch.books)), total=len(batch.books), next_cursor=None)


@router.post("/uploads", status_code=202, responses=examples.page(examples.SUBMISSION, 202))
@lanes.uploading
def upload_files(
    books: BooksToWrite,
    asked: Annotated[Upload, Form(media_type="multipart/form-data")],
    request: Request,
    idempotency_key: IdempotencyKey = None,
) -> Page[Submission]:
    """Add the books in these files. Each gets a job or a problem. If all fail, so does the request."""
    given = asked.model_dump(exclude={"file", "encoding", "format"}, exclude_none=True)
    with TemporaryDirectory(prefix="tendrel-") as folder, Delivery(asked.encoding, asked.format) as delivery:
        delivery.read(_saved(asked.file, Path(folder)), within=Path(folder))
        outcomes = [
            _submit(books, it, _receipt(request, idempotency_key, it.id)) for it in delivery.books(**given)
        ]
    outcomes += [_refused(*refusal) for refusal in delivery.refusals]
    outcomes += [_describe(books, *entry) for entry in delivery.other_entries(books.works())]
    if outcomes and outcomes[0].problem and all(outcome.problem for outcome in outcomes):
        raise outcomes[0].problem.error()
    return Page(items=outcomes, total=len(outcomes), next_cursor=None)


def _saved(files: list[UploadFile], folder: Path) -> list[Path]:
    for file in files:
        if not (path := archives.inside(folder, file.filename or "")) or path == folder:
            raise BadInputError(f"The file name {file.filename!r} is empty, or leads outside its folder.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as copy:
                shutil.copyfileobj(file.file, copy)
        except OSError as error:
            raise BadInputError(f"{file.filename!r} cannot be taken: {error.strerror}. Rename it.") from error
    return sorted(folder.iterdir())


def _submit(books: Library, book: Book, receipt: str | None) -> Submission:
    try:
        job = books.submit(book, receipt)
    except REFUSALS as error:
        return _refused(book.id, error)
    return Submission(work=job.work, job=job)


def _describe(books: Library, work: str, details: Details) -> Submission:
    """A catalogue also describes works that the library has already."""
    try:
        return Submission(work=books.describe(work, details).id)
    except REFUSALS as error:
        return _refused(work, error)


def _refused(work: str, error: TendrelError) -> Submission:
    return Submission(work=work, problem=Problem.of(status_of(error), str(error)))


def _receipt(request: Request, idempotency_key: str | None, item: str) -> str | None:
    """Two callers may well choose the same idempotency key."""
    return idempotency_key and f"{request.state.caller.key}/{item}/{idempotency_key}"
