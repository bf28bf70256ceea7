"""Greedy, slow and vanished clients of a real server on loopback."""

import json
import select
import socket
import threading
import time
from contextlib import ExitStack, suppress

import httpx2
import pytest

from tendrel.formats import tables
from tendrel.library import Library
from tendrel.requests import KeyRequest
from tendrel.runtime import deadlines, notices
from tendrel.runtime.deadlines import AbandonedError
from tendrel_gateway import connections, guards, timeouts
from tests.processes import eventually

BATCH = {"queries": [{"text": "slow"}] * 100}


def connect(client, sent=b""):
    opened = socket.create_connection((client.base_url.host, client.base_url.port), timeout=30)
    opened.sendall(sent)
    return opened


def raw(method, path, body=None, headers=None, length=None):
    content = json.dumps(body).encode() if body else b""
    headers = {"Host": "localhost", "Content-Type": "application/json", **(headers or {})}
    headers["Content-Length"] = length or len(content)
    lines = f"{method} /v1/{path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())
    return "\r\n".join((*lines, "", "")).encode() + content


def rest_of(connection):
    """All that arrives until the server ends the connection."""
    received = b""
    with suppress(ConnectionError):
        while part := connection.recv(65536):
            received += part
    return received


def key_of(library):
    return {"Authorization": f"Bearer {library.create_key(KeyRequest(name='test')).secret}"}


class Slow:
    """Work that goes on until it is released, or finds that it has been abandoned."""

    def __init__(self):
        self.begun, self.stopped, self.released = [], [], threading.Event()

    def __call__(self):
        self.begun.append(1)
        try:
            while not self.released.wait(0.02):
                deadlines.check()
        except AbandonedError:
            self.stopped.append(1)
            raise
        return []


@pytest.fixture
def slow(monkeypatch, serve):
    """Searches for "slow" are, and so is a list of works."""
    work = Slow()
    monkeypatch.setattr(Library, "search", lambda _, query, *__: work() if query.text == "slow" else [])
    monkeypatch.setattr(Library, "works", lambda *_, **__: work())
    yield work
    work.released.set()


@pytest.mark.parametrize(
    ("method", "path", "body", "most"), [("POST", "searches", BATCH, 82), ("GET", "works", None, 272)]
)
def test_a_greedy_key_is_refused_alone_and_its_work_stops_when_it_hangs_up(
    library, serve, slow, method, path, body, most
):
    client, greedy, polite = serve(library, search_threads=2), key_of(library), key_of(library)
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(connect(client, raw(method, path, body, greedy))) for _ in range(most + 1)
        ]
        [refused, *_] = eventually(lambda: select.select(sockets, [], [], 0)[0], 60)
        answer = refused.recv(65536)
        assert (answer.split()[1], b"retry-after: 1" in answer) == (b"429", True)
        assert client.post("search", json={"text": "佛"}, headers=polite).status_code == 200
        assert client.get("method", headers=polite).status_code == 200
    eventually(lambda: len(slow.stopped) == len(slow.begun), 60)
    slow.released.set()
    assert client.request(method, path, json=body, headers=greedy).status_code == 200


def test_a_batch_whose_client_has_left_stops_between_its_queries(library, serve, monkeypatch):
    asked = []

    def search(*_):
        asked.append(left := threading.Event())
        with deadlines.current().waking(left.set):
            left.wait(30)
        return []

    monkeypatch.setattr(Library, "search", search)
    with connect(serve(library), raw("POST", "searches", BATCH)):
        eventually(lambda: asked, 30)
    eventually(lambda: asked[0].is_set() and not timeouts._unfinished, 30)
    assert len(asked) == 1


