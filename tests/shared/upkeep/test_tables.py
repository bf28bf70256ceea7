"""Tables that have been emptied, or are older than the files, cost no text."""

import shutil

import pytest

import tendrel
from tendrel.errors import DamagedError
from tests.damage import change_the_text
from tests.texts import literal_book, prose


def test_emptied_or_outdated_tables_are_refused(tmp_path):
    tables = (folder := tmp_path / "library") / "library.sqlite"
    for works in ("a", "bc"):
        with tendrel.open(folder) as library:
            for work in works:
                library.submit(literal_book(work, prose(30, work)))
        shutil.copy(tables, tmp_path / works)
    for content, message in (
        (b"", "lost its tables"),
        ((tmp_path / "a").read_bytes(), "older than its files"),
    ):
        tables.write_bytes(content)
        with pytest.raises(DamagedError, match=message):
            tendrel.open(folder)
    shutil.copy(tmp_path / "bc", tables)
    with tendrel.open(folder) as library:
        assert (len(library.works(pending=True)), library.verify()) == (3, [])


def test_a_restore_that_was_cut_off_can_be_begun_again(library_elsewhere, tmp_path):
    for work in "abc":
        library_elsewhere.submit(literal_book(work, prose(30, work)))
    library_elsewhere.back_up(backup := tmp_path / "backup")
    with tendrel.open(tmp_path / "new") as library, pytest.raises(ZeroDivisionError):
        library.restore(backup, lambda _, done, total: 1 / (2 - done))
    with tendrel.open(tmp_path / "new") as library:
        library.restore(backup)
        assert (len(library.works(pending=True)), library.verify()) == (3, [])


def test_a_text_that_has_lost_its_checksum_is_checked_by_its_digest(library, tmp_path):
    library.ingest(literal_book(work, f"{prose(30, work)}如是我聞") for work in "ab")
    for path in tmp_path.glob("library/revisions/*/text.arrow.sum"):
        path.unlink()
    change_the_text(tmp_path / "library/revisions/1/text.arrow", "我聞")
    with pytest.raises(DamagedError, match="text of a is damaged"):
        library.text("a")
    assert library.text("b").text.endswith("如是我聞")
