"""`tendrel collate`: witnesses as one table of readings, and translations side by side."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tendrel.errors import BadInputError, ConflictError
from tendrel_cli.common import Data, Output, Url, library
from tendrel_cli.jobs import report_failures
from tendrel_cli.output import Format, chosen_format, deliver, emit, note, plain, shortened
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary
    from tendrel.records import Collation, CollationRow
    from tendrel.requests import CollationUnit

app = typer.Typer()

_COUNTED = {
    "agreement": "Agreements",
    "sentence": "Sentences",
    "variant": "Variants",
    "spelling": "Spellings",
    "omission": "Omissions",
    "moved": "Moved",
}


class CollationFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    TEI = "tei"
    COLLATEX = "collatex"
    COLLATEX_PYTHON = "collatex-python"


@app.command()
def collate(
    witnesses: Annotated[
        list[str],
        typer.Argument(
            metavar="WORK WORK...",
            help="From 2 to 50 works, the base text first. WORK:START-END is a part of one.",
        ),
    ],
    by: Annotated[
        Literal["word", "sentence"] | None,
        typer.Option(help="What the rows are made of.", show_default="word, or sentence for translations"),
    ] = None,
    spelling: Annotated[
        bool, typer.Option("--spelling/--no-spelling", help="Show words that are only spelt differently.")
    ] = True,
    differing: Annotated[
        bool | None,
        typer.Option(
            "--differing/--all",
            help="Only the rows in which the witnesses differ, or all rows.",
            show_default="all, except for words as text",
        ),
    ] = None,
    form: Annotated[
        CollationFormat,
        typer.Option("--format", help="Text to read, JSON Lines, a spreadsheet, TEI, or CollateX's JSON."),
    ] = CollationFormat.TEXT,
    output: Output = None,
    data: Data = None,
    url: Url = None,
) -> None:
    """Set the witnesses of a text, or its translations, side by side as one table of readings."""
    with library(data, url) as books:
        _show(books, witnesses, by, spelling, differing, _chosen(form, output), output)


def show_rivals(books: "BaseLibrary", works: list[str], form: str, output: Path | None) -> None:
    """What `tendrel align` gives for works in one language. Nothing needs to be stored."""
    if form not in list(CollationFormat):
        raise BadInputError(
            f"{form.upper()} is for works in two languages. For these, choose csv, xlsx or jsonl."
        )
    _show(books, works, "sentence", True, False, CollationFormat(form), output)


def _chosen(form: CollationFormat, output: Path | None) -> CollationFormat:
    by_suffix = {".xml": CollationFormat.TEI, ".json": CollationFormat.COLLATEX}
    known = by_suffix.get(output.suffix.lower()) if output and form is CollationFormat.TEXT else None
    return known or chosen_format(form, output)


def _show(
    books: "BaseLibrary",
    witnesses: list[str],
    by: "CollationUnit | None",
    spelling: bool,
    differing: bool | None,
    form: CollationFormat,
    output: Path | None,
) -> None:
    from tendrel.api.exports import export_collation
    from tendrel.formats.collations import CollationExport

    try:
        about = books.collation(witnesses, by=by, spelling=spelling)
    except ConflictError:
        _align(books, witnesses)
        about = books.collation(witnesses, by=by, spelling=spelling)
    if form is CollationFormat.TEXT:
        differing = about.by == "word" if differing is None else differing
        emit(books.collate(witnesses, by=by, spelling=spelling, differing=differing), Format.TEXT, _as_text)
    else:
        content = export_collation(
            books, witnesses, CollationExport(form), by=by, spelling=spelling, differing=bool(differing)
        )
        deliver(content, output, is_binary=form is CollationFormat.XLSX)
    note(_summary(about))


def _align(books: "BaseLibrary", witnesses: Sequence[str]) -> None:
    """Align the first witness of each further language with the first of all."""
    from tendrel.language import Language
    from tendrel.requests import PART_OF_WORK

    known, firsts = {work.id for work in books.works()}, dict[object, str]()
    for name in witnesses:
        work = books.work(part[1] if name not in known and (part := PART_OF_WORK.fullmatch(name)) else name)
        firsts.setdefault(Language(work.language).family, work.id)
    base, *others = firsts.values()
    note(f"Aligning {', '.join(others)} with {base}. The library keeps the alignment.")
    with progress() as show:
        if report_failures(books.finish([books.align(base, other) for other in others], show)):
            raise typer.Exit(1)


def _as_text(row: "CollationRow") -> str:
    spans = [span for span in row.readings.values() if span]
    lines = [f"{typer.style(plain(spans[0].citation), bold=True)}  {typer.style(row.kind, dim=True)}"]
    for works in row.groups:
        span = row.readings[works[0]]
        text = span.text.strip() if span else ""
        lines.append(
            f"  {plain(' '.join(works))}: {plain(text) if row.kind == 'sentence' else shortened(text)}"
        )
    lines += (f"  {plain(work)}: (moved to {plain(span.citation)})" for work, span in row.moved.items())
    if lacking := [work for work, span in row.readings.items() if not span and work not in row.moved]:
        lines.append(f"  {plain(' '.join(lacking))}: (nothing)")
    return "\n".join(lines) + "\n"


def _summary(about: "Collation") -> str:
    base, *others = about.witnesses
    counts = " ".join(
        f"{words}: {about.kinds[kind]:,}." for kind, words in _COUNTED.items() if kind in about.kinds
    )
    shares = ", ".join(f"{base.agreement[it.name]:.1%} in {it.name}" for it in others)
    measure = "is the same" if about.by == "word" else "has a counterpart"
    return f"Rows by {about.by}: {about.rows:,}. {counts} The share of {base.name} that {measure}: {shares}."
