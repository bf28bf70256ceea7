"""The commands for the layers of a stored work."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.options import Action, Layer, LayerSort
from tendrel_cli.common import Data, Form, Origins, Top, Url, WorkName, given, library
from tendrel_cli.output import Format, emit, emit_table, note, plain, shortened

if TYPE_CHECKING:
    from tendrel.records import Correction, LayerSpan, Section

app = typer.Typer()


@app.command()
def layers(
    work: WorkName,
    layer: Annotated[list[str] | None, typer.Option(metavar="LAYER", help="Only this layer.")] = None,
    origin: Origins = None,
    start: Annotated[
        int | None, typer.Option(min=0, help="Only spans that overlap WORK from this offset.")
    ] = None,
    end: Annotated[
        int | None, typer.Option(min=0, help="Only spans that overlap WORK before this offset.")
    ] = None,
    min_confidence: Annotated[float | None, typer.Option(min=0, max=1, help="The lowest confidence.")] = None,
    max_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="The highest confidence.")
    ] = None,
    sort: Annotated[LayerSort, typer.Option(help="The order of the spans.")] = LayerSort.POSITION,
    sources: Annotated[
        int, typer.Option(min=0, max=10, help="The number of sources to show for each quotation.")
    ] = 1,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List a Tibetan work's layers, with the source of each quotation and piece of root text."""
    from tendrel.requests import LayerFilter

    bounds = given(start=start, end=end, min_confidence=min_confidence, max_confidence=max_confidence)
    where = LayerFilter(**given(layer=layer, origin=origin), **bounds, sort=sort, sources=sources)
    with library(data, url) as books:
        found = books.layers(work, where)
        emit(islice(found, top), form, _span)
        is_untagged = not found and "layers" not in books.work(work).passes
    note(
        f"Spans in all: {len(found):,}."
        + " It has not had the layers pass, which is for Tibetan." * is_untagged
    )


@app.command()
def outline(work: WorkName, data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """Show a Tibetan work's chapters and sabche, nested."""
    with library(data, url) as books:
        sections = books.outline(work)
    emit(sections, form, lambda section: "\n".join(_headings(section, 0)))
    if not sections:
        note(f"{work} has no chapters or sabche.")


@app.command()
def correct(
    work: WorkName,
    action: Annotated[Action, typer.Argument(help="What to do with the span.")],
    layer: Annotated[Layer, typer.Argument(help="The span's layer.")],
    span: Annotated[str, typer.Argument(metavar="START-END", help="The span's offsets in the text.")],
    to: Annotated[str | None, typer.Option(metavar="START-END", help="Where to move the span.")] = None,
    revision: Annotated[
        int | None, typer.Option(help="The revision that the offsets refer to.", show_default="the latest")
    ] = None,
    seen: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="ID",
            help="Refuse unless this is the span's last correction. 0 means that it has none.",
        ),
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Accept, reject, move or add a span of a layer."""
    from tendrel.requests import Edit, SeenSpan

    (start, end), (to_start, to_end) = _range(span), _range(to) if to else (None, None)
    with library(data, url) as books:
        revision = books.work(work).revision if revision is None else revision
        edit = Edit(
            revision=revision,
            action=action,
            layer=layer,
            start=start,
            end=end,
            to_start=to_start,
            to_end=to_end,
            seen=None if seen is None else SeenSpan(correction=seen or None),
        )
        _print_corrections([books.correct(work, edit)], form)


@app.command()
def corrections(
    works: Annotated[list[str], typer.Argument(metavar="WORK", help="A work's id.")],
    unplaced: Annotated[
        bool, typer.Option("--unplaced", help="Only corrections whose span is not in the present text.")
    ] = False,
    undo: Annotated[int | None, typer.Option(metavar="ID", help="Undo this correction.")] = None,
    training: Annotated[
        bool, typer.Option("--training", help="Print books for `train tagger` instead.")
    ] = False,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List the corrections of works, undo a correction, or export them as training data."""
    with library(data, url) as books:
        if undo is not None:
            books.undo(works[0], undo)
        if training:
            return emit(map(books.training_book, works), Format.JSONL, str)
        listed = [it for work in works for it in books.corrections(work, placed=False if unplaced else None)]
    _print_corrections(listed, form)
    return note(f"Corrections in all: {len(listed):,}.")


def _range(written: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"(\d{1,10})[-–](\d{1,10})", written.strip())):
        raise BadInputError(f"{written!r} is not of the form START-END, as in 120-160.")
    return int(parts[1]), int(parts[2])


def _span(it: "LayerSpan") -> str:
    figure = it.origin if it.confidence is None else f"{it.confidence:.2f}"
    heading = typer.style(plain(f"{it.layer}  {it.ref}"), bold=True)
    lines = [f"{heading}  {typer.style(f'{it.start}-{it.end}  {figure}', dim=True)}", shortened(it.text)]
    for source in it.sources or ():
        remarks = [
            f"{source.share:.0%}",
            *["named"] * source.named,
            *["quoted there too"] * source.secondhand,
        ]
        lines.append(plain(f"← {source.target.ref} {source.title or ''} ({', '.join(remarks)})"))
        if readings := [f"{one.source.text or '∅'} ] {one.target.text or '∅'}" for one in source.differences]:
            lines.append(f"  {shortened(' · '.join(readings))}")
    return "\n  ".join(lines)


def _headings(section: "Section", depth: int) -> Iterator[str]:
    title = typer.style(shortened(section.title), bold=section.layer is Layer.CHAPTER)
    yield f"{'  ' * depth}{title}  {typer.style(plain(section.ref), dim=True)}"
    for part in section.sections:
        yield from _headings(part, depth + 1)


def _print_corrections(listed: list["Correction"], form: Format) -> None:
    emit_table(
        listed,
        form,
        {
            "id": lambda it: it.id,
            "work": lambda it: it.work,
            "action": lambda it: it.action,
            "layer": lambda it: it.layer,
            "span": lambda it: f"{it.start}-{it.end}" + f" → {it.to_start}-{it.to_end}" * bool(it.to_end),
            "placed": lambda it: "yes" if it.placed else f"no, of revision {it.revision}",
            "text": lambda it: shortened(it.text),
        },
    )
