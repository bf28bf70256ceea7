import bz2
import io
import lzma
import tarfile
import zipfile

import pytest

from tendrel.errors import TooLargeError
from tendrel.formats import budget
from tendrel.formats.books import Delivery
from tests.shared.formats.samples import deliver, save, word_of, workbook, zipped
from tests.shared.formats.test_books import tarred

PADDING = " " * 60_000
PACKED = {
    "docx": word_of(f"<t>佛</t>{PADDING}"),
    "zip": zipped({"a.md": PADDING}),
    "tar.bz2": bz2.compress(tarred({"a.md": PADDING.encode()})),
    "jsonl.xz": lzma.compress(PADDING.encode() + b'{"id": "a", "text": "\\u4f5b"}'),
    "xlsx": workbook(A=[["id", "title"], *([n, "a" * 1000] for n in range(25))]),
}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for name, value in {"ANY_GROWTH": 100_000, "MOST_GROWTH": 1, "ANY_NODES": 5000}.items():
        monkeypatch.setattr(budget, name, value)


@pytest.mark.parametrize("suffix", PACKED)
def test_files_that_each_fit_are_refused_together_in_an_upload(tmp_path, suffix):
    paths = save(tmp_path, {f"{name}.{suffix}": PACKED[suffix] for name in "abc"})
    with Delivery(budget=budget.Budget("The upload", 0)) as delivery:
        delivery.read(paths[:1])
    with Delivery(budget=budget.Budget("The upload", 0)) as delivery, pytest.raises(TooLargeError):
        delivery.read(paths)


def test_an_archive_shares_its_budget_with_the_documents_in_it_but_not_with_its_neighbours(tmp_path):
    documents = {f"{name}.docx": PACKED["docx"] for name in "ab"}
    books, [error] = deliver(tmp_path, {"c.zip": zipped(documents)} | documents)
    assert (books.keys(), "c.zip is too large unpacked" in str(error)) == ({"a", "b"}, True)


def test_a_small_document_may_not_hold_a_great_many_tags(tmp_path):
    _, [error] = deliver(tmp_path, {"a.docx": word_of("<p/>" * 6000)})
    assert "tags" in str(error)


def test_a_workbook_may_not_grow_by_empty_rows(tmp_path):
    far = workbook(A=[["id", "title"], lambda sheet: sheet.cell(1_000_000, 1, "a")])
    assert [type(it) for it in deliver(tmp_path, {"a.xlsx": far})[1]] == [TooLargeError]


def test_packings_that_would_be_inflated_in_memory_are_refused(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w", pax_headers={"comment": "a" * 70_000}) as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as packed:
        packed.writestr("a.txt", "佛")
    files = {"a.tar": (tmp_path / "a.tar").read_bytes(), "b.zip": content.getvalue()}
    header, method = map(str, deliver(tmp_path, files)[1])
    assert ("has a header of" in header, "bzip2" in method) == (True, True)