def test_a_request_ends_at_its_deadline_even_if_its_thread_does_not(library, serve, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(Library, "works", lambda *_, **__: [released.wait(30)] * 0)
    answer = serve(library, request_seconds=0.3).get("works")
    released.set()
    assert (answer.status_code, "deadline of 0.3 s" in answer.json()["detail"]) == (503, True)


@pytest.mark.parametrize("leaves", [False, True])
def test_a_change_that_has_begun_runs_to_its_end(library, serve, slow, monkeypatch, leaves):
    submit = Library.submit
    monkeypatch.setattr(Library, "submit", lambda *given, **named: slow() or submit(*given, **named))
    batch = {"books": [{"id": name, "text": "佛法僧"} for name in "ab"]}
    with connect(serve(library, request_seconds=1), raw("POST", "batches", batch)) as connection:
        eventually(lambda: slow.begun, 30)
        if leaves:
            connection.close()
        time.sleep(1.2)
        slow.released.set()
        assert leaves or connection.recv(65536).startswith(b"HTTP/1.1 202")
    eventually(lambda: library.jobs().total == 2, 30)


def test_a_download_that_keeps_moving_outlasts_the_deadline(examples, serve, monkeypatch):
    monkeypatch.setattr(tables, "table", lambda *_: (time.sleep(0.1) or b"row" for _ in range(25)))
    assert serve(examples, request_seconds=2).get("works/lamp-sutra/parallels/csv").content == b"row" * 25


def test_notices_go_in_a_header_and_a_late_one_breaks_the_download_off(examples, serve, monkeypatch):
    def table(*_):
        for notice in told:
            notices.tell(notice)
            yield b"row"

    monkeypatch.setattr(tables, "table", table)
    client, told = serve(examples), ["燈 is damaged."] * 2
    answer = client.get("works/lamp-sutra/parallels/csv")
    assert (answer.content, notices.from_header(answer.headers[notices.HEADER])) == (b"rowrow", told[:1])
    assert notices.HEADER not in client.get("works").headers
    told.append("So is another.")
    with pytest.raises(httpx2.RemoteProtocolError):
        client.get("works/lamp-sutra/parallels/csv")


@pytest.mark.parametrize(
    "sent", [b"", b"GET /v1/wor", raw("GET", "works") + b"GET /", raw("POST", "none", length=9999)]
)
def test_a_connection_without_a_request_in_hand_is_closed_however_it_trickles(
    library, serve, monkeypatch, sent
):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.3)

    def trickle(connection):
        for _ in range(200):
            time.sleep(0.05)
            connection.sendall(b"A" if sent else b"\r\n")

    with connect(serve(library), sent) as connection, pytest.raises(ConnectionError):
        trickle(connection)


def test_a_request_in_hand_is_not_idle(library, serve, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.5)
    monkeypatch.setattr(Library, "works", lambda *_, **__: time.sleep(1) or [])
    assert serve(library).get("works").status_code == 200


def test_headers_cannot_go_on_without_end(library, serve, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 60)
    with connect(serve(library), b"GET / HTTP/1.1\r\nA: ") as connection, pytest.raises(ConnectionError):
        connection.sendall(b"a" * 32 * connections.HEADER_BYTES)


def test_the_oldest_of_too_many_idle_connections_make_room(library, serve, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 60)
    monkeypatch.setattr(connections.Connection, "most_idle", 5)
    client = serve(library)
    with ExitStack() as stack:
        halves = [stack.enter_context(connect(client, b"GET /v1/wor")) for _ in range(20)]
        assert [rest_of(it) for it in halves[:15]] == [b""] * 15
        assert client.get("works").status_code == 200


@pytest.mark.parametrize(
    ("part", "status"), [(b" ", b"408"), (b" " * 1000, b"422")], ids=["trickled", "steady"]
)
def test_a_body_must_keep_coming(library, serve, monkeypatch, part, status):
    monkeypatch.setattr(timeouts, "BODY_SECONDS", 1)
    with connect(serve(library), raw("POST", "search", length=40 * len(part))) as connection:
        for _ in range(40):
            if not select.select([connection], [], [], 0.05)[0]:
                connection.sendall(part)
        assert connection.recv(65536).split()[1] == status


def test_a_caller_may_have_only_so_many_bodies_on_their_way(library, serve, monkeypatch):
    monkeypatch.setattr(guards, "OPEN_REQUESTS", 3)
    client, greedy, polite = serve(library), key_of(library), key_of(library)
    with ExitStack() as stack:
        for _ in range(3):
            headers = greedy | {"Expect": "100-continue"}
            connection = stack.enter_context(connect(client, raw("POST", "search", None, headers, 9)))
            assert connection.recv(100).split()[1] == b"100"
        assert [client.get("works", headers=key).status_code for key in (greedy, polite)] == [429, 200]
    eventually(lambda: client.get("works", headers=greedy).is_success, 30)
