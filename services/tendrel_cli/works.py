"""The commands that add, list, describe, revert and remove works."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel.errors import BadInputError
from tendrel.formats.plain import read_terms
from tendrel.language import Language
from tendrel.options import BookFormat, Pass, Profile
from tendrel_cli.common import Category, Data, Encoding, Form, Paths, Url, Wait, WorkName, given, library
from tendrel_cli.intake import DryRun, Intake, Replace, work_cells
from tendrel_cli.jobs import print_jobs, report_failures
from tendrel_cli.output import Format, emit, emit_rows, note
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import Work

app = typer.Typer()

Passes = Annotated[
    str | None,
    typer.Option(
        metavar="LIST",
        help="The passes to run, between commas. A pass can also be added later.",
        show_default=",".join(Pass),
    ),
]
_DETAILS = "Details (an empty value clears a detail)"
Title = Annotated[str | None, typer.Option(help="The work's title.", rich_help_panel=_DETAILS)]
CategoryName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The work's category.", rich_help_panel=_DETAILS)
]
Author = Annotated[
    str | None, typer.Option(metavar="NAME", help="The author or translator.", rich_help_panel=_DETAILS)
]
Date = Annotated[
    str | None, typer.Option(help="When the work was written or translated.", rich_help_panel=_DETAILS)
]
Access = Annotated[
    str | None,
    typer.Option(
        metavar="LABEL", help="The access label that a key needs to see the work.", show_default="public"
    ),
]
Meta = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="Any other metadata.", rich_help_panel=_DETAILS),
]


@app.command()
def ingest(
    paths: Paths,
    passes: Passes = None,
    encoding: Encoding = None,
    read_as: Annotated[
        BookFormat | None,
        typer.Option("--as", help="The files' format.", show_default="detected for each file"),
    ] = None,
    language: Annotated[
        Language | None,
        typer.Option(
            help="The language of Latin letters: sa, pi, or bo for Wylie.",
            show_default="from a catalogue or the format",
        ),
    ] = None,
    catalogue: Annotated[
        list[Path] | None, typer.Option(help="A table of ids and details: CSV, tab-separated text or .xlsx.")
    ] = None,
    profile: Annotated[
        Profile | None, typer.Option(help="The method. `paper` runs Nehrdich 2020 as published.")
    ] = None,
    terms: Annotated[
        Path | None, typer.Option(help="A file with one compound a line. Each counts as one word.")
    ] = None,
    aliases: Annotated[
        bool | None,
        typer.Option(
            "--aliases/--no-aliases",
            help="Whether T8 and T0008 are one work. The library keeps the choice.",
            show_default="the library's, or on",
        ),
    ] = None,
    work: Annotated[
        str | None,
        typer.Option(
            "--id",
            metavar="WORK",
            help="The id of a single book.",
            show_default="from its content or file name",
        ),
    ] = None,
    title: Title = None,
    category: CategoryName = None,
    author: Author = None,
    date: Date = None,
    meta: Meta = None,
    access: Access = None,
    dry_run: DryRun = False,
    replace: Replace = True,
    list_all: Annotated[
        bool, typer.Option("--list-all", help="Name every unused file and catalogue row, however many.")
    ] = False,
    wait: Wait = True,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Add or replace books, and find their parallels. Run it again to resume after an interruption."""
    from tendrel.formats.books import Delivery

    fields = _details(meta, title=title, category=category, author=author, date=date, access=access)
    fields |= given(id=work, passes=None if passes is None else read_passes(passes))
    term_list = read_terms(terms, encoding) if terms else None
    intake = Intake(data, url, form, wait, dry_run, replace, list_all)
    with Delivery(
        encoding, read_as, language=language, aliases=intake.has_aliases() if aliases is None else aliases
    ) as delivery:
        with progress() as show:
            delivery.read(paths, show, catalogues=catalogue or ())
        if work is not None:
            delivery.require_single_book(work)
        intake.run(delivery, fields, profile=profile, terms=term_list, aliases=aliases)


