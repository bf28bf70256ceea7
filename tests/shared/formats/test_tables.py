import csv
import io

import openpyxl
import pytest

from tendrel.formats import tables
from tendrel.options import TableFormat
from tendrel.records import Excerpt

TEXTS = ["=1+1", "+佛", "-1", "@A1", " =佛", '𠮟,"ཆོས"\n法', "007", "https://example.org"]


def written(texts, form):
    records = (Excerpt(start=place, end=place + 1, text=text) for place, text in enumerate(texts))
    return b"".join(tables.table(records, ["start", "text"], form))


def sheets(texts):
    return openpyxl.load_workbook(io.BytesIO(written(texts, TableFormat.XLSX))).worksheets


def test_csv_has_a_byte_order_mark_and_no_formula():
    content = written(TEXTS, TableFormat.CSV).decode()
    assert content.startswith("\ufeffstart,text\r\n")
    cells = [text for _, text in csv.reader(io.StringIO(content, newline=""))][1:]
    assert cells == [f"'{text}" for text in TEXTS[:5]] + TEXTS[5:]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers():
    [sheet] = sheets(TEXTS)
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(text, "s") for text in TEXTS]
    assert [cell.value for cell in sheet["A"][1:]] == list(range(len(TEXTS)))


def test_what_a_cell_or_a_sheet_cannot_hold_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(tables, "SHEET_ROWS", 2)
    first, second = sheets(["佛", "法", long := "𠮟=" * 20_000])
    assert list(first.values) == [("start", "text"), (0, "佛"), (1, "法")]
    _, start, label, *rest = list(second.values)[1]
    assert ("".join([start, *rest]), label) == (long, "text, continued:")


@pytest.mark.parametrize("form", [TableFormat.JSONL, TableFormat.CSV])
def test_rows_are_sent_before_the_last_is_made(form):
    records = iter([Excerpt(start=0, end=1, text="佛")] * 3 * tables.ROWS_AT_ONCE)
    assert "佛".encode() in next(tables.table(records, ["text"], form))
    assert len(list(records)) >= 2 * tables.ROWS_AT_ONCE
