"""Data goes to standard output, and progress and errors to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from string import digits, punctuation
from typing import TYPE_CHECKING, TypeVar
from unicodedata import category, east_asian_width

import typer

from tendrel.errors import BadInputError
from tendrel.options import TableFormat

if TYPE_CHECKING:
    from pydantic import BaseModel

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)
R = TypeVar("R", bound="BaseModel")

SHOWN = 240
"""Code points of a span in the text format. JSON Lines has all of it."""
_SPACED_SIGNS = punctuation + digits + "।॥‘’“”—…"
# A text's line breaks are the page's, and its control codes must not reach the terminal.
_ONE_LINE = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "\ufffd") | {0x0A: "", 0x0D: "", 0x09: " "}


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


class RowFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


def plain(text: object) -> str:
    return re.sub(r"(?<=(.))\r?\n(?=(.))", _line_break, str(text)).translate(_ONE_LINE)


def _line_break(found: re.Match[str]) -> str:
    """Between two narrow letters, or beside Western punctuation or a daṇḍa, it shows as a space."""
    is_narrow_letter = (
        it in _SPACED_SIGNS or (category(it)[0] in "LM" and east_asian_width(it) != "W")
        for it in found.groups()
    )
    return " " if all(is_narrow_letter) else ""


def shortened(text: str) -> str:
    return plain(text if len(text) <= SHOWN else f"{text[: SHOWN // 2]} … {text[-SHOWN // 2 :]}")


def note(message: str) -> None:
    typer.echo(plain(message), err=True)


def complain(message: object) -> None:
    typer.echo(f"{typer.style('Error:', fg='red', bold=True)} {plain(message)}", err=True)


def emit(records: Iterable[R], form: Format, as_text: Callable[[R], str]) -> None:
    """Print each record as it comes."""
    for record in records:
        if form is Format.JSONL:
            sys.stdout.buffer.write(record.model_dump_json().encode() + b"\n")
        else:
            typer.echo(as_text(record))
    sys.stdout.flush()


def check_output(output: Path, *others: Path) -> None:
    if not output.parent.is_dir():
        raise BadInputError(f"The folder {output.parent} does not exist. Make it, or write elsewhere.")
    if output.resolve() in {path.resolve() for path in others}:
        raise BadInputError(f"{output} is named twice, and would be overwritten. Write elsewhere.")


def deliver(content: Iterable[bytes], output: Path | None, *, is_binary: bool = False) -> None:
    """Write to standard output, or to a file that appears only when it is whole."""
    if output:
        from tendrel.runtime.checksums import replacing

        check_output(output)
        with replacing(output) as scratch, scratch.open("wb") as file:
            file.writelines(content)
    elif is_binary and sys.stdout.isatty():
        raise BadInputError("This format is not for a terminal. Name a file with --output.")
    else:
        sys.stdout.buffer.writelines(content)
        sys.stdout.flush()


def chosen_format(form: E, output: Path | None) -> E:
    """Without --format, the output file's suffix gives the format."""
    if not output or form != "text":
        return form
    if (suffix := output.suffix[1:].lower()) not in (others := [it for it in type(form) if it != "text"]):
        raise BadInputError(
            f"{output} does not tell its format. Add --format, with one of {', '.join(others)}."
        )
    return type(form)(suffix)


def emit_records(
    records: Iterable[R],
    form: RowFormat,
    output: Path | None,
    columns: Sequence[str],
    as_text: Callable[[R], str],
) -> None:
    from tendrel.formats.tables import table

    if form is RowFormat.TEXT or (form is RowFormat.JSONL and not output):
        emit(records, Format(form), as_text)
    else:
        deliver(table(records, columns, TableFormat(form)), output, is_binary=form is RowFormat.XLSX)


def emit_table(records: Sequence[R], form: Format, columns: dict[str, Callable[[R], object]]) -> None:
    if form is Format.JSONL:
        emit(records, form, str)
    elif records:
        _print_table(list(columns), [[cell(record) for cell in columns.values()] for record in records])


def emit_rows(rows: Sequence[dict[str, object]], form: Format, *, shares: bool = True) -> None:
    """Rows of figures, in which floats may be `shares`."""
    if form is Format.JSONL:
        for row in rows:
            typer.echo(json.dumps(row, ensure_ascii=False))
    else:
        cells = (
            [f"{cell:.1%}" if shares and isinstance(cell, float) else cell for cell in row.values()]
            for row in rows
        )
        _print_table([name.replace("_", " ") for name in rows[0]], cells)


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    lines = [list(header), *([plain("" if cell is None else cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        typer.secho("  ".join(cells).rstrip(), bold=line is lines[0])
