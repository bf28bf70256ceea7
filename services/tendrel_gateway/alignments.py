"""Routes that align two works, and export an alignment."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import StreamingResponse

from tendrel.formats.alignments import Export
from tendrel.records import Job
from tendrel_gateway import examples, lanes
from tendrel_gateway.exports import download, downloads
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Range, WorkName
from tendrel_gateway.versions import prefix_of

router = APIRouter(tags=["translations"])

OtherName = Annotated[str, Path(description="A work in the other language.", examples=["D71"])]


@router.put(
    "/works/{work}/alignments/{other}", status_code=202, responses=examples.answer(examples.ALIGNING, 202)
)
@lanes.writing
def align_works(
    library: LibraryToWrite, work: WorkName, other: OtherName, request: Request, response: Response
) -> Job:
    """Align two works of different languages sentence by sentence. If that is stored, its job is returned."""
    job = library.align(work, other)
    response.headers["Location"] = f"{prefix_of(request)}/jobs/{job.id}"
    return job


@router.get("/works/{work}/alignments/{other}/{export}", **downloads(*(it.media_type for it in Export)))
@lanes.exporting
def export_sentences(
    library: LibraryToRead, work: WorkName, other: OtherName, export: Export, asked: Annotated[Range, Query()]
) -> StreamingResponse:
    """The alignment as a file."""
    content = export.content(library.sentences(work, other, asked.start, asked.end))
    return download(content, f"alignment.{export}", export.media_type)
