"""Replicas of the index, with their manifests in PostgreSQL and their parts in a bucket."""

import pytest

from tendrel.store import index_parts
from tendrel_cli.services import LocalServices
from tendrel_cli.wiring import open_context
from tendrel_index.table_manifest import TableManifest
from tests.texts import prose

pytestmark = pytest.mark.slow


@pytest.fixture
def replicas(in_a_bucket):
    context = open_context(in_a_bucket)
    services = [LocalServices(in_a_bucket) for _ in range(2)]
    yield context, *(it.seeds for it in services)
    for database in (context.database, *(it._database for it in services)):
        database.close()


@pytest.fixture
def texts(tokenize):
    return lambda *revisions: {it: tokenize(prose(200, it)) for it in revisions}


def found(index, texts):
    return [it for it, tokens in texts.items() if it in index.candidates(tokens, None, index.held()).target]


def before_the_next_listing(monkeypatch, action):
    """Let something happen after a writer has built its parts."""
    publish = TableManifest._publish

    def late(self, before, edited):
        monkeypatch.setattr(TableManifest, "_publish", publish)
        action()
        return publish(self, before, edited)

    monkeypatch.setattr(TableManifest, "_publish", late)


@pytest.mark.parametrize(
    ("own", "rival", "expected"),
    [
        (("add", 3), ("add", 4), [1, 2, 3, 4]),
        (("add", 3), ("add", 3), [1, 2, 3]),
        (("add", 3), ("remove", 1), [2, 3]),
        (("remove", 1), ("add", 3), [2, 3]),
        (("remove", 1), ("remove", 2), []),
    ],
)
def test_two_writers_at_once_lose_and_repeat_nothing(replicas, texts, monkeypatch, own, rival, expected):
    context, first, second = replicas

    def write(index, action, revision):
        getattr(index, action)(texts(revision) if action == "add" else [revision])

    first.add(texts(1, 2))
    before_the_next_listing(monkeypatch, lambda: write(second, *rival))
    write(first, *own)
    assert found(first, texts(1, 2, 3, 4)) == found(second, texts(1, 2, 3, 4)) == expected
    with context.database.reading() as connection:
        parts = index_parts.read(connection, "index/seeds")[1]["parts"]
    assert sorted(revision for part in parts for revision in part["revisions"]) == expected


def test_the_part_of_a_writer_that_died_is_deleted_in_time(replicas, texts, monkeypatch):
    context, first, second = replicas
    with monkeypatch.context() as patch:
        patch.setattr(index_parts, "lock", lambda *_: 1 / 0)
        patch.setattr(TableManifest, "_abandon", lambda *_: None)
        with pytest.raises(ZeroDivisionError):
            first.add(texts(1))
    second.remove([])
    assert (second.held(), len(context.files.blobs.names("index"))) == ([], 1)
    monkeypatch.setattr(index_parts, "GRACE_SECONDS", -index_parts.BUILD_SECONDS)
    second.remove([])
    assert context.files.blobs.names("index") == []


def test_builds_that_fail_leave_nothing_on_the_disk_and_one_row(replicas, texts, monkeypatch):
    context, first, _ = replicas
    monkeypatch.setattr(TableManifest, "seal", lambda *_: 1 / 0)
    for _ in range(3):
        with pytest.raises(ZeroDivisionError):
            first.add(texts(1))
    with context.database.autocommit() as connection:
        assert len(index_parts.expired(connection)) == 1
    assert list(context.files.root.parents[1].rglob("segment.arrow")) == []
