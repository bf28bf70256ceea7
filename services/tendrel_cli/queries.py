"""The commands that show a work's parallels, related works and formulas, or a cited line."""

from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.options import Sort
from tendrel.text.dates import Period
from tendrel_cli.common import (
    Author,
    Category,
    Data,
    Direction,
    Form,
    MaxCooccurrences,
    MaxLength,
    MaxSimilarity,
    MaxYear,
    MinCooccurrences,
    MinLength,
    MinSimilarity,
    MinYear,
    Output,
    PassKind,
    Rows,
    Stock,
    Top,
    Url,
    Without,
    WithoutAuthor,
    WithoutCategory,
    WorkName,
    given,
    library,
    scope_fields,
)
from tendrel_cli.output import (
    Format,
    RowFormat,
    chosen_format,
    emit,
    emit_records,
    emit_table,
    note,
    plain,
    shortened,
)

if TYPE_CHECKING:
    from tendrel.records import Parallel

app = typer.Typer()


@app.command()
def parallels(
    work: WorkName,
    include: Annotated[
        list[str] | None, typer.Option("--with", metavar="WORK", help="Only this work.")
    ] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    start: Annotated[
        int | None, typer.Option(min=0, help="Only parallels that overlap WORK from this offset.")
    ] = None,
    end: Annotated[
        int | None, typer.Option(min=0, help="Only parallels that overlap WORK before this offset.")
    ] = None,
    kind: PassKind = None,
    min_similarity: MinSimilarity = None,
    max_similarity: MaxSimilarity = None,
    min_length: MinLength = None,
    max_length: MaxLength = None,
    min_cooccurrences: MinCooccurrences = None,
    max_cooccurrences: MaxCooccurrences = None,
    period: Annotated[
        Period | None, typer.Option(help="Only works of this period, compared with the date of WORK.")
    ] = None,
    stock: Stock = None,
    direction: Direction = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Also weigh the evidence for each reworded parallel.")
    ] = False,
    sort: Annotated[Sort, typer.Option(help="The order of the parallels.")] = Sort.POSITION,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Show only one page, of N parallels.", show_default="all")
    ] = None,
    cursor: Annotated[
        str | None,
        typer.Option(metavar="CURSOR", help="Show the next page. The previous page gives its cursor."),
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Rows = RowFormat.TEXT,
    output: Output = None,
) -> None:
    """List the passages that a work shares with others, and with itself."""
    from tendrel.formats.tables import PARALLELS
    from tendrel.requests import ParallelFilter

    where = ParallelFilter(
        include=include or [],
        **scope_fields(without, category, without_category, author, without_author, min_year, max_year),
        start=start,
        end=end,
        period=period,
        stock=stock,
        direction=direction,
        kind=kind,
        min_similarity=min_similarity,
        max_similarity=max_similarity,
        min_length=min_length,
        max_length=max_length,
        min_cooccurrences=min_cooccurrences,
        max_cooccurrences=max_cooccurrences,
    )
    with library(data, url) as books:
        page = books.parallels(work, where, sort=sort, limit=limit or 1, cursor=cursor, evidence=evidence)
        rest = books.all_parallels(work, where, sort=sort, cursor=cursor, evidence=evidence)
        columns = [*PARALLELS, *["evidence"] * evidence]
        emit_records(page.items if limit else rest, chosen_format(form, output), output, columns, _parallel)
    more = f" For the next page, add --cursor {page.next_cursor}" if limit and page.next_cursor else ""
    note(f"Parallels in all: {page.total:,}.{more}")


@app.command()
def related(
    work: WorkName,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    kind: PassKind = None,
    min_similarity: MinSimilarity = None,
    min_length: MinLength = None,
    max_cooccurrences: MaxCooccurrences = None,
    stock: Stock = None,
    direction: Direction = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List the works that share the most text with a work."""
    from tendrel.requests import ParallelFilter

    where = ParallelFilter(
        **scope_fields(without, category, without_category, author, without_author, min_year, max_year),
        kind=kind,
        min_similarity=min_similarity,
        stock=stock,
        direction=direction,
        min_length=min_length,
        max_cooccurrences=max_cooccurrences,
    )
    with library(data, url) as books:
        relatives = books.related(work, where)
    emit_table(
        relatives[:top],
        form,
        {
            "work": lambda other: other.work,
            "shared": lambda other: f"{other.share:.1%}",
            "characters": lambda other: f"{other.shared_characters:,}",
            "parallels": lambda other: f"{other.parallels:,}",
            "title": lambda other: other.title,
        },
    )
    note(f"Related works in all: {len(relatives):,}.")


@app.command()
def formulas(
    work: WorkName,
    min_count: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=2**31 - 1,
            help="Only formulas that occur at least N times in the library.",
            show_default="13",
        ),
    ] = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List a work's formulas, or stock phrases. `search --exact` lists a formula's occurrences."""
    with library(data, url) as books:
        found = books.formulas(work, **given(min_count=min_count))
    emit_table(
        found[:top],
        form,
        {
            "count": lambda formula: f"{formula.count:,}",
            "first at": lambda formula: formula.source.ref,
            "formula": lambda formula: shortened(formula.source.text),
        },
    )
    note(f"Formulas in all: {len(found):,}.")


@app.command()
def show(
    citation: Annotated[
        list[str], typer.Argument(help="A citation or a range, such as T1600 465a12-14, or Toh 71 f. 182a3.")
    ],
    work: Annotated[
        str | None,
        typer.Option("--in", metavar="WORK", help="The work, if the citation does not give its id."),
    ] = None,
    lines: Annotated[int, typer.Option(min=1, max=1000, help="Show at least so many lines.")] = 1,
    wylie: Annotated[bool, typer.Option("--wylie", help="Show Tibetan in Wylie.")] = False,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Show the lines that a citation names."""
    with library(data, url) as books:
        span = books.look_up(" ".join(citation), work, lines=lines)
        span = span.model_copy(update={"text": books.romanise(span.text)}) if wylie else span
    heading = typer.style(plain(f"{span.citation}  ({span.work}:{span.start}-{span.end})"), bold=True)
    emit([span], form, lambda _: "\n".join([heading, *map(plain, span.text.rstrip("\n").split("\n"))]))


def _parallel(parallel: "Parallel") -> str:
    arrow = {"from": "←", "to": "→"}.get(parallel.direction or "", "↔")
    refs = typer.style(plain(f"{parallel.source.citation}  {arrow}  {parallel.target.citation}"), bold=True)
    figures = (
        f"{parallel.kind}, similarity {parallel.similarity:.2f}, length {parallel.length}, "
        f"co-occurrences {parallel.cooccurrences}"
    ) + f", evidence {parallel.evidence} bits" * (parallel.evidence is not None)
    figures += ", stock wording" * parallel.stock + f", by {parallel.direction_reason}" * bool(
        parallel.direction
    )
    spans = "".join(f"\n  {shortened(span.text)}" for span in (parallel.source, parallel.target))
    return f"{refs}  {typer.style(figures, dim=True)}{spans}\n"
