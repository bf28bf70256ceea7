"""The exports that take several queries, written once for a library here and one behind a gateway."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tendrel.errors import BadInputError, ConflictError
from tendrel.formats.collations import CollationExport
from tendrel.formats.network import graphml
from tendrel.formats.openpecha import Files, layer_files
from tendrel.options import LayerFormat, Origin
from tendrel.records import CollationRow, Relative
from tendrel.requests import CollationUnit, LayerFilter, ParallelFilter
from tendrel.runtime.progress import Progress, no_progress

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary


def export_layers(library: "BaseLibrary", work: str, form: LayerFormat, origins: list[Origin]) -> Files:
    about, spans = library.work(work), list(library.layers(work, LayerFilter(origin=origins, sources=0)))
    outline, text = library.outline(work), library.text(work)
    if text.revision != about.revision:
        raise ConflictError(f"{work} was replaced while it was being exported. Ask again.")
    return layer_files(form, about, text.text, spans, outline)


def export_collation(
    library: "BaseLibrary",
    witnesses: list[str],
    form: CollationExport,
    *,
    by: CollationUnit | None = None,
    spelling: bool = True,
    differing: bool = False,
) -> Iterator[bytes]:
    if differing and form.suffix in ("xml", "json"):
        raise BadInputError(
            "TEI and CollateX's JSON hold the whole text. Ask for all rows, or for a spreadsheet."
        )
    about = library.collation(witnesses, by=by, spelling=spelling)
    revisions = {it.work: it.revision for it in about.witnesses}

    def checked(row: CollationRow) -> CollationRow:
        for span in filter(None, row.readings.values()):
            if span.revision != revisions[span.work]:
                raise ConflictError(f"{span.work} was replaced while it was being exported. Ask again.")
        return row

    return form.content(
        about, map(checked, library.collate(witnesses, by=by, spelling=spelling, differing=differing))
    )


def export_network(
    library: "BaseLibrary", where: ParallelFilter, progress: Progress = no_progress
) -> Iterator[bytes]:
    """Of the works that the filter admits, counting the parallels that pass it."""
    every = library.works()
    for work in every[:1]:
        library.parallels(work.id, where, limit=1)  # a slip in the filter is reported before anything is sent
    by_id = {work.id: work for work in every}
    works = [by_id[work] for work in where.admits(by_id, library.method().aliases)]
    places = {work.id: place for place, work in enumerate(works)}

    def related(work: str) -> list[Relative]:
        progress("counting", places[work], len(works))
        return library.related(work, where)

    return graphml(works, related)
