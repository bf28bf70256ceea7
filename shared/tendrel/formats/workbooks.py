"""The rows of an Excel workbook, as text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tendrel.errors import BadInputError, TendrelError
from tendrel.formats import archives
from tendrel.formats.budget import Budget
from tendrel.formats.cells import Row, tidied

ROW_BYTES = 16
"""What even an empty row costs of the budget, so that a row numbered a billion ends the reading soon."""
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def is_workbook(path: Path) -> bool:
    return any(member.filename == "xl/workbook.xml" for member in archives.zip_members(path))


def read_sheets(path: Path, budget: Budget) -> dict[str, list[Row]]:
    """Each sheet's rows that are not empty, by the sheet's name. Hidden sheets and rows are read too."""
    from openpyxl import load_workbook

    with TemporaryDirectory(prefix="tendrel-") as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        # openpyxl inflates whole parts, whatever size they declare. So it gets a copy of what was measured.
        archives.unpack(path, folder := Path(scratch, "parts"), budget)
        with zipfile.ZipFile(copy := Path(scratch, "copy.xlsx"), "w") as stored:
            for part in folder.rglob("*"):
                stored.write(part, part.relative_to(folder))
        try:
            with (
                closing(load_workbook(copy, read_only=True, data_only=True, keep_links=False)) as values,
                closing(load_workbook(copy, read_only=True, keep_links=False)) as formulas,
            ):
                sheets = {}
                for sheet, written in zip(values.worksheets, formulas.worksheets, strict=True):
                    rows = dict(_rows(f"{path}, sheet {sheet.title}", sheet, written, budget))
                    _fill_merged(rows, (folder / vars(sheet)["_worksheet_path"]).read_bytes(), budget)
                    sheets[sheet.title] = list(rows.items())
                return sheets
        except TendrelError:
            raise
        except Exception as error:  # openpyxl has no error of its own for a broken file
            raise BadInputError(
                f"{path} is a broken workbook ({error}). Save it again as .xlsx or as CSV in UTF-8."
            ) from error


def _rows(name: str, sheet: Any, written: Any, budget: Budget) -> Iterator[Row]:
    """`written` is the same sheet with its formulas in place of their results."""
    for it in (sheet, written):
        it.reset_dimensions()  # which some programs get wrong, so that rows would be left out
    for line, (cells, sources) in enumerate(zip(sheet.rows, written.rows, strict=True), 1):
        budget.spend(ROW_BYTES + len(cells) + sum(len(it.value) for it in cells if isinstance(it.value, str)))
        for cell, source in zip(cells, sources, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                raise BadInputError(
                    f"{name}, cell {source.coordinate} has a formula without its result. Open the workbook "
                    "in a spreadsheet program, and save it again."
                )
        if any(row := [_shown(cell) for cell in cells]):
            yield line, row


def _shown(cell: Any) -> str:
    """A number as it was typed, with the leading zeros of its format, and a date as ISO 8601."""
    if (value := cell.value) is None:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if type(value) in (int, float) and value % 1 == 0:
        return str(int(value)).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    return tidied(str(value))


def _fill_merged(rows: dict[int, list[str]], sheet: bytes, budget: Budget) -> None:
    """A cell that is merged down a column holds for each of its rows. A streamed sheet does not say so."""
    from openpyxl.utils import range_boundaries

    for merged in _MERGED.finditer(sheet):
        column, top, _, bottom = (it or 0 for it in range_boundaries(merged[1].decode()))
        if value := "".join(rows.get(top, [])[column - 1 : column]):
            budget.spend(max(bottom - top, 0) * (column + len(value)))
            for row in filter(None, map(rows.get, range(top + 1, bottom + 1))):
                row += [""] * (column - len(row))
                row[column - 1] = value
