"""Routes for reading across languages: alignments, their exports, and romanisation."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from tendrel import requests
from tendrel.errors import TooLargeError
from tendrel.formats.alignments import Export
from tendrel.language import Language
from tendrel.records import Job, Record
from tendrel_gateway import examples, lanes
from tendrel_gateway.exports import download, downloads
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Range, WorkName
from tendrel_gateway.versions import prefix_of

router = APIRouter(tags=["translations"])

ROMANISED_LIMIT = 100_000

OtherName = Annotated[str, Path(description="A work in the other language.", examples=["D71"])]


class Romanising(requests.Request):
    texts: Annotated[list[str], Field(max_length=20_000)]
    """Passages, or single syllables."""
    into_script: Language | None = None
    """With `sa` or `pi`, Latin letters become Devanāgarī instead."""


class Romanised(Record):
    texts: list[str]
    """In the order in which they were sent."""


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


@router.delete("/works/{work}/alignments/{other}", status_code=204)
@lanes.writing
def remove_alignment(library: LibraryToWrite, work: WorkName, other: OtherName) -> None:
    library.remove_alignment(work, other)


@router.post("/romanisations", responses=examples.answer(Romanised(texts=["byang chub/"])))
def romanise(
    library: LibraryToRead, asked: Annotated[Romanising, Body(examples=[{"texts": ["བྱང་ཆུབ།"]}])]
) -> Romanised:
    """Texts with their Tibetan in Wylie and their Devanāgarī in IAST. Other scripts stay as they are."""
    if sum(map(len, asked.texts)) > ROMANISED_LIMIT:
        raise TooLargeError(f"The limit is {ROMANISED_LIMIT:,} code points at a time.")
    if language := asked.into_script:
        return Romanised(texts=[library.in_script(text, language) for text in asked.texts])
    return Romanised(texts=list(map(library.romanise, asked.texts)))


@router.get("/works/{work}/alignments/{other}/{export}", **downloads(*(it.media_type for it in Export)))
@lanes.exporting
def export_sentences(
    library: LibraryToRead, work: WorkName, other: OtherName, export: Export, asked: Annotated[Range, Query()]
) -> StreamingResponse:
    """The alignment as a file."""
    content = export.content(library.sentences(work, other, asked.start, asked.end))
    return download(content, f"alignment.{export}", export.media_type)
