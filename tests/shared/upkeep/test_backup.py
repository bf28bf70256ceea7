import pytest

from tendrel.errors import BadInputError, ConflictError, DamagedError, IncompleteWarning
from tendrel.requests import Book, KeyRequest, Query
from tendrel_cli.wiring import open_library
from tests.damage import DAMAGES, change_the_text, cut_short
from tests.texts import EXAMPLES, everything, literal_book, partners

pytestmark = pytest.mark.slow_in_the_suite

BOOKS = [Book(id=work, text=text, title=work) for work, text in EXAMPLES.items()]
QUERY = Query(text=EXAMPLES["lamp-retranslation"])


def contents(library):
    return library.works(), everything(library), list(library.search(QUERY))


def test_a_library_goes_into_either_wiring_and_out_again(examples_folder, wired, library_elsewhere, tmp_path):
    with open_library(examples_folder) as examples:
        examples.back_up(tmp_path / "first")
        wired.restore(tmp_path / "first")
        assert contents(wired) == contents(examples)

    key = wired.create_key(KeyRequest(name="reader"))
    wired.ingest([literal_book("copy", EXAMPLES["lamp-sutra"])])
    waiting = wired.submit(Book(id="late", text=EXAMPLES["lamp-retranslation"]))
    wired.back_up(tmp_path / "second")
    library_elsewhere.restore(tmp_path / "second")
    assert contents(library_elsewhere) == contents(wired)
    assert library_elsewhere.find_key(key.secret).id == key.id
    library_elsewhere.finish([waiting])
    assert partners(library_elsewhere, "late") == {"lamp-retranslation", "lamp-sutra"}


def test_a_backup_outlasts_a_removal(library, library_elsewhere, tmp_path):
    library.ingest(BOOKS)
    removals = ["lamp-sutra"]
    library.back_up(tmp_path / "backup", lambda *_: removals and library.remove(removals.pop()))
    library_elsewhere.restore(tmp_path / "backup")
    assert contents(library_elsewhere) == contents(library)


def test_nothing_is_overwritten_and_half_a_backup_is_refused(
    examples_folder, library, library_elsewhere, tmp_path
):
    with open_library(examples_folder) as examples:
        examples.back_up(backup := tmp_path / "backup")
        with pytest.raises(ConflictError, match="not empty"):
            examples.back_up(backup)
    library.submit(BOOKS[0])
    with pytest.raises(ConflictError, match="new library"):
        library.restore(backup)
    next(backup.rglob("*.parquet")).unlink()
    with pytest.raises(BadInputError, match="lacks"):
        library_elsewhere.restore(backup)
    assert library_elsewhere.works() == []


def test_a_backup_rebuilds_damaged_tokens_and_is_refused_for_a_damaged_text(
    library, library_elsewhere, tmp_path
):
    library.ingest(literal_book(work, text) for work, text in EXAMPLES.items())
    cut_short(tmp_path / "library/revisions/1/tokens.arrow")
    library.back_up(tmp_path / "whole")
    library_elsewhere.restore(tmp_path / "whole")
    assert (library_elsewhere.verify(), everything(library_elsewhere)) == ([], everything(library))

    change_the_text(tmp_path / "library/revisions/3/text.arrow", "持燈")
    with pytest.raises(
        DamagedError, match=r"revisions/3/text\.arrow of lamp-commentary has been cut short or"
    ):
        library.back_up(tmp_path / "broken")
    assert not (tmp_path / "broken/backup.sqlite").exists()


def test_a_damaged_backup_is_refused_unless_it_is_restored_partly(examples_folder, library, tmp_path):
    with open_library(examples_folder) as examples:
        examples.back_up(backup := tmp_path / "backup")
    for pattern in (
        "backup.sqlite",
        "revisions/3/t*t.arrow",
        "revisions/3/tokens.arrow",
        "*/*/*.parquet",
        "models/fast*s",
    ):
        sound = (path := min(backup.glob(pattern))).read_bytes()
        for damage in DAMAGES:
            damage(path)
            with pytest.raises(BadInputError, match=path.name):
                library.restore(backup)
            path.write_bytes(sound)
    assert library.works() == []

    change_the_text(backup / "revisions/3/text.arrow", "持燈")
    with pytest.warns(IncompleteWarning, match="Not restored: .* of lamp-commentary"):
        library.restore(backup, partly=True)
    assert ([it.work for it in library.verify()], len(library.works())) == (
        ["lamp-commentary"],
        len(EXAMPLES),
    )


def test_a_restore_keeps_the_keys_that_guard_its_target_and_the_alignments(
    library, library_elsewhere, tmp_path
):
    library.ingest(BOOKS)
    library.finish([library.align(*(pair := ("lamp-sutra", "lamp-translation")))])
    library.back_up(tmp_path / "backup")
    key = library_elsewhere.create_key(KeyRequest(name="operator"))
    library_elsewhere.restore(tmp_path / "backup")
    assert library_elsewhere.find_key(key.secret).id == key.id
    assert list(library_elsewhere.sentences(*pair)) == list(library.sentences(*pair))
