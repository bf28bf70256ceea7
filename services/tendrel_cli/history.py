"""`tendrel trace`, `cited` and `quoted`: where a passage comes from, and where it went."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tendrel.language import Language
from tendrel.options import Scheme
from tendrel_cli.common import (
    Author,
    Category,
    Data,
    MaxYear,
    MinYear,
    Output,
    Rows,
    Top,
    Url,
    Without,
    WithoutAuthor,
    WithoutCategory,
    WorkName,
    given,
    library,
    scope_fields,
    stored_span,
)
from tendrel_cli.output import (
    Format,
    RowFormat,
    chosen_format,
    emit_records,
    emit_table,
    note,
    plain,
    shortened,
)

if TYPE_CHECKING:
    from tendrel.records import Attestation, CitedWork, QuotedPassage

app = typer.Typer()

SHOWN_WORKS = 8
Within = Annotated[list[str] | None, typer.Option("--in", metavar="WORK", help="Only this work.")]


@app.command()
def trace(
    text: Annotated[
        str | None, typer.Argument(help="A passage, in Chinese, Tibetan, Wylie, Sanskrit or Pāli.")
    ] = None,
    span: Annotated[
        str | None, typer.Option(metavar="WORK:START-END", help="Trace a span of a stored work.")
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Only places with at least this score.", show_default="0.5"),
    ] = None,
    translations: Annotated[bool, typer.Option(help="Look in the library's other languages too.")] = True,
    language: Annotated[
        Language | None,
        typer.Option(help="The language of a passage in Latin letters.", show_default="told by its spelling"),
    ] = None,
    scheme: Annotated[
        Scheme | None, typer.Option(help="How Sanskrit or Pāli is typed.", show_default="IAST or Devanāgarī")
    ] = None,
    include: Within = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    data: Data = None,
    url: Url = None,
    form: Rows = RowFormat.TEXT,
    output: Output = None,
) -> None:
    """Follow a passage through every work that has it, the earliest first."""
    from tendrel.api.history import ATTESTATIONS
    from tendrel.requests import Tracing

    asked = Tracing(
        **given(text=text, span=span and stored_span(span), language=language, scheme=scheme),
        **given(min_score=min_score, include=include, translations=translations),
        **scope_fields(without, category, without_category, author, without_author, min_year, max_year),
    )
    form = chosen_format(form, output)
    with library(data, url) as books:
        found = books.trace(asked)
    if form is RowFormat.TEXT:
        _print_wordings(list(found))
    else:
        emit_records(found, form, output, ATTESTATIONS, str)
    works, wordings = {it.target.work for it in found}, {it.wording for it in found}
    note(f"Places in all: {len(found):,}. Works: {len(works):,}. Wordings: {len(wordings):,}.")


@app.command()
def cited(
    work: WorkName,
    status: Annotated[
        Literal["found", "ambiguous", "lacking"] | None,
        typer.Option(help="Only the names that one work fits, that several fit, or that the library lacks."),
    ] = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Rows = RowFormat.TEXT,
    output: Output = None,
) -> None:
    """List the works that a book names, with those that the library lacks."""
    from tendrel.api.history import CITED

    form = chosen_format(form, output)
    with library(data, url) as books:
        names = books.cited(work)
    shown = [it for it in names if status in (None, it.status)][:top]
    if form is RowFormat.TEXT:
        columns = {"count": lambda it: f"{it.count:,}", "first at": lambda it: it.places[0].ref}
        emit_table(shown, Format.TEXT, columns | {"name": lambda it: it.name, "work": _stands_for})
    else:
        emit_records(shown, form, output, CITED, str)
    counts = Counter(it.status for it in names)
    note(f"Names in all: {len(names):,}. Ambiguous: {counts['ambiguous']:,}. Lacking: {counts['lacking']:,}.")
    if counts["found"] < len(names):
        note("To give a name to a work: tendrel describe WORK --meta 'aliases=NAME; OTHER NAME'")


@app.command()
def quoted(
    work: Annotated[str | None, typer.Argument(help="A work's id.", show_default="the whole library")] = None,
    top: Annotated[int, typer.Option(min=1, max=200, help="How many passages to list.")] = 20,
    include: Annotated[
        list[str] | None, typer.Option("--in", metavar="WORK", help="Count only this work's quotations.")
    ] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    data: Data = None,
    url: Url = None,
    form: Rows = RowFormat.TEXT,
    output: Output = None,
) -> None:
    """List the passages of a work, or of the library, that the most works quote."""
    from tendrel.api.history import QUOTED
    from tendrel.requests import Scope

    scope = Scope(
        include=include or [],
        **scope_fields(without, category, without_category, author, without_author, min_year, max_year),
    )
    form = chosen_format(form, output)
    with library(data, url) as books:
        found = books.quoted(work, scope, top=top) if work else books.most_quoted(scope, top=top)
    emit_records(found, form, output, QUOTED, _quoted_passage)
    if not found:
        note("No work marks a passage of it as a quotation." if work else "No two works quote one passage.")


def _print_wordings(found: list["Attestation"]) -> None:
    wordings: dict[int, list[Attestation]] = {}
    for it in found:
        wordings.setdefault(it.wording, []).append(it)
    for number, places in wordings.items():
        typer.secho(f"{number}. {shortened(places[0].target.text)}", bold=True)
        if changes := places[0].changes:
            typer.echo(f"   {shortened(changes)}")
        for it in places:
            remarks = [f"{it.kind} {it.score:.2f}"] * (it.kind != "exact") + ["quoted"] * it.quoted
            line = plain(f"   {it.date or 'undated':<9}  {it.target.citation}  {it.title or ''}")
            typer.echo(f"{line}  {typer.style(', '.join(remarks), dim=True)}" if remarks else line)
        typer.echo()


def _stands_for(name: "CitedWork") -> str:
    if name.work:
        return f"{name.work} {name.title or ''}"
    works = [it.work for it in name.candidates]
    return f"{'one of' if works[1:] else 'perhaps'} {', '.join(works)}" if works else "not in the library"


def _quoted_passage(passage: "QuotedPassage") -> str:
    heading = typer.style(plain(f"{passage.source.citation}  {passage.title or ''}"), bold=True)
    remark = "  a quotation there too" * passage.secondhand
    more = f" and {passage.count - SHOWN_WORKS:,} more" * (passage.count > SHOWN_WORKS)
    works = plain(f"Quoted in {', '.join(passage.works[:SHOWN_WORKS])}{more}")
    return f"{heading}{remark}\n  {shortened(passage.source.text)}\n  {typer.style(works, dim=True)}\n"
