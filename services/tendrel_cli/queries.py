"""The commands that read a library."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.formats.plain import read_book, read_lines
from tendrel.language import Language
from tendrel.options import Kind, Sort
from tendrel_cli.common import Category, Data, Form, Url, Without, WithoutCategory, WorkName, given, library
from tendrel_cli.output import Format, complain, emit, emit_table, note, plain

if TYPE_CHECKING:
    from tendrel.records import Hit, Parallel

app = typer.Typer()

SHOWN = 240
"""Code points of a span in the text format. JSON Lines has all of it."""

Count = Annotated[int | None, typer.Option(min=0, rich_help_panel="Bounds (inclusive)")]
Share = Annotated[float | None, typer.Option(min=0, max=1, rich_help_panel="Bounds (inclusive)")]
Top = Annotated[
    int | None,
    typer.Option("--top", min=1, max=2**31 - 1, help="Only the first so many.", show_default="all"),
]


@app.command()
def parallels(
    work: WorkName,
    include: Annotated[
        list[str] | None, typer.Option("--with", metavar="WORK", help="Only this work.")
    ] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    start: Annotated[
        int | None, typer.Option(min=0, help="Only those that overlap WORK from this offset.")
    ] = None,
    end: Annotated[
        int | None, typer.Option(min=0, help="Only those that overlap WORK before this offset.")
    ] = None,
    kind: Kind | None = None,
    min_similarity: Share = None,
    max_similarity: Share = None,
    min_length: Count = None,
    max_length: Count = None,
    min_cooccurrences: Count = None,
    max_cooccurrences: Count = None,
    sort: Sort = Sort.POSITION,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Only one page of so many.", show_default="all")
    ] = None,
    cursor: Annotated[str | None, typer.Option(help="Go on after a page.")] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List the passages that a work shares with others, and with itself."""
    from tendrel.requests import ParallelFilter

    where = ParallelFilter(
        **given(
            include=include, exclude=without, include_category=category, exclude_category=without_category
        ),
        start=start,
        end=end,
        kind=kind,
        min_similarity=min_similarity,
        max_similarity=max_similarity,
        min_length=min_length,
        max_length=max_length,
        min_cooccurrences=min_cooccurrences,
        max_cooccurrences=max_cooccurrences,
    )
    with library(data, url) as books:
        page = books.parallels(work, where, sort=sort, limit=limit or 1, cursor=cursor)
        emit(
            page.items if limit else books.all_parallels(work, where, sort=sort, cursor=cursor),
            form,
            _parallel,
        )
    more = f" For the next page, add --cursor {page.next_cursor}" if limit and page.next_cursor else ""
    note(f"Parallels in all: {page.total:,}.{more}")


@app.command()
def search(
    text: Annotated[str | None, typer.Argument(help="A term or a passage.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="A draft to compare as a whole, without storing it.")
    ] = None,
    queries: Annotated[Path | None, typer.Option(help="A file with one query a line.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Only the same wording.")] = False,
    to: Annotated[Language | None, typer.Option(help="The language to search: the query's own.")] = None,
    include: Annotated[list[str] | None, typer.Option("--in", metavar="WORK", help="Only this work.")] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Find a term, a passage or the parallels of a draft, best first."""
    from tendrel.requests import Query

    if len(given(text=text, file=file, queries=queries)) != 1:
        raise BadInputError("Give one of TEXT, --file and --queries.")
    texts = read_lines(queries) if queries else [read_book(file) if file else text or ""]
    scope = given(
        include=include, exclude=without, include_category=category, exclude_category=without_category
    )

    failed = False
    with library(data, url) as books:
        for index, line in enumerate(texts):
            if queries and not line.strip():
                continue
            where = f"{queries}, line {index + 1}: " if queries else ""
            try:
                hits = books.search(Query(text=line, exact=exact, to=to, **scope), index)
            except BadInputError as error:
                complain(f"{where}{error}")
                failed = True
                continue
            if form is Format.TEXT or not queries:
                note(f"{where}Hits in all: {len(hits):,}.")
            emit(islice(hits, top), form, _hit)
    if failed:
        raise typer.Exit(1)


@app.command()
def related(
    work: WorkName,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    kind: Kind | None = None,
    min_similarity: Share = None,
    min_length: Count = None,
    max_cooccurrences: Count = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List the works that share most with this one."""
    from tendrel.requests import ParallelFilter

    where = ParallelFilter(
        **given(exclude=without, include_category=category, exclude_category=without_category),
        kind=kind,
        min_similarity=min_similarity,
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
        int | None, typer.Option(min=2, max=2**31 - 1, help="Occurrences in the library.", show_default="13")
    ] = None,
    top: Top = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List a work's stock phrases, each once. `search --exact` lists the occurrences of one."""
    with library(data, url) as books:
        found = books.formulas(work, **given(min_count=min_count))
    emit_table(
        found[:top],
        form,
        {
            "count": lambda formula: f"{formula.count:,}",
            "first at": lambda formula: formula.source.ref,
            "formula": lambda formula: _shortened(formula.source.text),
        },
    )
    note(f"Formulas in all: {len(found):,}.")


def _shortened(text: str) -> str:
    return plain(text if len(text) <= SHOWN else f"{text[: SHOWN // 2]} … {text[-SHOWN // 2 :]}")


def _parallel(parallel: "Parallel") -> str:
    refs = typer.style(plain(f"{parallel.source.ref}  ↔  {parallel.target.ref}"), bold=True)
    figures = (
        f"{parallel.kind}, similarity {parallel.similarity:.2f}, length {parallel.length}, "
        f"co-occurrences {parallel.cooccurrences}"
    )
    spans = "".join(f"\n  {_shortened(span.text)}" for span in (parallel.source, parallel.target))
    return f"{refs}  {typer.style(figures, dim=True)}{spans}\n"


def _hit(hit: "Hit") -> str:
    heading = typer.style(plain(f"{hit.rank}. {hit.target.ref}"), bold=True)
    figures = typer.style(f"{hit.kind}, score {hit.score:.2g}", dim=True)
    match = typer.style(f"⟦{_shortened(hit.target.text)}⟧", bold=True)
    asked = "" if hit.kind == "exact" else f"\n  for {_shortened(hit.source.text)}"
    return f"{heading}  {figures}\n  {plain(hit.before)}{match}{plain(hit.after)}{asked}"
