"""The commands that change a library, and the list of its works."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel.errors import REFUSALS, BadInputError
from tendrel.formats.plain import read_terms
from tendrel.options import BookFormat, JobState, Pass, Profile
from tendrel_cli.common import Data, Encoding, Form, Paths, Url, Wait, WorkName, given, library
from tendrel_cli.jobs import print_jobs, report_failures
from tendrel_cli.output import Format, complain, emit_table, note
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.client import RemoteLibrary
    from tendrel.formats.books import Delivery
    from tendrel.library import Library
    from tendrel.records import Job, Work

app = typer.Typer()

Passes = Annotated[
    str | None, typer.Option(metavar="LIST", help="Any can be added later.", show_default=",".join(Pass))
]
Detail = Annotated[str | None, typer.Option(rich_help_panel="Details (an empty value clears one)")]
Access = Annotated[
    str | None,
    typer.Option(metavar="LABEL", help="What a key needs in order to see it.", show_default="public"),
]
Meta = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE", help="Free metadata.", rich_help_panel="Details (an empty value clears one)"
    ),
]


@app.command()
def ingest(
    paths: Paths,
    passes: Passes = None,
    encoding: Encoding = None,
    read_as: Annotated[
        BookFormat | None, typer.Option("--as", help="The files' format.", show_default="as each shows")
    ] = None,
    catalogue: Annotated[
        list[Path] | None, typer.Option(help="A CSV or TSV file of ids and details.")
    ] = None,
    profile: Annotated[Profile | None, typer.Option(help="`paper` runs Nehrdich 2020 as published.")] = None,
    terms: Annotated[Path | None, typer.Option(help="Compounds, one a line, that count as one word.")] = None,
    work: Annotated[
        str | None,
        typer.Option(
            "--id", help="The id of a single book.", show_default="its format's, or its file's stem"
        ),
    ] = None,
    title: Detail = None,
    category: Detail = None,
    author: Detail = None,
    date: Detail = None,
    meta: Meta = None,
    access: Access = None,
    wait: Wait = True,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Add or replace books, and find their parallels. Run it again to resume after an interruption."""
    from tendrel.formats.books import Delivery
    from tendrel.formats.finding import TABLES

    fields = _details(meta, title=title, category=category, author=author, date=date, access=access)
    fields |= given(id=work, passes=None if passes is None else read_passes(passes))
    for path in catalogue or ():
        if path.suffix.lower() not in TABLES:
            raise BadInputError(f"--catalogue takes a .csv or .tsv file, and {path} is neither.")
    term_list = read_terms(terms) if terms else None
    with Delivery(encoding, read_as) as delivery:
        with progress() as show:
            delivery.read([*paths, *(catalogue or [])], show)
        if work is not None:
            delivery.name_one(work)
        if delivery.refusals and not (len(delivery) or delivery.catalogue):
            _report(delivery)
            raise typer.Exit(1)
        with library(data, url, create=True) as books:
            books.choose_method(profile=profile, terms=term_list)
            take_in(books, delivery, fields, form, wait=wait)


def take_in(
    books: "Library | RemoteLibrary",
    delivery: "Delivery",
    fields: dict[str, Any],
    form: Format,
    *,
    wait: bool,
) -> None:
    from tendrel.formats.books import Refusal

    @contextmanager
    def refusable(work: str) -> Iterator[None]:
        try:
            yield
        except REFUSALS as error:
            delivery.refusals.append(Refusal(work, BadInputError(f"{work}: {error}")))

    queued: list[Job] = []
    described: list[Work] = []
    with progress() as show:
        for book in delivery.books(**fields):
            show("storing", len(queued) + 1, len(delivery))
            with refusable(book.id):
                queued.append(books.submit(book))
        for work, details in delivery.other_entries(books.works()):
            with refusable(work):
                described.append(books.describe(work, details))
        _report(delivery)
        try:
            ended = books.finish(queued, show) if wait else []
        except KeyboardInterrupt:
            note("Stopped. Nothing is lost: run the same command again to go on.")
            raise
        works = {work.id: work for work in books.works()}

    failed = report_failures(ended)
    if wait:
        _print_works(
            described + [works[job.work] for job in ended if job not in failed and job.work in works], form
        )
    else:
        print_jobs(queued, form)
    if unchanged := sum(job.state is JobState.DONE for job in queued):
        note(f"Already in the library as they are: {unchanged} of {len(queued)}.")
    if delivery.catalogue and not (described or queued):
        note(f"None of the catalogue's {len(delivery.catalogue):,} works is in the library.")
    if delivery.refusals or failed:
        raise typer.Exit(1)


@app.command()
def works(data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """List the library's works."""
    with library(data, url) as books:
        listed = books.works()
    _print_works(listed, form)
    if not listed:
        note("The library is empty. Add books with `tendrel ingest`.")


@app.command()
def describe(
    work: WorkName,
    title: Detail = None,
    category: Detail = None,
    author: Detail = None,
    date: Detail = None,
    meta: Meta = None,
    access: Access = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Change a work's title, category, author, date, metadata or access label."""
    from tendrel.requests import Details

    fields = _details(meta, title=title, category=category, author=author, date=date, access=access)
    with library(data, url) as books:
        _print_works([books.describe(work, Details(**fields))], form)


@app.command()
def remove(work: WorkName, data: Data = None, url: Url = None) -> None:
    """Remove a work, with its parallels, its layers and the corrections made to them."""
    with library(data, url) as books:
        books.remove(work)
    note(f"Removed {work}.")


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


def _report(delivery: "Delivery") -> None:
    for remark in delivery.notes:
        note(remark)
    for refusal in delivery.refusals:
        complain(refusal.error)


def _print_works(listed: list["Work"], form: Format) -> None:
    emit_table(
        listed,
        form,
        {
            "work": lambda work: work.id,
            "revision": lambda work: work.revision,
            "language": lambda work: work.language,
            "tokens": lambda work: f"{work.tokens:,}",
            "passes": lambda work: ",".join(work.passes),
            "access": lambda work: work.access,
            "category": lambda work: work.category,
            "author": lambda work: work.author,
            "date": lambda work: work.date,
            "title": lambda work: work.title,
        },
    )
