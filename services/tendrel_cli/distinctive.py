"""`tendrel distinctive`: the wordings that tell sets of works apart."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel.errors import BadInputError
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
from tendrel_cli.output import Format, RowFormat, chosen_format, emit_records, emit_table, note

if TYPE_CHECKING:
    from tendrel.records import Distinctive, WorkSet

app = typer.Typer()

_AGAINST = "Set against (by default, all other works in the language)"
_SHARED = "Shared with a second set"
_WORDINGS = "Which wordings"


def _chooses(panel: str, metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def _bound(text: str, default: int, least: int = 1) -> Any:
    return typer.Option(min=least, help=text, show_default=str(default), rich_help_panel=_WORDINGS)


@app.command()
def distinctive(
    works: Annotated[
        list[str] | None, typer.Argument(metavar="[WORK]...", help="The works whose wordings are listed.")
    ] = None,
    without: Without = None,
    category: Category = None,
    without_category: WithoutCategory = None,
    author: Author = None,
    without_author: WithoutAuthor = None,
    min_year: MinYear = None,
    max_year: MaxYear = None,
    against: Annotated[list[str] | None, _chooses(_AGAINST, "WORK", "This work.")] = None,
    against_category: Annotated[list[str] | None, _chooses(_AGAINST, "NAME", "This category.")] = None,
    against_author: Annotated[list[str] | None, _chooses(_AGAINST, "NAME", "Only this author.")] = None,
    against_without: Annotated[list[str] | None, _chooses(_AGAINST, "WORK", "Not this work.")] = None,
    against_min_year: Annotated[int | None, _chooses(_AGAINST, "YEAR", "Only this year or later.")] = None,
    against_max_year: Annotated[int | None, _chooses(_AGAINST, "YEAR", "Only this year or earlier.")] = None,
    shared_with: Annotated[list[str] | None, _chooses(_SHARED, "WORK", "This work.")] = None,
    shared_with_category: Annotated[list[str] | None, _chooses(_SHARED, "NAME", "This category.")] = None,
    shared_with_author: Annotated[list[str] | None, _chooses(_SHARED, "NAME", "Only this author.")] = None,
    min_length: Annotated[int | None, _bound("The fewest characters or syllables.", 2)] = None,
    max_length: Annotated[int | None, _bound("The most characters or syllables.", 8)] = None,
    min_count: Annotated[int | None, _bound("The fewest occurrences.", 2)] = None,
    min_works: Annotated[int | None, _bound("The fewest of the first set's works that have it.", 1)] = None,
    max_against: Annotated[int | None, _bound("The most occurrences in the works set against.", 0, 0)] = None,
    common: Annotated[
        bool,
        typer.Option(
            "--common",
            help="Also those that the works set against have, however often.",
            rich_help_panel=_WORDINGS,
        ),
    ] = False,
    nested: Annotated[
        bool,
        typer.Option(
            "--nested", help="Also those that only repeat a longer or shorter one.", rich_help_panel=_WORDINGS
        ),
    ] = False,
    top: Annotated[int | None, _bound("Show only the N with the highest keyness.", 100)] = None,
    data: Data = None,
    url: Url = None,
    form: Rows = RowFormat.TEXT,
    output: Output = None,
) -> None:
    """List the wordings that some works have and others lack, or that two sets share against a third."""
    from tendrel.formats.tables import DISTINCTIVE
    from tendrel.requests import Contrast

    ours = given(include=works or None) | scope_fields(
        without, category, without_category, author, without_author, min_year, max_year
    )
    if not ours:
        raise BadInputError("Name some works, or choose them with --author, --category or --min-year.")
    if common and max_against is not None:
        raise BadInputError("--common lifts the limit that --max-against sets. Give one.")
    sharing = given(include=shared_with, include_category=shared_with_category, author=shared_with_author)
    others = given(include=against) | scope_fields(
        against_without, against_category, None, against_author, None, against_min_year, against_max_year
    )
    bounds = given(
        min_length=min_length, max_length=max_length, min_count=min_count, min_works=min_works, top=top
    )
    limit = None if common else max_against or 0
    asked = Contrast(
        works=ours, against=others, shared_with=sharing or None, max_against=limit, nested=nested, **bounds
    )
    form = chosen_format(form, output)
    with library(data, url) as books:
        found = books.distinctive(asked)
    if form is RowFormat.TEXT:
        _print(found)
    else:
        emit_records(found.items, form, output, DISTINCTIVE, str)
    sharers = f", shared with {_size(found.shared_with)}" if found.shared_with else ""
    more = " For more, raise --top." * (len(found.items) < found.total)
    sets = f"of {_size(found.works)}{sharers}, against {_size(found.against)}"
    note(f"Wordings in all: {found.total:,}, {sets}.{more}")
    if found.works.works > 2 and 2 * sum(it.works == 1 for it in found.items) > len(found.items):
        note("Most of these stand in one work only. For what the works have in common, raise --min-works.")


def _size(works: "WorkSet") -> str:
    return f"{works.works:,} work{'s' * (works.works != 1)} with {works.tokens:,} tokens"


def _print(found: "Distinctive") -> None:
    shared: dict[str, Any] = {"shared": lambda it: f"{it.shared_count:,}"} if found.shared_with else {}
    emit_table(
        found.items,
        Format.TEXT,
        {
            "keyness": lambda it: f"{it.keyness:,.1f}",
            "count": lambda it: f"{it.count:,}",
            "works": lambda it: f"{it.works:,}",
            **shared,
            "against": lambda it: f"{it.against_count:,}",
            "first at": lambda it: it.first.ref,
            "wording": lambda it: it.text,
        },
    )
