"""The commands for the layers of a stored work."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.options import Action, Layer, LayerSort
from tendrel_cli.common import Data, Form, Origins, Top, Url, WorkName, given, library
from tendrel_cli.output import Format, emit, emit_table, note, plain, shortened

if TYPE_CHECKING:
    from tendrel.records import Correction, LayerSpan, MissingPart, Section, Work

app = typer.Typer()

REASONS = {
    "earliest": "the earliest",
    "verse": "in a run of verses",
    "unquoted": "its own words",
    "wording": "the closest wording",
    "lemma": "from its first to its last words",
    "later": "later than this book",
    "quoted": "quoted there too",
    "edition": "has this book's own words too",
}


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
    """List a work's layers, with the source of each quotation and piece of root text."""
    from tendrel.requests import LayerFilter

    bounds = given(start=start, end=end, min_confidence=min_confidence, max_confidence=max_confidence)
    where = LayerFilter(**given(layer=layer, origin=origin), **bounds, sort=sort, sources=sources)
    with library(data, url) as books:
        found = books.layers(work, where)
        emit(islice(found, top), form, _span)
        remedy = "" if found else _why_none(books.work(work))
    note(f"Spans in all: {len(found):,}.{remedy}")


@app.command()
def outline(
    work: WorkName,
    fascicles: Annotated[
        bool, typer.Option("--fascicles", help="Show the fascicles, or bam po, in place of the chapters.")
    ] = False,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Show a work's chapters and sabche, nested, with the parts that are announced and not found."""
    with library(data, url) as books:
        sections = books.outline(work, fascicles=fascicles)
        others = (
            [] if fascicles or (sections and sections[0].is_fascicle) else books.outline(work, fascicles=True)
        )
    emit(sections, form, lambda section: "\n".join(_headings(section, 0)))
    if not sections:
        note(f"{work} has no {'fascicles' if fascicles else 'chapters or sabche'}.")
    every = list(_flattened(sections))
    missing, unsure = (
        sum(len(it.missing + it.missing_before) for it in every),
        sum(bool(it.doubt) for it in every),
    )
    if missing or unsure:
        note(
            f"Parts not found: {missing:,}. Unsure headings: {unsure:,}. `tendrel correct` adds a heading, "
            "or sets its level."
        )
    if others:
        note(f"Fascicles: {len(others):,}. --fascicles lists them.")


@app.command()
def verses(
    work: WorkName,
    chapter: Annotated[int | None, typer.Option(min=1, help="Only the verses of this chapter.")] = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List a work's verses, found by their metre and numbered in each chapter."""
    with library(data, url) as books:
        found = books.verses(work, chapter=chapter)
        emit(
            islice(found, top),
            form,
            lambda it: f"{typer.style(it.number, bold=True)}  {_in_one_line(it.text)}",
        )
    note(f"Verses in all: {len(found):,}.")


@app.command()
def root(
    work: WorkName,
    roots: Annotated[
        list[str] | None, typer.Argument(metavar="[ROOT]...", help="Name these works as its root texts.")
    ] = None,
    none: Annotated[bool, typer.Option("--none", help="Say that it has no root text.")] = False,
    by_evidence: Annotated[
        bool, typer.Option("--by-evidence", help="Take back what was said, and let the evidence decide.")
    ] = False,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Show which works a commentary explains, or name them. That decides what is root text in it."""
    if (wishes := bool(roots) + none + by_evidence) > 1:
        raise BadInputError("Give the root texts, or --none, or --by-evidence, but only one of these.")
    with library(data, url) as books:
        found = (
            books.name_root_texts(work, [] if none else roots or None) if wishes else books.root_texts(work)
        )
    emit_table(
        found.roots,
        form,
        {
            "root": lambda it: it.work,
            "passages": lambda it: it.passages,
            "share of it": lambda it: f"{it.share:.0%}",
            "title": lambda it: it.title or "",
        },
    )
    if found.named:
        note(
            "An editor has named "
            + ("this." if len(found.roots) == 1 else "these." if found.roots else "none.")
        )
    else:
        note(
            "This rests on evidence."
            if found.roots
            else f"No work of the library shows as the root of {work}."
        )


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
    level: Annotated[
        int | None,
        typer.Option(min=0, help="Put a heading on this level of the outline, from 1. 0 takes that back."),
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Accept, reject, move or add a span of a layer, or set a heading's level."""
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
            level=level,
        )
        _print_corrections([books.correct(work, edit)], form)
        for it in _flattened(books.outline(work) if level or layer is Layer.CHAPTER else []):
            if it.doubt and it.heading and it.heading.start == (start if to_start is None else to_start):
                note(it.doubt)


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
        remarks = [f"{source.share:.0%}", *(REASONS.get(reason, reason) for reason in source.reasons)]
        sign = "←" if source.role == "source" else "fellow quoter:"
        lines.append(plain(f"{sign} {source.target.ref} {source.title or ''} ({', '.join(remarks)})"))
        if readings := [f"{one.source.text or '∅'} ] {one.target.text or '∅'}" for one in source.differences]:
            lines.append(f"  {shortened(' · '.join(readings))}")
    return "\n  ".join(lines)


def _why_none(work: "Work") -> str:
    if not Language(work.language).rules.traits.HAS_LAYERS:
        return " Only Tibetan has a tagger. `tendrel root` names a commentary's root text."
    return " It has not had the layers pass." * ("layers" not in work.passes)


def _in_one_line(text: str) -> str:
    return plain(" ".join(text.split()))


def _flattened(sections: list["Section"]) -> Iterator["Section"]:
    for section in sections:
        yield section
        yield from _flattened(section.sections)


def _headings(section: "Section", depth: int) -> Iterator[str]:
    yield from (_missing(it, depth) for it in section.missing_before)
    is_chapter = section.layer is Layer.CHAPTER
    number = f"{section.number}. " * bool(section.number)
    title = typer.style(number + shortened(section.title), bold=is_chapter)
    remarks = [
        section.ref,
        *[f"{section.verses:,} verse{'s' * (section.verses != 1)}"] * bool(section.verses),
    ]
    if section.heading:
        remarks.append(f"{section.heading.start}-{section.heading.end}")
    doubt = typer.style(f"  ? {section.doubt}", fg="yellow") * bool(section.doubt)
    yield f"{'  ' * depth}{title}  {typer.style(plain('  '.join(remarks)), dim=True)}{doubt}"
    missing = list(section.missing)
    for part in section.sections:
        while missing and missing[0].end <= part.start:
            yield _missing(missing.pop(0), depth + 1)
        yield from _headings(part, depth + 1)
    yield from (_missing(it, depth + 1) for it in missing)


def _missing(it: "MissingPart", depth: int) -> str:
    words = f"{it.number}. {shortened(it.title or '')}".rstrip()
    return "  " * depth + typer.style(f"{words}  not found: look in {it.start}-{it.end}", fg="yellow")


def _print_corrections(listed: list["Correction"], form: Format) -> None:
    emit_table(
        listed,
        form,
        {
            "id": lambda it: it.id,
            "work": lambda it: it.work,
            "action": lambda it: it.action + f", level {it.level}" * bool(it.level),
            "layer": lambda it: it.layer,
            "span": lambda it: f"{it.start}-{it.end}" + f" → {it.to_start}-{it.to_end}" * bool(it.to_end),
            "placed": lambda it: "yes" if it.placed else f"no, of revision {it.revision}",
            "text": lambda it: shortened(it.text),
        },
    )
