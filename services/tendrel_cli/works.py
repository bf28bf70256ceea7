"""The commands that change a library, and the list of its works."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel.errors import BadInputError, ForbiddenError, TendrelError
from tendrel.formats.plain import find_books, read_book, read_terms
from tendrel.options import JobState, Pass, Profile
from tendrel_cli.common import Data, Form, Paths, Url, Wait, WorkName, given, library
from tendrel_cli.jobs import print_jobs, report_failures
from tendrel_cli.output import Format, complain, emit_table, explain, note, progress

if TYPE_CHECKING:
    from tendrel.records import Job, Work
    from tendrel.requests import Book

app = typer.Typer()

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
    passes: Annotated[str, typer.Option(metavar="LIST", help="Any can be added later.")] = ",".join(Pass),
    profile: Annotated[Profile | None, typer.Option(help="`paper` runs Nehrdich 2020 as published.")] = None,
    terms: Annotated[Path | None, typer.Option(help="Compounds, one a line, that count as one word.")] = None,
    work: Annotated[
        str | None, typer.Option("--id", help="The id of a single book.", show_default="its file's stem")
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
    fields = (
        _details(meta, title=title, category=category, author=author, date=date, access=access)
        | given(id=work)
        | {"passes": _passes(passes)}
    )
    term_list = read_terms(terms) if terms else None
    refused: list[Path] = []
    files = _files(paths, refused)
    if work is not None and len(files) > 1:
        raise BadInputError(
            f"--id names one book, and there are {len(files)} files. Ingest them one at a time."
        )

    with library(data, url, create=True) as books, progress() as show:
        books.choose_method(profile=profile, terms=term_list)
        queued: list[Job] = []
        for book in _books(files, fields, refused):
            show("reading", len(queued) + 1, len(files))
            try:
                queued.append(books.submit(book))
            except (BadInputError, ForbiddenError) as error:  # by a gateway's limits or labels
                complain(f"{book.id}: {error}")
                refused.append(Path(book.id))
        ended = books.finish(queued, show) if wait else []
        works = {work.id: work for work in books.works()}

    failed = report_failures(ended)
    if wait:
        _print_works([works[job.work] for job in ended if job not in failed and job.work in works], form)
    else:
        print_jobs(queued, form)
    if unchanged := sum(job.state is JobState.DONE for job in queued):
        note(f"Already in the library as they are: {unchanged} of {len(queued)}.")
    if refused or failed:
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

    with library(data, url) as books:
        _print_works(
            [
                books.describe(
                    work,
                    Details(
                        **_details(
                            meta, title=title, category=category, author=author, date=date, access=access
                        )
                    ),
                )
            ],
            form,
        )


@app.command()
def remove(work: WorkName, data: Data = None, url: Url = None) -> None:
    """Remove a work, with its parallels and its index entries."""
    with library(data, url) as books:
        books.remove(work)
    note(f"Removed {work}.")


def _passes(listed: str) -> list[Pass]:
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


def _files(paths: list[Path], refused: list[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        try:
            files |= {file.absolute(): file for file in find_books(path)}
        except TendrelError as error:
            complain(error)
            refused.append(path)
    return list(files.values())


def _books(files: list[Path], fields: dict[str, Any], refused: list[Path]) -> Iterator["Book"]:
    """The books that can be read. The rest are reported, and added to `refused`."""
    from pydantic import ValidationError

    from tendrel.requests import Book

    claimed: dict[str, Path] = {}
    for file in files:
        try:
            book = Book(**{"id": file.stem.strip(), "text": read_book(file), **fields})
            if (first := claimed.setdefault(book.id, file)) != file:
                raise BadInputError(
                    f"{file} and {first} would both be {book.id}. Rename one, or give it an --id."
                )
        except (TendrelError, ValidationError) as error:
            complain(error if isinstance(error, TendrelError) else f"{file}: {explain(error)}")
            refused.append(file)
        else:
            yield book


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
