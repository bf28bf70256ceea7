"""Records as JSON Lines, CSV or XLSX, made as they are read. In a spreadsheet, text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from tempfile import TemporaryDirectory, TemporaryFile

from pydantic import BaseModel

from tendrel.options import CountBy, TableFormat

MEDIA_TYPES = {
    TableFormat.JSONL: "application/x-ndjson",
    TableFormat.CSV: "text/csv",
    TableFormat.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
SHEET_ROWS = 1_048_575
CELL_LENGTH = 16_000
"""Excel holds 32,767 UTF-16 units. The rest of a longer text goes into cells at the end of its row."""
ROWS_AT_ONCE = 500


def span_columns(name: str) -> list[str]:
    return [f"{name}.{field}" for field in ("work", "revision", "ref", "start", "end", "text")]


PARALLELS = [
    *span_columns("source"),
    *span_columns("target"),
    "similarity",
    "length",
    "cooccurrences",
    "kind",
    "model",
]
PARALLELS += ["source.citation", "target.citation", "stock", "direction", "direction_reason"]
HITS = [
    "query",
    "rank",
    "score",
    "kind",
    *span_columns("source")[3:],
    *span_columns("target"),
    "before",
    "after",
    "equivalent",
    "model",
    "title",
    "date",
    "target.citation",
]
DISTINCTIVE = [
    *("text", "length", "keyness", "count", "works", "rate"),
    *("shared_count", "shared_works", "against_count", "against_rate"),
    *span_columns("first"),
]


def sentence_columns(first: str, second: str) -> list[str]:
    """For an alignment whose sides have these names."""
    spans = [*span_columns(first), *span_columns(second)]
    return [*spans, "score", "section", f"{first}.citation", f"{second}.citation", "fix"]


SENTENCES = sentence_columns("chinese", "tibetan")


def count_columns(by: CountBy) -> list[str]:
    figures = ["count", "exact", "near", "tokens", "rate"]
    if by is CountBy.WORK:
        return ["query", "work", *figures, "title", "category", "author", "date", "century"]
    return ["query", "name", *figures, "works", "works_with_hits"]


def table(records: Iterable[BaseModel], columns: Sequence[str], form: TableFormat) -> Iterator[bytes]:
    if form is TableFormat.JSONL:
        return joined(record.model_dump_json() + "\n" for record in records)
    rows = ([_cell(record, column) for column in columns] for record in records)
    header = [column.replace(".", "_") for column in columns]
    return spreadsheet(header, rows, form)


def spreadsheet(header: list[str], rows: Iterable[list[object]], form: TableFormat) -> Iterator[bytes]:
    """Rows of cells as CSV or XLSX."""
    return joined(_csv(header, rows)) if form is TableFormat.CSV else _xlsx(header, rows)


def as_text(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return "'" * (cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))) + cell


def _cell(value: object, column: str) -> object:
    for name in column.split("."):
        value = getattr(value, name, None)
    return value


def joined(lines: Iterator[str]) -> Iterator[bytes]:
    return iter(lambda: "".join(islice(lines, ROWS_AT_ONCE)).encode(), b"")


def _csv(header: list[str], rows: Iterable[list[object]]) -> Iterator[str]:
    """Without the byte-order mark, Excel would read it in the system's own encoding."""
    yield "\ufeff"
    for row in chain([list[object](header)], rows):
        csv.writer(line := io.StringIO()).writerow(as_text(it) if isinstance(it, str) else it for it in row)
        yield line.getvalue()


def _xlsx(header: list[str], rows: Iterable[list[object]]) -> Iterator[bytes]:
    """A zip file cannot be sent before it is whole, so it is built on disk."""
    from xlsxwriter import Workbook

    with TemporaryDirectory(prefix="tendrel-") as folder, TemporaryFile() as file:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with Workbook(file, options | {"strings_to_formulas": False, "strings_to_urls": False}) as book:

            def new_sheet() -> None:
                (sheet := book.add_worksheet()).write_row(0, 0, header, book.add_format({"bold": True}))
                sheet.freeze_panes(1, 0)

            new_sheet()
            for number, row in enumerate(rows):
                if number and not number % SHEET_ROWS:
                    new_sheet()
                sheet = book.worksheets()[-1]
                for column, cell in enumerate(_fitted(header, row)):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(number % SHEET_ROWS + 1, column, cell)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _fitted(header: list[str], row: list[object]) -> Iterator[object]:
    yield from (str(cell[:CELL_LENGTH]) if isinstance(cell, str) else cell for cell in row)
    for name, cell in zip(header, row, strict=True):
        if isinstance(cell, str) and len(cell) > CELL_LENGTH:
            yield f"{name}, continued:"
            yield from (cell[at : at + CELL_LENGTH] for at in range(CELL_LENGTH, len(cell), CELL_LENGTH))
