"""The rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from tendrel.errors import BadInputError

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


def read_rows(path: Path, text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    """Quotes count in a TSV file only where they enclose a whole cell."""
    quote, line = None if delimiter == "\t" else '"', 1
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict
    )
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, [tidied(cell if quote else _unquoted(cell)) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInputError(f"{path}, line {line}: {error}. Is a quote left open?") from error


def tidied(cell: str) -> str:
    return " ".join(cell.split())


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
