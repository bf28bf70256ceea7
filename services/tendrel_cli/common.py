"""Options that several commands take, and the library that they open."""

import gc
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tendrel.errors import BadInputError
from tendrel.options import Kind, Layer, Origin
from tendrel_cli.output import Format, RowFormat

if TYPE_CHECKING:
    from tendrel.api.interface import BaseLibrary
    from tendrel.language import Language
    from tendrel.library import Library
    from tendrel.requests import Book
    from tendrel.settings import Settings
    from tendrel_tagger.service import TaggerService

Data = Annotated[
    Path | None,
    typer.Option("--data", help="The library's folder.", show_default="TENDREL_DATA, or ./tendrel-data"),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        help="A gateway to use instead of a folder. Its key is read from TENDREL_KEY.",
        show_default="TENDREL_URL",
    ),
]
Form = Annotated[Format, typer.Option("--format", help="Text to read, or one JSON object a line.")]
Paths = Annotated[
    list[Path],
    typer.Argument(help="Files, folders or archives, in any format of docs/formats.md.", readable=False),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The files' encoding, such as big5, gb18030 or utf-16.", show_default="utf-8"
    ),
]
Rows = Annotated[RowFormat, typer.Option("--format", help="Text to read, JSON Lines, or a spreadsheet.")]
Output = Annotated[
    Path | None, typer.Option(dir_okay=False, help="A file to write.", show_default="standard output")
]
Wait = Annotated[
    bool,
    typer.Option(help="Wait for the jobs to end, or leave them to a suite's workers or to `tendrel serve`."),
]
Top = Annotated[
    int | None,
    typer.Option("--top", min=1, max=2**31 - 1, help="Show only the first N.", show_default="all"),
]
WorkName = Annotated[str, typer.Argument(metavar="WORK", help="A work's id.")]

Without = Annotated[list[str] | None, typer.Option("--without", metavar="WORK", help="Leave this work out.")]
Category = Annotated[
    list[str] | None, typer.Option("--category", metavar="NAME", help="Only works of this category.")
]
WithoutCategory = Annotated[
    list[str] | None,
    typer.Option("--without-category", metavar="NAME", help="Leave the works of this category out."),
]
Author = Annotated[
    list[str] | None,
    typer.Option("--author", metavar="NAME", help="Only works whose author or translator contains this."),
]
WithoutAuthor = Annotated[
    list[str] | None,
    typer.Option("--without-author", metavar="NAME", help="Leave the works of this author out."),
]
MinYear = Annotated[
    int | None,
    typer.Option(metavar="YEAR", help="Only works of this year or later. A range counts as its middle."),
]
MaxYear = Annotated[int | None, typer.Option(metavar="YEAR", help="Only works of this year or earlier.")]

_BOUNDS = "Bounds (inclusive)"


def _bound(text: str, most: int | None = None) -> Any:
    return typer.Option(min=0, max=most, help=text, rich_help_panel=_BOUNDS)


PassKind = Annotated[Kind | None, typer.Option(help="Only the parallels that this pass found.")]
Stock = Annotated[
    bool | None,
    typer.Option(
        "--stock/--no-stock",
        help="Only stock wording, such as refrains, colophons and titles, or none of it.",
        show_default="both",
    ),
]
Direction = Annotated[
    Literal["from", "to", "unknown"] | None,
    typer.Option(help="Only what WORK has from other works, or what went from it to others."),
]
MinSimilarity = Annotated[float | None, _bound("The lowest similarity. 1 means the same wording.", 1)]
MaxSimilarity = Annotated[float | None, _bound("The highest similarity.", 1)]
MinLength = Annotated[int | None, _bound("The shortest length, in characters or syllables.")]
MaxLength = Annotated[int | None, _bound("The longest length.")]
MinCooccurrences = Annotated[int | None, _bound("The fewest co-occurrences: other parallels with the span.")]
MaxCooccurrences = Annotated[int | None, _bound("The most co-occurrences. A low number leaves formulas out.")]

Origins = Annotated[
    list[Origin] | None, typer.Option(help="Only the spans of this origin.", show_default="all but rejected")
]
Layers = Annotated[list[Layer] | None, typer.Option("--layer", help="Only this layer.", case_sensitive=False)]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="[LAYER=]MODEL",
        help="The model: compact, bdrc, llm, a compact model's file, or a Hugging Face name or folder.",
        show_default="TENDREL_TAGGER, or compact",
    ),
]
Device = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Where the model runs: auto, cpu, cuda or cuda:N.",
        show_default="TENDREL_DEVICE, or auto",
    ),
]


def library(data: Path | None, url: str | None, *, create: bool = False) -> "BaseLibrary":
    from tendrel.settings import Settings

    if data and url:
        raise BadInputError("--data and --url name two libraries. Give one.")
    settings = Settings.of(data)
    if url := url or (None if data else settings.url):
        from tendrel.client import RemoteLibrary

        return RemoteLibrary(url, settings.key.get_secret_value() if settings.key else None)
    return _open(settings, create)


def own_library(data: Path | None, *, create: bool = False) -> "Library":
    """Open the library for a command that needs its folder, and so cannot use a gateway."""
    from tendrel.settings import Settings

    settings = Settings.of(data)
    if settings.url and not (data or settings.database_url or os.environ.get("TENDREL_DATA")):
        raise BadInputError(
            f"This needs the library's own folder, and cannot go through {settings.url}. Give --data, or "
            "run it with the suite's settings."
        )
    return _open(settings, create)


def _open(settings: "Settings", create: bool) -> "Library":
    gc.disable()  # searching these imports for garbage would take a twentieth of a short command
    try:
        from tendrel.library import Library
        from tendrel_cli.wiring import open_context
    finally:
        gc.freeze()
        gc.enable()
    return Library(open_context(settings, create=create, bulk=True))


def read_book(file: Path, encoding: str | None, language: "Language | None" = None) -> "Book":
    """Read the only book in a file of any format."""
    from tendrel.formats.books import read_one

    return read_one(file, encoding, language)


def settings_with(models: list[str] | None, device: str | None) -> "Settings":
    from tendrel.settings import Settings

    return Settings(**given(tagger=models and ",".join(models), device=device))


def own_tagger(models: list[str] | None, device: str | None) -> "TaggerService":
    from tendrel_tagger.service import TaggerService

    return TaggerService(settings_with(models, device))


def published(*path: str) -> Path:
    """A file of the reference data."""
    from tendrel.settings import Settings

    if not (folder := Settings().reference_data):
        raise BadInputError(
            "Name a file of gold, or set TENDREL_REFERENCE_DATA to the published gold's folder."
        )
    return folder.joinpath(*path)


def stored_span(written: str, option: str = "--span") -> dict[str, object]:
    """The fields of a `StoredSpan`, from the value of an option."""
    if not (parts := re.fullmatch(r"(.+):(\d{1,10})[-–](\d{1,10})", written.strip())):
        raise BadInputError(f"{option} {written!r} is not of the form WORK:START-END, as in T0251:120-160.")
    return {"work": parts[1], "start": int(parts[2]), "end": int(parts[3])}


def scope_fields(*values: object) -> dict[str, Any]:
    """The fields of a `Scope`, from --without to --max-year in the order in which this file declares them."""
    names = (
        "exclude",
        "include_category",
        "exclude_category",
        "author",
        "exclude_author",
        "min_year",
        "max_year",
    )
    return given(**dict(zip(names, values, strict=True)))


def given(**options: object) -> dict[str, Any]:
    """The options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}
