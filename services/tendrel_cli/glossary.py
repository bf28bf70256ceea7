"""`tendrel glossary`: how a term is rendered, counted in the stored alignments."""

from enum import StrEnum
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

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
    Url,
    Without,
    WithoutAuthor,
    WithoutCategory,
    given,
    library,
    scope_fields,
)
from tendrel_cli.output import RowFormat, chosen_format, emit_records, plain

if TYPE_CHECKING:
    from tendrel.records import GlossaryEntry

app = typer.Typer()

SHOWN_PLACES = 3
EXPORTED_PLACES = 1000


class By(StrEnum):
    WORK = "work"
    AUTHOR = "author"


@app.command()
def glossary(
    terms: Annotated[
        list[str], typer.Argument(metavar="TERM...", help="In Chinese, Tibetan, Wylie or Sanskrit.")
    ],
    by: Annotated[By, typer.Option(help="Count for each work, or for each translator.")] = By.WORK,
    to: Annotated[Language | None, typer.Option(help="Only renderings in this language.")] = None,
    language: Annotated[
        Language | None,
        typer.Option(help="The language of a term in Latin letters.", show_default="told by its spelling"),
    ] = None,
    scheme: Annotated[
        Scheme | None, typer.Option(help="How Sanskrit is typed.", show_default="IAST or Devanāgarī")
    ] = None,
    places: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="List the first N places of each rendering.",
            show_default=f"{SHOWN_PLACES}; {EXPORTED_PLACES:,} in the other formats",
        ),
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option("--in", metavar="WORK", help="Only this work's renderings.")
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
    """Count how each aligned work, or each translator, renders a term."""
    from tendrel.api.translations import GLOSSARY_COLUMNS
    from tendrel.requests import GlossaryQuery

    form = chosen_format(form, output)
    usual = SHOWN_PLACES if form is RowFormat.TEXT else EXPORTED_PLACES
    options = scope_fields(without, category, without_category, author, without_author, min_year, max_year)
    options |= given(include=include, to=to, language=language, scheme=scheme)
    queries = [
        GlossaryQuery(term=it, by=by.value, places=usual if places is None else places, **options)
        for it in terms
    ]
    with library(data, url) as books:
        entries = [entry for query in queries for entry in books.glossary(query)]
    if form is not RowFormat.TEXT:
        return emit_records(entries, form, output, GLOSSARY_COLUMNS, str)
    for _, group in groupby(entries, lambda it: (it.term, it.name, it.language)):
        typer.echo(_group(list(group)))
    return None


def _group(entries: list["GlossaryEntry"]) -> str:
    first, total = entries[0], sum(entry.count for entry in entries)
    facts = [first.title, first.author != first.name and first.author, f"{total:,} place{'s' * (total != 1)}"]
    heading = typer.style(plain(f"{first.term} in {first.name or 'works of no known translator'}"), bold=True)
    lines = [f"{heading}  {typer.style(plain(' · '.join(it for it in facts if it)), dim=True)}"]
    for entry in entries:
        where = entry.citations + "; …" * (0 < len(entry.places) < entry.count)
        wording = plain(entry.rendering or "(left out, or not found)")
        lines.append(f"{entry.count:7,} {entry.share:4.0%}  {wording}  {typer.style(plain(where), dim=True)}")
    return "\n".join(lines) + "\n"
