"""The commands that need the store and the folder themselves, and so take no --url."""

from pathlib import Path
from typing import Annotated

import typer

from tendrel_cli.common import Data, own_library
from tendrel_cli.output import note
from tendrel_cli.progress import progress

app = typer.Typer()


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")], data: Data = None) -> None:
    """Copy the library, without its indexes, while it is in use."""
    with own_library(data) as books, progress() as show:
        books.back_up(folder, show)
    note(f"The backup is in {folder}.")


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="From `tendrel backup`.")], data: Data = None
) -> None:
    """Fill a new library, embedded or a suite's, from a backup, and rebuild its indexes."""
    with own_library(data, create=True) as books, progress() as show:
        books.restore(folder, show)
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
