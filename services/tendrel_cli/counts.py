"""What `tendrel search --count` prints."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tendrel.options import CountBy
from tendrel_cli.output import Format, RowFormat, emit_records, emit_table

if TYPE_CHECKING:
    from tendrel.records import Count, Counts


def emit_counts(
    counts: Iterable["Counts"], by: CountBy, top: int | None, form: RowFormat, output: Path | None
) -> None:
    """As text, each query has a table of its own."""
    from tendrel.formats.tables import count_columns

    if form is not RowFormat.TEXT:
        return emit_records(
            (row for it in counts for row in it.by(by)[:top]), form, output, count_columns(by), str
        )
    figures: dict[str, Any] = {
        "exact": lambda row: f"{row.exact:,}",
        "near": lambda row: f"{row.near:,}",
        "in 10,000": lambda row: _rate(row.rate),
        "tokens": lambda row: f"{row.tokens:,}",
    }
    if by is CountBy.WORK:
        columns = {
            "work": lambda row: row.work,
            **figures,
            "date": lambda row: row.date,
            "title": lambda row: row.title,
        }
    else:
        name = _century if by is CountBy.CENTURY else lambda name: name or "(none)"
        works = {"works": lambda row: f"{row.works_with_hits:,} of {row.works:,}"}
        columns = {by.value: lambda row: name(row.name), **figures, **works}
    for it in counts:
        emit_table(
            it.by(by)[:top],
            Format.TEXT,
            {name: cell for name, cell in columns.items() if name != "near" or it.total.near},
        )
    return None


def hits_in_all(count: int, exact: int) -> str:
    return f"Hits in all: {count:,}." + f" Exact: {exact:,}. Near: {count - exact:,}." * (exact < count)


def summary(total: "Count") -> str:
    works = f"Works with a hit: {total.works_with_hits:,} of {total.works:,}."
    return f"{hits_in_all(total.count, total.exact)} {works} Rate: {_rate(total.rate)} in 10,000 tokens."


def _rate(rate: float) -> str:
    return f"{rate:,.2f}" if rate >= 0.1 or not rate else f"{rate:.4f}"


def _century(number: int | None) -> str:
    if number is None:
        return "(undated)"
    return (
        f"{100 * number - 99}-{100 * number}" if number > 0 else f"{-100 * number}-{-100 * number - 99} BCE"
    )