@app.command()
def works(
    language: Annotated[list[Language] | None, typer.Option(help="Only works in this language.")] = None,
    category: Category = None,
    access: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Only works with this label.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Only titles that contain this.")] = None,
    author: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only authors that contain this.")
    ] = None,
    external_id: Annotated[
        list[str] | None, typer.Option(metavar="IRI", help="Only the work with this IRI.")
    ] = None,
    lacks_pass: Annotated[Pass | None, typer.Option(help="Only works that have not had this pass.")] = None,
    find: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Only works with these words in their id or details.")
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """List the library's works."""
    from tendrel.requests import WorkFilter

    chosen = given(language=language, category=category, access=access, title=title, author=author)
    chosen |= given(external_id=external_id, lacks_pass=lacks_pass, find=find)
    with library(data, url) as books:
        listed = books.works(WorkFilter(**chosen))
    _print_works(listed, form)
    if not listed:
        note(
            "No work passes these filters."
            if chosen
            else "The library is empty. Add books with `tendrel ingest`."
        )


@app.command()
def describe(
    work: WorkName,
    title: Title = None,
    category: CategoryName = None,
    author: Author = None,
    date: Date = None,
    meta: Meta = None,
    access: Access = None,
    external_id: Annotated[
        str | None, typer.Option(metavar="IRI", help="The IRI by which another system knows it.")
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Change a work's title, category, author, date, metadata or access label."""
    from tendrel.requests import Details

    fields = _details(
        meta, title=title, category=category, author=author, date=date, access=access, external_id=external_id
    )
    with library(data, url) as books:
        _print_works([books.describe(work, Details(**fields))], form)


@app.command()
def revert(
    work: WorkName, wait: Wait = True, data: Data = None, url: Url = None, form: Form = Format.TEXT
) -> None:
    """Bring back the text that a work had before it was last replaced."""
    with library(data, url) as books, progress() as show:
        job = books.revert(work)
        ended = books.finish([job], show) if wait else []
        if report_failures(ended):
            raise typer.Exit(1)
        if wait:
            _print_works([books.work(job.work)], form)
        else:
            print_jobs([job], form)
    if (effect := job.effect) and effect.previous_characters is not None:
        note(f"{job.work} goes from {effect.previous_characters:,} to {effect.characters:,} characters.")


@app.command()
def remove(
    work: WorkName,
    purge: Annotated[
        bool, typer.Option("--purge", help="Destroy its corrections too, even after an earlier removal.")
    ] = False,
    data: Data = None,
    url: Url = None,
) -> None:
    """Remove a work with its parallels and layers. Its corrections are kept, in case it is added again."""
    with library(data, url) as books:
        books.remove(work, purge=purge)
    note(
        f"Removed {work}" + (", with its corrections." if purge else ". Its corrections stay until --purge.")
    )


def read_passes(listed: str) -> list[Pass]:
    try:
        return [Pass(name.strip().lower()) for name in listed.strip(", ").split(",")]
    except ValueError as error:
        raise BadInputError(
            f"--passes {listed!r} names an unknown pass. Choose from {', '.join(Pass)}."
        ) from error


def _details(meta: list[str] | None, **labels: str | None) -> dict[str, Any]:
    metadata = {}
    for entry in meta or ():
        key, equals, value = entry.partition("=")
        if not (key and equals):
            raise BadInputError(f"--meta {entry!r} is not of the form KEY=VALUE.")
        metadata[key] = value or None
    return {name: value or None for name, value in given(**labels).items()} | {"metadata": metadata}


def _print_works(listed: list["Work"], form: Format) -> None:
    if form is Format.JSONL:
        emit(listed, form, str)
    elif listed:
        emit_rows([{"work": work.id} | work_cells(work) for work in listed], form)
