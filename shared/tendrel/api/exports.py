"""The exports that take several queries, written once for a library here and one behind a gateway."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tendrel.errors import ConflictError
from tendrel.formats.network import graphml
from tendrel.formats.openpecha import Files, layer_files
from tendrel.options import LayerFormat, Origin
from tendrel.records import Relative
from tendrel.requests import LayerFilter, ParallelFilter
from tendrel.runtime.progress import Progress, no_progress

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary


def export_layers(library: "BaseLibrary", work: str, form: LayerFormat, origins: list[Origin]) -> Files:
    about, spans = library.work(work), list(library.layers(work, LayerFilter(origin=origins, sources=0)))
    outline, text = library.outline(work), library.text(work)
    if text.revision != about.revision:
        raise ConflictError(f"{work} was replaced while it was being exported. Ask again.")
    return layer_files(form, about, text.text, spans, outline)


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
