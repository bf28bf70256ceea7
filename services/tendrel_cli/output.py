"""Data goes to standard output, and progress and errors to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

T = TypeVar("T")
R = TypeVar("R", bound="BaseModel")

SHOWN = 240
"""Code points of a span in the text format. JSON Lines has all of it."""
# A text's line breaks are the page's, and its control codes must not reach the terminal.
_ONE_LINE = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "\ufffd") | {0x0A: "", 0x0D: "", 0x09: " "}


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def plain(text: object) -> str:
    return str(text).translate(_ONE_LINE)


def shortened(text: str) -> str:
    return plain(text if len(text) <= SHOWN else f"{text[: SHOWN // 2]} … {text[-SHOWN // 2 :]}")


def note(message: str) -> None:
    typer.echo(plain(message), err=True)


def complain(message: object) -> None:
    typer.echo(f"{typer.style('Error:', fg='red', bold=True)} {plain(message)}", err=True)


def explain(error: Exception) -> str:
    """An error's message, with the faults of a failed validation on one line."""
    from pydantic import ValidationError

    if not isinstance(error, ValidationError):
        return str(error)
    faults = ((".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors())
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults).replace(
        "Value error, ", ""
    )


def emit(records: Iterable[R], form: Format, as_text: Callable[[R], str]) -> None:
    """Print each record as it comes."""
    for record in records:
        if form is Format.JSONL:
            sys.stdout.buffer.write(record.model_dump_json().encode() + b"\n")
        else:
            typer.echo(as_text(record))
    sys.stdout.flush()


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


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage on a terminal, and elsewhere a line as each begins."""
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        SpinnerColumn,
        TaskID,
        TimeElapsedColumn,
    )

    console = Console(stderr=True)
    columns = SpinnerColumn(), "{task.description:<9}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    tasks: dict[str, TaskID] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
            if not console.is_terminal:
                note(f"{stage}...")
        elif not done and bars.tasks[tasks[stage]].finished:
            bars.reset(tasks[stage])
        bars.update(tasks[stage], completed=done, total=total)

    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bars:
        yield show


def tracked(items: Sequence[T], stage: str) -> Iterator[T]:
    with progress() as show:
        for done, item in enumerate(items):
            show(stage, done, len(items))
            yield item
