"""Routes for whole works in both languages."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import StreamingResponse

from tendrel.formats.alignments import Export
from tendrel.queries.cursors import page_of
from tendrel.records import Alignment, Counterpart, Job, Page, SentencePair
from tendrel.requests import Scope
from tendrel_gateway import examples, lanes
from tendrel_gateway.exports import download, downloads
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Paging, Range, WorkName

router = APIRouter(tags=["translations"])

OtherName = Annotated[str, Path(description="A work in the other language.", examples=["D71"])]


class CounterpartParameters(Paging, Scope):
    pass


class SentenceParameters(Paging, Range):
    """The range is of the first work."""


@router.get("/works/{work}/counterparts", responses=examples.page(examples.COUNTERPART))
@lanes.searching
def list_counterparts(
    library: LibraryToRead, work: WorkName, asked: Annotated[CounterpartParameters, Query()]
) -> Page[Counterpart]:
    """The works in the other language that may translate the same text, the likeliest first."""
    return page_of(library.counterparts(work, asked), asked.limit, asked.cursor)


@router.get("/works/{work}/alignments", responses=examples.page(examples.ALIGNMENT))
def list_alignments(
    library: LibraryToRead, work: WorkName, paging: Annotated[Paging, Query()]
) -> Page[Alignment]:
    return page_of(library.alignments(work), paging.limit, paging.cursor)


@router.put(
    "/works/{work}/alignments/{other}", status_code=202, responses=examples.answer(examples.ALIGNING, 202)
)
@lanes.writing
def align_works(library: LibraryToWrite, work: WorkName, other: OtherName, response: Response) -> Job:
    """Align a Chinese and a Tibetan work sentence by sentence. If that is stored, its job is returned."""
    job = library.align(work, other)
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job


@router.get("/works/{work}/alignments/{other}", responses=examples.page(examples.SENTENCE_PAIR))
def list_sentences(
    library: LibraryToRead, work: WorkName, other: OtherName, asked: Annotated[SentenceParameters, Query()]
) -> Page[SentencePair]:
    """The stored alignment, in the order of the Chinese."""
    return page_of(library.sentences(work, other, asked.start, asked.end), asked.limit, asked.cursor)


@router.get("/works/{work}/alignments/{other}/{export}", **downloads(*(it.media_type for it in Export)))
@lanes.exporting
def export_sentences(
    library: LibraryToRead, work: WorkName, other: OtherName, export: Export, asked: Annotated[Range, Query()]
) -> StreamingResponse:
    """The alignment as a file."""
    content = export.content(library.sentences(work, other, asked.start, asked.end))
    return download(content, f"alignment.{export}", export.media_type)
