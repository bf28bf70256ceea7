import shutil

import pytest

from tendrel.errors import BadInputError, ConflictError, IndexBehindError
from tendrel.ingest import worker
from tendrel.requests import Book, KeyRequest, Query
from tests.texts import EXAMPLES, everything, literal_book, partners

BOOKS = [Book(id=work, text=text, title=work) for work, text in EXAMPLES.items()]
QUERY = Query(text=EXAMPLES["lamp-retranslation"])


def contents(library):
    return library.works(), everything(library), list(library.search(QUERY))


def test_a_library_goes_into_either_wiring_and_out_again(examples, wired, library_elsewhere, tmp_path):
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


def test_nothing_is_overwritten_and_half_a_backup_is_refused(examples, library, library_elsewhere, tmp_path):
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


def test_a_lost_index_holds_work_back_until_it_is_rebuilt(wired, context, tmp_path):
    wired.ingest(BOOKS)
    before = contents(wired)
    shutil.rmtree(tmp_path / "library/index")
    with pytest.raises(IndexBehindError, match="tendrel reindex"):
        wired.search(QUERY)
    job = wired.submit(Book(id="copy", text=EXAMPLES["lamp-sutra"]))
    while worker.run_next(context):
        pass
    assert "tendrel reindex" in wired.job(job.id).error

    wired.reindex()
    assert contents(wired) == before
    wired.finish([job])
    assert partners(wired, "copy") == {"lamp-sutra", "lamp-commentary", "lamp-retranslation"}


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
