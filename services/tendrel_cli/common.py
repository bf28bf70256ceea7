"""Options that several commands take, and the library that they open."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tendrel_cli.output import Format

if TYPE_CHECKING:
    from tendrel.library import Library

Data = Annotated[
    Path | None,
    typer.Option("--data", help="The library's folder.", show_default="TENDREL_DATA, or ./tendrel-data"),
]
Form = Annotated[Format, typer.Option("--format", help="Text to read, or one JSON object a line.")]
Paths = Annotated[
    list[Path], typer.Argument(help="UTF-8 text files, or folders of .txt files.", readable=False)
]
WorkName = Annotated[str, typer.Argument(metavar="WORK", help="A work's id.")]

Without = Annotated[list[str] | None, typer.Option("--without", metavar="WORK", help="Leave this work out.")]
Category = Annotated[list[str] | None, typer.Option("--category", help="Only works of this category.")]
WithoutCategory = Annotated[
    list[str] | None, typer.Option("--without-category", help="Leave this category out.")
]


def library(data: Path | None, *, create: bool = False) -> "Library":
    from tendrel_cli.embedded import open_library

    return open_library(data, create=create)


def given(**options: object) -> dict[str, Any]:
    """The options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}
