"""`tendrel network` and `contents`: who draws on whom, and the known works in a book."""

from typing import TYPE_CHECKING, Annotated

import typer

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
    WorkName,
    library,
    scope_fields,
)
from tendrel_cli.output import RowFormat, chosen_format, emit_records, note, plain
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import NetworkLink, Overlap

app = typer.Typer()

RELATIONS = {
    "duplicates": "duplicates",
    "contains": "contains",
    "part_of": "is a part of",
    "overlaps": "has a long section of",
}
SHOWN_PLACES = 3


@app.command()
def contents(
    work: WorkName, data: Data = None, url: Url = None, form: Rows = RowFormat.TEXT, output: Output = None
) -> None:
    """List the known works that a book duplicates, contains or is a part of, and where in it they are."""
    from tendrel.api.witnesses import OVERLAPS

    form = chosen_format(form, output)
    with library(data, url) as books:
        found = books.contents(work)
    emit_records(found, form, output, OVERLAPS, in_words)
    if not found:
        note(f"{work} has no other work of the library in it, and is in none.")


@app.command()
def network(
    around: Annotated[
        str | None,
        typer.Argument(metavar="[WORK]", help="Only this work's links.", show_default="all works'"),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, max=5000, help="How many links to list, the strongest first.")
    ] = 50,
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
    """List which works draw on which, and which are editions of one text. The reader draws them."""
    from tendrel.api.witnesses import LINKS
    from tendrel.requests import Scope

    scope = Scope(
        **scope_fields(without, category, without_category, author, without_author, min_year, max_year)
    )
    form = chosen_format(form, output)
    with library(data, url) as books, progress() as show:
        found = books.network(scope, around=around, top=top, progress=show)
    titles = {it.work: f"{it.work} {it.title or ''}".strip() for it in found.works}

    def link(it: "NetworkLink") -> str:
        sign = "=" if it.relation == "duplicates" else "←" if it.reason else "↔"
        facts = [f"{it.share:.0%} of the first", f"{it.target_share:.0%} of the second"]
        facts += [f"by {it.reason}"] * bool(it.reason)
        works = plain(f"{titles[it.source]} {sign} {titles[it.target]}")
        return f"{works}  {typer.style(', '.join(facts), dim=True)}"

    emit_records(found.links, form, output, LINKS, link)
    note(f"Links: {len(found.links):,}. Weaker links that are left out: {found.weaker_links:,}.")


def in_words(it: "Overlap") -> str:
    places = ", ".join(place.citation for place in it.places[:SHOWN_PLACES])
    more = f" and {len(it.places) - SHOWN_PLACES:,} more" * (len(it.places) > SHOWN_PLACES)
    if it.relation == "part_of":
        places, more = it.places[0].other_citation, ""
    work = f"{it.work} {it.title or ''}".strip()
    manner = ", with other text between its pieces" * it.is_scattered
    return plain(
        f"{it.book} {RELATIONS.get(it.relation, it.relation)} {work}, at {places}{more}{manner} "
        f"({it.other_share:.0%} of {it.work}, {it.similarity:.0%} alike)."
    )
