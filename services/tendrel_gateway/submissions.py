"""Routes that add books: one, a batch, or files."""

import shutil
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Form, Header, Query, Request, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from tendrel import requests
from tendrel.api.deliveries import MAX_NAMES_IN_SUMMARY, Submitter, refused, summary, unused
from tendrel.api.problems import Submission, UploadReport
from tendrel.errors import BadInputError, TendrelError
from tendrel.formats import archives, budget
from tendrel.formats.books import Delivery
from tendrel.language import Language
from tendrel.library import Library
from tendrel.options import BookFormat, Pass
from tendrel.records import Job, Page
from tendrel.requests import Book
from tendrel.text.ids import work_key
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToWrite
from tendrel_gateway.versions import prefix_of

router = APIRouter(tags=["works"], form_limits={"max_files": budget.MOST_FILES})

BATCH_LIMIT = 1000
_REPORT = UploadReport(items=[examples.SUBMISSION], total=1, next_cursor=None)

IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=200,
        description="For a week, a repeat with this key gets the first job, whatever has happened since.",
    ),
]


class Batch(requests.Request):
    books: Annotated[list[Book], Field(min_length=1, max_length=BATCH_LIMIT)]
    """The books, each with an id of its own."""


class Choices(BaseModel):
    """An unknown name is refused, so that a misspelt dry run cannot replace a text."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    replace: bool = True
    """If false, a book that would replace a work's text is refused with 409."""


class BatchChoices(Choices):
    dry_run: bool = False
    """Answer with what would happen to each book, and change nothing."""


class Upload(BatchChoices):
    file: Annotated[list[UploadFile], Field(min_length=1)]
    """Books, archives and catalogues. A file's name may have the path of its folder."""
    encoding: Annotated[str, Field(pattern=r"^[\w-]{1,30}$")] | None = None
    """The encoding of the text files, such as `big5`. By default, UTF-8."""
    format: BookFormat | None = None
    """The format of the books. By default, each file's name and content tell."""
    language: Language | None = None
    """The language of Latin letters: `sa`, `pi`, or `bo` for Wylie. By default, a catalogue or the format."""
    passes: Annotated[list[Pass], Field(min_length=1)] | None = None
    """The passes to run. By default, all."""
    id: requests.WorkId | None = None
    """The id of a single book."""
    title: requests.Label | None = None
    """The work's title."""
    category: requests.Label | None = None
    """The work's category, such as a division of a canon."""
    author: requests.Label | None = None
    """The work's author or translator."""
    date: requests.Label | None = None
    """The work's date as the catalogue gives it, such as `659` or `7th century`."""
    access: requests.AccessLabel | None = None
    """The access label of every book."""


def _no_dry_run(request: Request) -> None:
    if "dry_run" in request.query_params:
        raise BadInputError(
            f"This answers with a job, so it has no dry run. Send the book to {prefix_of(request)}/batches."
        )


def _no_query(request: Request) -> None:
    if names := ", ".join(request.query_params):
        raise BadInputError(
            f"An upload takes no query parameters, and has {names}. Send form fields instead."
        )


@router.post(
    "/works",
    status_code=202,
    dependencies=[Depends(_no_dry_run)],
    responses=examples.answer(examples.JOB, 202),
)
@lanes.writing
def submit_book(
    library: LibraryToWrite,
    book: Annotated[Book, Body(examples=[examples.BOOK])],
    request: Request,
    response: Response,
    choices: Annotated[Choices, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Add a book, or replace its text. The same text again changes nothing, and answers with the same job."""
    job = library.submit(
        book, _scoped_idempotency_key(request, idempotency_key, "book"), replace=choices.replace
    )
    response.headers["Location"] = f"{prefix_of(request)}/jobs/{job.id}"
    return job


@router.post("/batches", status_code=202, responses=examples.page(examples.SUBMISSION, 202))
@lanes.writing
def submit_batch(
    library: LibraryToWrite,
    batch: Annotated[Batch, Body(examples=[{"books": [examples.BOOK]}])],
    request: Request,
    choices: Annotated[BatchChoices, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Page[Submission]:
    """Add many books. One whose text or label is refused gets a problem, and the others go on."""
    key = partial(work_key, aliases=library.method().aliases)
    ids = Counter(key(book.id) for book in batch.books)
    submitter = _submitter(library, choices, request, idempotency_key)

    def submit(book: Book) -> Submission:
        if ids[key(book.id)] > 1:
            error = BadInputError(
                f"{ids[key(book.id)]} books of this batch are the work {book.id}. Send one."
            )
            return refused(book.id, error)
        return submitter.book(book)

    return Page(items=list(map(submit, batch.books)), total=len(batch.books), next_cursor=None)


@router.post(
    "/uploads", status_code=202, dependencies=[Depends(_no_query)], responses=examples.answer(_REPORT, 202)
)
@lanes.uploading
def upload_files(
    library: LibraryToWrite,
    asked: Annotated[Upload, Form(media_type="multipart/form-data")],
    request: Request,
    idempotency_key: IdempotencyKey = None,
) -> UploadReport:
    """Add the books in these files. Each gets a job or a problem. If all fail, so does the request."""
    given = asked.model_dump(
        exclude={"file", "encoding", "format", "language", *BatchChoices.model_fields}, exclude_none=True
    )
    unpack_budget = budget.Budget("The upload", sum(file.size or 0 for file in asked.file))
    with (
        TemporaryDirectory(prefix="tendrel-") as folder,
        Delivery(
            asked.encoding,
            asked.format,
            aliases=library.method().aliases,
            budget=unpack_budget,
            language=asked.language,
        ) as delivery,
    ):
        delivery.read(_saved(asked.file, Path(folder)), within=Path(folder))
        report = _submitter(library, asked, request, idempotency_key).delivery(delivery, given)
    report = report.model_copy(update={"items": list(map(_without_flags, report.items))})
    if report.items and all(item.problem for item in report.items):
        raise _failure(report)
    return report


def _without_flags(item: Submission) -> Submission:
    """The readers of files name the command's flags for an encoding and a language, which here are fields."""
    if not item.problem:
        return item
    detail = item.problem.detail.replace(" with --encoding", "").replace(" with --language", "")
    return item.model_copy(update={"problem": item.problem.model_copy(update={"detail": detail})})


def _failure(report: UploadReport) -> TendrelError:
    """Every problem, and in short the rest of the report."""
    first, *others = (item.problem for item in report.items if item.problem)
    also = [summary("Also refused", [it.detail.rstrip(".") for it in others], len(others))] * bool(others)
    rest = [*report.notes[:MAX_NAMES_IN_SUMMARY], *(summary(*group) for group in unused(report))]
    return type(first.error())(" ".join([first.detail, *also, *rest]))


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


def _submitter(
    library: Library, choices: BatchChoices, request: Request, idempotency_key: str | None
) -> Submitter:
    return Submitter(
        library, choices.replace, choices.dry_run, partial(_scoped_idempotency_key, request, idempotency_key)
    )


def _scoped_idempotency_key(request: Request, idempotency_key: str | None, item: str) -> str | None:
    """Two callers may well choose the same idempotency key."""
    return idempotency_key and f"{request.state.caller.key}/{item}/{idempotency_key}"
