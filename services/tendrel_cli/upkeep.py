"""The commands that check, back up and rebuild a library. Only `verify` takes --url."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel_cli.common import Data, Form, Url, library, own_library
from tendrel_cli.output import Format, emit, note, plain
from tendrel_cli.progress import progress

if TYPE_CHECKING:
    from tendrel.records import Fault

app = typer.Typer()


@app.command()
def verify(
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild whatever can be rebuilt.")] = False,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Check every stored file and both indexes. The exit status is 1 while any fault is left."""
    with library(data, url) as books, progress() as show:
        faults = books.verify(show, repair=repair)
    emit(faults, form, _fault_as_text)
    if left := sum(not fault.repaired for fault in faults):
        advice = "" if repair else " `tendrel verify --repair` rebuilds what can be rebuilt."
        note(f"Faults left: {left:,} of {len(faults):,}.{advice}")
        raise typer.Exit(1)
    note(f"Faults repaired: {len(faults):,}. The library is whole." if faults else "The library is whole.")


def _fault_as_text(fault: "Fault") -> str:
    work = f"{fault.work}: " if fault.work else ""
    return plain(f"{work}{fault.file} {fault.problem}. {fault.remedy or 'Repaired.'}")


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")], data: Data = None) -> None:
    """Copy the library, without its indexes, while it is in use."""
    with own_library(data) as books, progress() as show:
        books.back_up(folder, show)
    note(f"The backup is in {folder}.")


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `tendrel backup` wrote.")],
    partly: Annotated[
        bool, typer.Option("--partly", help="Restore the rest if some files are damaged.")
    ] = False,
    data: Data = None,
) -> None:
    """Fill a new library from a backup, and rebuild its indexes."""
    with own_library(data, create=True) as books, progress() as show:
        books.restore(folder, show, partly=partly)
        note(f"Works restored: {len(books.works()):,}.")


@app.command()
def reindex(
    fresh: Annotated[bool, typer.Option("--fresh", help="Delete the indexes first.")] = False,
    data: Data = None,
) -> None:
    """Rebuild from the store whatever the indexes lack."""
    with own_library(data) as books, progress() as show:
        count = books.reindex(show, fresh=fresh)
    note(f"Texts in the indexes: {count:,}.")


@app.command()
def migrate(data: Data = None) -> None:
    """Bring the library up to this version's format now, and not when it is next opened."""
    from tendrel.store.schema import HEAD

    with own_library(data, create=True) as books, progress() as show:
        is_rebuilt = books.migrate(show)
    note(f"The library has format {HEAD}.")
    if not is_rebuilt:
        note("Its tokens and indexes are not rebuilt yet. Workers do that, unless it is read-only.")
