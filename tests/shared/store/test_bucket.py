"""Libraries whose files are in a real bucket. Each context here stands for a machine, with its own cache."""

import signal
from contextlib import ExitStack

import pytest
from pydantic import SecretStr

from tendrel.errors import BadInputError, ConflictError, DamagedError, UnavailableError
from tendrel.jobs.worker import run_next
from tendrel.library import Library
from tendrel.requests import Query
from tendrel.runtime import checksums
from tendrel.settings import Settings
from tendrel.store import index_parts
from tendrel_cli.wiring import open_context, open_library
from tests.damage import change_a_byte
from tests.texts import EXAMPLE_BOOKS, EXAMPLES, everything, literal_book, partners, prose
from tests.wirings import context_of, with_services

pytestmark = pytest.mark.slow

QUERY = Query(text=EXAMPLES["lamp-retranslation"])


@pytest.fixture
def machine(in_a_bucket, tmp_path_factory):
    with ExitStack() as stack:

        def start(**changes):
            settings = in_a_bucket.model_copy(update={"data": tmp_path_factory.mktemp("private"), **changes})
            context = context_of(settings)
            return stack.enter_context(Library(context)), context

        yield start


def contents(library):
    translated = Query(text="有人持燈，暫入其中", to="bo")
    return library.works(), everything(library), list(library.search(QUERY)), list(library.search(translated))


@pytest.fixture(scope="module")
def expected(examples_folder):
    with open_library(examples_folder) as embedded:
        return contents(embedded)


def disk_use(folder):
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*") if path.is_file())


def test_machines_with_no_folder_in_common_give_the_embedded_answers(
    in_a_bucket, machine, expected, tmp_path
):
    with with_services(in_a_bucket.model_copy(update={"data": tmp_path / "services"})) as settings:
        first, _ = machine(**settings.model_dump(exclude={"data"}))
        assert {job.state for job in first.ingest(EXAMPLE_BOOKS)} == {"done"}
    second, context = machine()
    assert contents(second) == expected
    assert (second.verify(), second.check()) == ([], {"store": True, "bucket": True})

    limit = disk_use(context.files.root / "revisions") // 4
    cramped, context = machine(cache_size=limit)
    assert contents(cramped) == expected
    assert disk_use(context.files.root) <= limit


def test_a_backup_moves_a_library_into_a_bucket_and_out_again(
    machine, expected, examples_folder, library_elsewhere, tmp_path
):
    with open_library(examples_folder) as examples:
        examples.back_up(tmp_path / "first")
    machine()[0].restore(tmp_path / "first")
    other, _ = machine()
    assert contents(other) == expected
    other.back_up(tmp_path / "second")
    library_elsewhere.restore(tmp_path / "second")
    assert contents(library_elsewhere) == expected


def test_a_removed_work_leaves_the_bucket_and_its_parts_follow_when_no_query_reads_them(machine, monkeypatch):
    (library, context), (other, _) = machine(), machine()
    library.ingest([literal_book(work, prose(200, 1)) for work in "ab"])
    [before] = context.files.blobs.names("index")
    other.remove("a")
    assert {name.split("/")[1] for name in context.files.blobs.names("revisions")} == {"2"}
    assert (partners(library, "b"), before in context.files.blobs.names("index")) == (set(), True)
    monkeypatch.setattr(index_parts, "GRACE_SECONDS", 0)
    library.run_jobs()
    [after] = context.files.blobs.names("index")
    assert after != before
    assert [hit.target.work for hit in library.search(prose(200, 1)[:30], exact=True)] == ["b"]


def test_a_damaged_copy_is_fetched_again_and_a_damaged_object_is_named_and_repaired(machine):
    library, context = machine()
    library.ingest([literal_book(work, prose(200, 1)) for work in "ab"])
    change_a_byte(context.files.folder(1) / "text.arrow")
    assert (library.text("a").text, library.verify()) == (prose(200, 1), [])

    blobs, [segment] = context.files.blobs, context.files.blobs.names("index")
    with blobs.reading(tokens := "revisions/1/tokens.arrow") as root:
        change_a_byte(root / tokens)
        blobs.store([tokens])
    blobs.delete([segment, "revisions/2/text.arrow"])
    assert {(it.file, it.problem) for it in library.verify()} == {
        (tokens, checksums.CHANGED),
        (segment, checksums.MISSING),
        ("revisions/2/text.arrow", checksums.MISSING),
    }
    with pytest.raises(DamagedError, match="The stored text of b is damaged"):
        library.text("b")
    library.ingest([literal_book("b", prose(200, 1))])
    assert all(fault.repaired for fault in library.verify(repair=True))
    assert (machine()[0].verify(), partners(machine()[0], "a")) == ([], {"b"})


def test_while_the_bucket_is_down_no_book_is_acknowledged_and_jobs_wait(machine, bucket_server, serve):
    (library, _), (worker, context) = machine(), machine()
    waiting, gateway = library.submit(literal_book("early", prose(200, 1))), serve(library)
    bucket_server.stop("minio", how=signal.SIGKILL)
    try:
        answer = gateway.post("/works", json={"id": "late", "text": prose(200, 1)})
        assert answer.status_code == 503
        assert "The bucket s3://library/" in answer.text
        assert library.check() == {"store": True, "bucket": False}
        assert "tendrel_bucket_up 0.0" in gateway.get(str(gateway.base_url.join("/metrics"))).text
        assert run_next(context)
        job = library.job(waiting.id)
        assert (job.state, "does not answer" in job.error) == ("queued", True)
    finally:
        bucket_server.start("minio")
    assert [job.state for job in worker.finish([waiting])] == ["done"]
    assert ([work.id for work in library.works(pending=True)], library.verify()) == (["early"], [])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"bucket_key": SecretStr("wrong")}, "refuses Tendrel's key"),
        ({"bucket_key_id": "nobody"}, "refuses Tendrel's key"),
        ({"bucket_url": "s3://elsewhere"}, "s3://elsewhere does not exist"),
    ],
)
def test_a_wrong_key_or_name_is_told_apart(machine, changes, cause):
    with pytest.raises(UnavailableError, match=cause):
        machine(**changes)


def test_tables_refuse_the_files_of_another_library(in_a_bucket, machine, new_database):
    machine()
    for changes in ({"bucket_url": f"{in_a_bucket.bucket_url}-2"}, {"database_url": new_database()}):
        with pytest.raises(ConflictError, match="is not the bucket of the library"):
            machine(**changes)
    with pytest.raises(ConflictError, match="is not the shared folder of the library"):
        machine(bucket_url=None)


def test_a_bucket_needs_postgresql(tmp_path):
    with pytest.raises(BadInputError, match="Set TENDREL_DATABASE_URL too"):
        open_context(Settings(data=tmp_path, bucket_url="s3://library"))
