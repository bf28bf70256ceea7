"""Routes that answer with a file."""

import io
import zipfile
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from tendrel import requests
from tendrel.api.exports import export_collation, export_layers, export_network
from tendrel.formats import budget, network, tables
from tendrel.formats.collations import CollationExport
from tendrel.options import CountBy, LayerFormat, Origin, Sort, TableFormat
from tendrel.records import Record
from tendrel_gateway import examples, lanes
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, WorkName

router = APIRouter(tags=["files"])

CATALOGUE = ("id", "title", "author", "date", "category", "access")


class SortedParallels(requests.ParallelFilter):
    sort: Sort = Sort.POSITION
    """The order of the parallels."""


class Cataloguing(requests.Request):
    works: Annotated[list[requests.WorkId], Field(max_length=budget.MOST_FILES)]
    """The ids of its rows. The library need not have them yet."""


class Collating(requests.Request):
    witnesses: requests.Witnesses
    by: requests.CollateBy = None
    spelling: requests.ShowsSpelling = True
    differing: requests.OnlyDiffering = False


class _Unlisted(Record):
    id: str


def download(content: Iterator[bytes], name: str, media_type: str) -> StreamingResponse:
    """Its beginning is made at once, so that an error still gets its status."""
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(
        _in_turns(next(content, b""), content), headers=disposition, media_type=media_type
    )


async def _in_turns(first: bytes, rest: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Each part takes a turn of its own, so a client that reads slowly holds no thread."""
    part: bytes | None = first
    while part is not None:
        yield part
        part = await lanes.exporting.run(partial(next, rest, None), is_continuation=True)


def downloads(*media_types: str) -> dict[str, Any]:
    return {
        "response_class": StreamingResponse,
        "responses": {200: {"content": {it: {} for it in media_types}}},
    }


@router.get("/works/{work}/parallels/{form}", **downloads(*tables.MEDIA_TYPES.values()))
@lanes.exporting
def export_parallels(
    library: LibraryToRead, work: WorkName, form: TableFormat, asked: Annotated[SortedParallels, Query()]
) -> StreamingResponse:
    """All that pass the filter, as a file."""
    library.parallels(work, asked, limit=1)
    content = tables.table(library.all_parallels(work, asked, sort=asked.sort), tables.PARALLELS, form)
    return download(content, f"parallels.{form}", tables.MEDIA_TYPES[form])


@router.post("/search/{form}", **downloads(*tables.MEDIA_TYPES.values()))
@lanes.exporting
def export_hits(
    library: LibraryToRead,
    form: TableFormat,
    asked: Annotated[requests.Query, Body(examples=[examples.TERM])],
) -> StreamingResponse:
    """All of a search's hits, as a file."""
    return download(
        tables.table(library.search(asked), tables.HITS, form), f"hits.{form}", tables.MEDIA_TYPES[form]
    )


@router.post("/counts/{form}", **downloads(*tables.MEDIA_TYPES.values()))
@lanes.exporting
def export_counts(
    library: LibraryToRead,
    form: TableFormat,
    asked: Annotated[requests.Query, Body(examples=[examples.TERM])],
    by: Annotated[CountBy, Query(description="What each row sums up.")] = CountBy.WORK,
) -> StreamingResponse:
    """The counts of a search's hits, as a file."""
    content = tables.table(library.count(asked).by(by), tables.count_columns(by), form)
    return download(content, f"counts.{form}", tables.MEDIA_TYPES[form])


@router.post("/distinctive/{form}", **downloads(*tables.MEDIA_TYPES.values()))
@lanes.exporting
def export_distinctive(
    library: LibraryToRead,
    form: TableFormat,
    asked: Annotated[requests.Contrast, Body(examples=[examples.CONTRAST])],
) -> StreamingResponse:
    """Distinctive wordings, as a file."""
    content = tables.table(library.distinctive(asked).items, tables.DISTINCTIVE, form)
    return download(content, f"distinctive.{form}", tables.MEDIA_TYPES[form])


@router.post("/catalogue", **downloads(tables.MEDIA_TYPES[TableFormat.XLSX]))
@lanes.exporting
def export_catalogue(
    library: LibraryToWrite, asked: Annotated[Cataloguing, Body(examples=[{"works": ["T1585"]}])]
) -> StreamingResponse:
    """A workbook to fill in and upload, with the details that the library has of these works."""
    known = {work.id: work for work in library.works(pending=True)}
    rows = (known.get(work) or _Unlisted(id=work) for work in asked.works)
    content = tables.table(rows, CATALOGUE, TableFormat.XLSX)
    return download(content, "catalogue.xlsx", tables.MEDIA_TYPES[TableFormat.XLSX])


@router.get("/collation/files/{form}", **downloads(*{it.media_type: None for it in CollationExport}))
@lanes.exporting
def export_readings(
    library: LibraryToRead, form: CollationExport, asked: Annotated[Collating, Query()]
) -> StreamingResponse:
    """A collation as a synoptic spreadsheet, a TEI critical apparatus or CollateX's JSON."""
    content = export_collation(library, form=form, **dict(asked))
    return download(content, f"collation.{form.suffix}", form.media_type)


@router.get("/network", **downloads(network.MEDIA_TYPE))
@lanes.exporting
def export_graph(
    library: LibraryToRead, asked: Annotated[requests.ParallelFilter, Query()]
) -> StreamingResponse:
    """The works, and how much each shares with each other, as GraphML."""
    return download(export_network(library, asked), "network.graphml", network.MEDIA_TYPE)


@router.get("/works/{work}/layers/{form}", **downloads("application/zip"))
@lanes.exporting
def export_pecha(
    library: LibraryToRead,
    work: WorkName,
    form: LayerFormat,
    origin: Annotated[list[Origin] | None, Query(description="Only spans of these origins.")] = None,
) -> StreamingResponse:
    """The text with its layers, as a zipped folder."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in export_layers(library, work, form, origin or []):
            archive.writestr(name, file)
    return download(iter([content.getvalue()]), f"layers-{form}.zip", "application/zip")
