"""A gateway whose PostgreSQL, Redis or services are under SIGSTOP."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from benchmarks.driving import open_folder
from deploy.local import SERVERS, SERVICES, Suite
from tendrel.library import Library
from tendrel.requests import KeyRequest
from tendrel.settings import Settings
from tendrel_cli.wiring import open_context
from tendrel_gateway import health, timeouts
from tests.processes import eventually, needs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def suite():
    needs("initdb", "postgres", "redis-server")
    with open_folder() as folder, ExitStack() as stack:
        stack.callback((parts := Suite(folder)).down)
        parts.start(*SERVERS, "tokenizer")
        yield parts


@pytest.fixture
def client(suite, serve, monkeypatch):
    """One process stands for every service, since only its silence matters here."""
    for name, value in suite.environment.items():
        monkeypatch.setenv(
            name, suite.environment["TENDREL_TOKENIZER_ADDRESS"] if "ADDRESS" in name else value
        )
    with Library(open_context(Settings())) as library:
        client = serve(library, request_seconds=4)
        client.headers["Authorization"] = (
            f"Bearer {library.create_key(KeyRequest(name='a', scope='write')).secret}"
        )
        eventually(lambda: all(ready(client).json().get("parts", {0: 0}).values()), 30)
        yield client


def ready(client):
    return client.get(client.base_url.join("/readyz"))


def test_a_frozen_store_gives_503_without_leaking_threads_and_all_recovers(suite, client, monkeypatch):
    monkeypatch.setattr(timeouts, "STORE_SECONDS", 0.2)
    monkeypatch.setattr(health, "READY_SECONDS", 0.2)
    with suite.frozen("postgres"):
        before = threading.active_count()
        answers = [it for _ in range(12) for it in (ready(client), client.get("works"))]
        assert {(it.status_code, "store" in it.json()["detail"]) for it in answers} == {(503, True)}
        assert threading.active_count() - before <= 7
    eventually(lambda: ready(client).is_success and client.get("works").is_success, 30)


def test_a_change_in_hand_when_the_store_freezes_is_answered_and_made_whole(suite, client, monkeypatch):
    begun, frozen, submit = threading.Event(), threading.Event(), Library.submit
    monkeypatch.setattr(timeouts, "STORE_SECONDS", 1)
    monkeypatch.setattr(
        Library, "submit", lambda *it, **named: begun.set() or (frozen.wait(30) and submit(*it, **named))
    )
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(client.post, "works", json={"id": "late", "text": "佛法僧"})
        assert begun.wait(30)
        with suite.frozen("postgres"):
            frozen.set()
            assert (answer.result().status_code, "may yet be made" in answer.result().text) == (503, True)
    eventually(lambda: client.get("jobs?work=late").json().get("total") == 1, 30)


def test_frozen_services_are_checked_side_by_side_and_a_search_ends_at_its_deadline(suite, client):
    with suite.frozen("tokenizer"):
        assert ready(client).json()["parts"] == {"store": True} | dict.fromkeys(SERVICES, False)
        assert client.post("search", json={"text": "佛法"}).status_code == 503
        assert client.get("works").status_code == 200
    eventually(lambda: all(ready(client).json()["parts"].values()), 30)


def test_a_frozen_redis_stops_nothing(suite, client):
    assert client.get("works").status_code == 200
    with suite.frozen("redis"):
        assert [it.status_code for it in (ready(client), client.get("works"), client.get("works"))] == [
            200
        ] * 3
