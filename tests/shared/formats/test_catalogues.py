import datetime
import unicodedata

import pytest

from tendrel.formats.books import Delivery
from tests.shared.formats import samples
from tests.shared.formats.samples import deliver, read, save, workbook, zipped

BOOK = {"in/secret.txt": "如是我聞"}
ROWS = [["ID", "Title", "Access "], ["secret", "密", "Restricted"]]
CSV, TSV = ("".join(delimiter.join(row) + "\r\n" for row in ROWS) for delimiter in ",\t")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("目錄.csv", CSV),
        ("deep/er/list.csv", "sep=;\n" + CSV.replace(",", ";")),
        ("catalog.txt", TSV),
        ("list", CSV),
        ("list.dat", CSV.replace(",", "|")),
        ("list.xls", TSV),
        ("wide.csv", "ＩＤ,title,\u200baccess\nsecret,密,RESTRICTED"),
        ("catalogue.xlsx", workbook(Notes=[["Made in 2020"]], Books=[["Our books"], [], *ROWS])),
        ("catalogue.bak", workbook(Books=ROWS)),
    ],
    ids=lambda it: str(it)[:16],
)
def test_a_catalogue_is_known_by_its_header_wherever_it_lies(tmp_path, name, content):
    files = BOOK | {f"in/{name}": content}
    books = read(tmp_path / "folder", files)
    assert [(it.id, it.title, it.access) for it in books.values()] == [("secret", "密", "restricted")]
    assert read(tmp_path / "zip", {"a.zip": zipped(files)}) == books
    with Delivery() as delivery:
        folder = tmp_path / "folder/in"
        assert list(delivery.read([folder / "secret.txt"], catalogues=[folder / name]).books()) == [
            books["secret"]
        ]


def test_a_catalogue_inside_a_pechas_folder_is_read(tmp_path):
    files = samples.opf() | {"P1/P1.opf/list.csv": "id,access\nP1,staff"}
    assert read(tmp_path, files)["P1"].access == "staff"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", TSV.encode("utf-16"), "UTF-16"),
        ("a.txt", "id\taccess\nsecret\trestricted".encode("utf-16-le"), "UTF-16"),
        ("a.txt", "編號\t權限\n上三\t限制".encode("utf-16"), "UTF-16"),
        ("a.dat", CSV.encode("big5"), "Big5"),
        ("a.csv", "id,access_label\nsecret,staff", "'access_label'"),
        ("a.csv", "id,Restricted?\nsecret,yes", "'restricted?'"),
        ("a.csv", "id,權限\nsecret,館內", "'權限'"),
        ("a.csv", "id,status\nsecret,Restricted", "under status"),
        ("a.csv", "id,title,\nsecret,密,restricted", "under no name"),
        ("a.csv", "id,access,status\nsecret,,restricted", "under status"),
        ("a.csv", "id,access\nsecret,限制", "'限制' is no label"),
        ("a.txt", "編號\t權限\nT1\t館內", "'權限'"),
        ("a.txt", "รหัส\tสิทธิ์\nsecret\tจำกัด", "lists secret"),
        ("a.csv", "T1,restricted", "'restricted'"),
        ("a.xlsx", workbook(A=ROWS, B=[["file", "who"], ["secret", "staff"]]), "sheet B lists secret"),
        ("a.xlsx", workbook(A=[ROWS[0], ["secret", "密", '="restricted"']]), "C2 has a formula"),
        ("a.xlsx", workbook(A=ROWS)[:-40], "cannot be unpacked"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "broken workbook"),
        ("a.csv", "", "is empty"),
        ("catalog.txt", "\n", "is empty"),
        ("closed.csv", "T1\nsecret\n", "lists secret"),
        ("catalog.csv", "name,size\nx,3", "no catalogue"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ],
    ids=lambda it: str(it)[:16],
)
def test_a_table_that_may_restrict_and_is_not_understood_holds_back_every_book(
    tmp_path, name, content, cause
):
    books, [error, consequence] = deliver(tmp_path, BOOK | {f"in/{name}": content})
    assert (books, "No book is taken" in str(consequence)) == ({}, True)
    assert cause in str(error)


def test_excels_unicode_text_is_read_if_its_encoding_is_named(tmp_path):
    files = {name: it.encode("utf-16") for name, it in (BOOK | {"in/a.txt": TSV}).items()}
    assert read(tmp_path, files, encoding="utf-16")["secret"].access == "restricted"


@pytest.mark.parametrize(
    "text", ["id\ttext\n1\t如是\n2\t我聞\n", "如是,我聞\n一時,不受限制\n", "a\t佛\nb\t法\n"]
)
def test_a_book_whose_lines_look_like_rows_stays_a_book(tmp_path, text):
    assert read(tmp_path, {"in/a.txt": text})["a"].text == text


def test_a_workbooks_numbers_dates_merged_cells_and_hidden_sheets_are_read_as_shown(tmp_path):
    first = [
        ["id", "date", "access"],
        [7, datetime.date(1987, 3, 4), "staff"],
        [8.0, 649.0],
        lambda sheet: sheet.merge_cells("C2:C3"),
        lambda sheet: setattr(sheet["A2"], "number_format", "000"),
    ]
    second = [["work", "access"], [9, "monks"], lambda sheet: setattr(sheet, "sheet_state", "hidden")]
    files = {"007.txt": "佛", "8.txt": "法", "9.txt": "僧", "a.xlsx": workbook(A=first, B=second)}
    found = [(it.id, it.date, it.access) for it in read(tmp_path, files).values()]
    assert found == [("007", "1987-03-04", "staff"), ("8", "649", "staff"), ("9", None, "monks")]


def test_a_later_catalogue_does_not_lift_a_restriction_and_unknown_columns_are_named(tmp_path):
    files = {"in/a.csv": CSV, "in/b.csv": "id,access\nsecret,public", "in/c.csv": "id,สิทธิ์\nsecret,x"}
    with Delivery() as delivery:
        [book] = delivery.read(save(tmp_path, BOOK | files), within=tmp_path).books()
    conflict, columns = delivery.notes
    assert (book.access, "public in in/b.csv" in conflict, "สิทธิ์" in columns) == ("restricted", True, True)


def test_every_file_that_is_passed_over_is_named(tmp_path):
    others = {
        ".hidden.txt": "佛",
        "README.txt": "Read me",
        "README.md": "|Key|Value|\n|Pecha|secret|",
        "cover.png": b"\x89PNG\t\0",
        "inner.zip": zipped({"a.txt": "佛"}),
        "schema.xml": "<schema/>",
        "settings.json": "{}",
        "sizes.csv": "name,size\nx,3",
    }
    with Delivery() as delivery:
        delivery.read(
            save(tmp_path, {"a.zip": zipped(others | BOOK | {"scripts/a.txt": "佛"})}), within=tmp_path
        )
    assert {it.file for it in delivery.passed_over} == {f"a.zip/{name}" for name in (*others, "scripts")}
    assert (len(delivery), delivery.refusals) == (1, [])


def test_without_aliases_two_spellings_of_a_number_are_two_works(tmp_path):
    listed = f"id,access\nT8,a\nT0008,b\n{unicodedata.normalize('NFD', 'sūtra')},c"
    files = {"T8.txt": "佛", "T0008.txt": "法", "sūtra.txt": "僧", "a.csv": listed}
    labels = {work: book.access for work, book in read(tmp_path, files, aliases=False).items()}
    assert labels == {"T8": "a", "T0008": "b", "sūtra": "c"}
