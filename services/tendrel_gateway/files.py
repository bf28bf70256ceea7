"""Routes that take or give files."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, Form, Query, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from tendrel import requests
from tendrel.errors import BadInputError, ConflictError, ForbiddenError, NotFoundError, TendrelError
from tendrel.exports import export_layers, export_network
from tendrel.formats import archives, network, tables
from tendrel.formats.books import Delivery
from tendrel.library import Library
from tendrel.options import BookFormat, LayerFormat, Origin, Pass, Sort, TableFormat
from tendrel.problems import Problem, Submission, status_of
from tendrel.records import Page
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import Books, BooksToWrite, WorkName

router = APIRouter(tags=["files"])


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


class SortedParallels(requests.ParallelFilter):
    sort: Sort = Sort.POSITION


def download(content: Iterator[bytes], name: str, media_type: str) -> StreamingResponse:
    """Its beginning is made at once, so that an error still gets its status."""
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chain([next(content, b"")], content), headers=disposition, media_type=media_type)


def downloads(*media_types: str) -> dict[str, Any]:
    return {
        "response_class": StreamingResponse,
        "responses": {200: {"content": {it: {} for it in media_types}}},
    }


@router.post("/uploads", status_code=202, responses=examples.page(examples.SUBMISSION, 202))
@lanes.uploading
def upload_files(
    books: BooksToWrite, asked: Annotated[Upload, Form(media_type="multipart/form-data")]
) -> Page[Submission]:
    """Add the books in these files. Each gets a job or a problem. If all fail, so does the request."""
    given = asked.model_dump(exclude={"file", "encoding", "format"}, exclude_none=True)
    with TemporaryDirectory(prefix="tendrel-") as folder, Delivery(asked.encoding, asked.format) as delivery:
        delivery.read(_saved(asked.file, Path(folder)), within=Path(folder))
        outcomes = [_submit(books, book) for book in delivery.books(**given)]
    outcomes += [Submission(work=name, problem=_problem(error)) for name, error in delivery.refusals]
    outcomes += _describe(books, delivery)
    if outcomes and outcomes[0].problem and all(outcome.problem for outcome in outcomes):
        raise outcomes[0].problem.error()
    return Page(items=outcomes, total=len(outcomes), next_cursor=None)


@router.get("/works/{work}/parallels/{form}", **downloads(*tables.MEDIA_TYPES.values()))
@lanes.exporting
def export_parallels(
    books: Books, work: WorkName, form: TableFormat, asked: Annotated[SortedParallels, Query()]
) -> StreamingResponse:
    """All that pass the filter, as a file."""
    books.parallels(work, asked, limit=1)
    content = tables.table(books.all_parallels(work, asked, sort=asked.sort), tables.PARALLELS, form)
    return download(content, f"parallels.{form}", tables.MEDIA_TYPES[form])


@router.post("/search/{form}", **downloads(*tables.MEDIA_TYPES.values()))
@lanes.exporting
def export_hits(
    books: Books, form: TableFormat, asked: Annotated[requests.Query, Body(examples=[examples.TERM])]
) -> StreamingResponse:
    """All of a search's hits, as a file."""
    return download(
        tables.table(books.search(asked), tables.HITS, form), f"hits.{form}", tables.MEDIA_TYPES[form]
    )


@router.get("/network", **downloads(network.MEDIA_TYPE))
@lanes.exporting
def export_graph(books: Books, asked: Annotated[requests.ParallelFilter, Query()]) -> StreamingResponse:
    """The works, and how much each shares with each other, as GraphML."""
    return download(export_network(books, asked), "network.graphml", network.MEDIA_TYPE)


@router.get("/works/{work}/layers/{form}", **downloads("application/zip"))
@lanes.exporting
def export_pecha(
    books: Books, work: WorkName, form: LayerFormat, origin: Annotated[list[Origin] | None, Query()] = None
) -> StreamingResponse:
    """The text with its layers, as a zipped folder."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in export_layers(books, work, form, origin or []):
            archive.writestr(name, file)
    return download(iter([content.getvalue()]), f"layers-{form}.zip", "application/zip")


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


def _submit(books: Library, book: requests.Book) -> Submission:
    try:
        job = books.submit(book)
    except (BadInputError, ConflictError, ForbiddenError) as error:
        return Submission(work=book.id, problem=_problem(error))
    return Submission(work=job.work, job=job)


def _describe(books: Library, delivery: Delivery) -> Iterator[Submission]:
    """A catalogue also describes works that the library has already."""
    for work, details in delivery.other_entries(books.works()):
        try:
            yield Submission(work=books.describe(work, details).id)
        except (ForbiddenError, NotFoundError) as error:
            yield Submission(work=work, problem=_problem(error))


def _problem(error: TendrelError) -> Problem:
    return Problem.of(status_of(error), str(error))
