"""Moving a library to other vectors while it is in use."""

import pytest
from safetensors.numpy import load_file, save_file

from tendrel.jobs import worker
from tendrel.library import Library
from tendrel.options import JobState, Kind
from tendrel.requests import Book, Query
from tendrel.runtime.model_copies import ENCODER
from tendrel_embedder.model import BUNDLED
from tests.texts import EXAMPLE_BOOKS, EXAMPLES, everything, literal_book
from tests.wirings import context_of, with_services

pytestmark = pytest.mark.slow_in_the_suite

REWORDED = Query(text=EXAMPLES["lamp-retranslation"], include=["lamp-sutra"])


@pytest.fixture
def starting_books(request):
    return EXAMPLE_BOOKS if "reopened" in request.fixturenames else []


@pytest.fixture
def reopened(wiring, tmp_path):
    """Of a library that was built with the bundled vectors, and is now opened with others."""
    tensors = load_file(BUNDLED / "encoder.safetensors")
    save_file(tensors | {name: -tensors[name] for name in ("vectors", "commonplaces")}, tmp_path / "mine")
    with with_services(wiring.model_copy(update={"encoder": tmp_path / "mine"})) as settings:
        yield (context := context_of(settings))
        context.database.close()


def models(library):
    return {row["model"].partition("+")[0] for row in everything(library, kind="semantic")}


def places(library):
    return [(row["source"], row["target"]) for row in everything(library)]


def test_the_old_results_are_served_until_the_new_replace_them(reopened, tmp_path):
    library = Library(reopened)
    before, [old], hits = places(library), models(library), len(library.search(REWORDED))
    assert hits
    library.reprocess(Kind.SEMANTIC)
    while worker.run_next(reopened, queue="reprocess"):
        assert (places(library), len(library.search(REWORDED))) == (before, hits)

    library.run_jobs()
    assert models(library) == {library.method().models[ENCODER]} != {old}
    assert list(tmp_path.glob(f"library/index/edge/*{old}/parts/*")) == []
    assert len(list(tmp_path.glob("library/revisions/*/semantic-*.parquet"))) == 1


def test_a_library_keeps_its_vectors_until_it_is_reprocessed(reopened, wired, tmp_path):
    library = Library(reopened)
    [old] = models(library)
    library.ingest([Book(id="copy", text=EXAMPLES["lamp-retranslation"])])
    assert models(library) == {old}

    library.reprocess(Kind.SEMANTIC)
    library.run_jobs()
    (tmp_path / "mine").unlink()
    assert wired.search(REWORDED)
    assert old not in models(wired)


def test_a_new_book_goes_first_and_is_reprocessed_too(reopened):
    library = Library(reopened)
    queued = library.reprocess(Kind.SEMANTIC)
    job = library.submit(Book(id="copy", text=EXAMPLES["lamp-retranslation"]))
    assert not worker.run_next(reopened, queue="reprocess")
    while library.job(job.id).state is not JobState.DONE:
        assert library.reprocess(Kind.SEMANTIC) == queued
        worker.run_next(reopened)

    library.run_jobs()
    assert models(library) == {library.method().models[ENCODER]}
    assert "copy" in {hit.target.work for hit in library.search(Query(text=EXAMPLES["lamp-sutra"]))}


def test_the_switch_waits_for_every_work(reopened):
    library = Library(reopened)
    before = models(library)
    held = library.cancel(library.reprocess(Kind.SEMANTIC)[0].id)
    library.run_jobs()
    assert models(library) == before
    library.retry(held.id)
    library.run_jobs()
    assert models(library).isdisjoint(before)


def test_a_pass_is_rerun_in_place(wired):
    wired.ingest(literal_book(work, text) for work, text in EXAMPLES.items())
    before = everything(wired)
    ended = wired.finish(wired.reprocess(Kind.LITERAL))
    assert [(job.state, job.reprocess) for job in ended] == [("done", True)] * len(EXAMPLES)
    assert everything(wired) == before
    assert wired.reprocess(Kind.SEMANTIC) == []
