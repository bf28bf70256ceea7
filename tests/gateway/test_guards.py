"""Keys, access labels, limits and request ids."""

import inspect

import pytest
from fastapi.testclient import TestClient

from tendrel.requests import Book, KeyRequest
from tendrel.settings import Settings
from tendrel_cli.wiring import open_library
from tendrel_gateway import app as gateway
from tendrel_gateway.app import create_app
from tendrel_gateway.guards import READER_BODY_BYTES
from tendrel_gateway.parameters import LibraryToRead
from tests.texts import EXAMPLE_BOOKS, EXAMPLES

SUTRA, PROBLEM = EXAMPLES["lamp-sutra"], "application/problem+json"
BOOK = {"id": "new", "text": SUTRA}
# A copy of the sutra, so that it would show in every list and count.
HIDDEN = Book(id="lamp-sutra-secret", text=SUTRA, access="secret", category="tantra")


def client_of(library, scope=None, *labels, is_local=True, **settings):
    key = scope and library.create_key(KeyRequest(name="test", scope=scope, labels=list(labels)))
    app = create_app(library, Settings(**settings), is_local=is_local)
    return TestClient(
        app, "http://localhost/v1", headers={"Authorization": f"Bearer {key.secret}"} if key else {}
    )


def status(answer):
    assert answer.is_success or answer.headers["Content-Type"] == PROBLEM
    return answer.status_code


@pytest.fixture(scope="module")
def restricted(originals, tmp_path_factory):
    """The examples, and then one work that is restricted."""
    copy = originals.copy("embedded", tmp_path_factory.mktemp("restricted"), EXAMPLE_BOOKS)
    with open_library(copy.data) as library:
        library.ingest([HIDDEN])
        library.finish([library.align(HIDDEN.id, "lamp-translation")])
        yield library


@pytest.fixture(scope="module")
def readers(restricted, examples):
    """Of a library without the hidden work, and then of one with it: with its label, another, and no key."""
    return (
        client_of(examples),
        client_of(restricted, "read", "secret"),
        client_of(restricted, "read", "other"),
        client_of(restricted, public_reading=True),
    )


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("GET", "works", None),
        ("GET", "works/lamp-sutra/parallels", None),
        ("GET", "works/lamp-commentary/parallels?max_cooccurrences=0", None),
        ("GET", "works/lamp-retranslation/related", None),
        ("GET", "works/lamp-sutra/formulas?min_count=2", None),
        ("POST", "search", {"text": "燈"}),
        ("POST", "search", {"text": "持.?燈", "pattern": True, "sort": "after"}),
        ("POST", "distinctive", {"works": {"include": ["lamp-sutra"]}}),
        ("POST", "counts", {"text": "燈"}),
        ("POST", "counts/csv?by=century", {"text": "燈"}),
        ("POST", "search", {"text": EXAMPLES["lamp-retranslation"]}),
        ("POST", "search", {"text": "མི་ཞིག་གིས་མར་མེ་ཐོགས་ཏེ་ཞུགས་ན", "to": "zh"}),
        ("POST", "search", {"span": {"work": HIDDEN.id, "start": 0, "end": 20}, "to": "bo"}),
        ("GET", "works/lamp-translation/counterparts", None),
        ("GET", "works/lamp-translation/alignments", None),
        ("GET", "works/lamp-translation/alignments/lamp-sutra-secret", None),
        ("GET", "works/lamp-translation/alignments/lamp-sutra-secret/tsv", None),
        ("GET", "works/lamp-sutra-secret", None),
        ("GET", "works/lamp-sutra-secre", None),
        ("GET", "works/lamp-sutra-secret/text", None),
        ("GET", "works/lamp-sutra-secret/parallels", None),
        ("GET", "works/lamp-sutra/parallels?exclude=lamp-sutra-secret", None),
        ("GET", "works/lamp-sutra/parallels?include_category=none", None),
    ],
)
def test_a_hidden_work_is_as_if_it_were_not_there(readers, method, path, body):
    def answer(client):
        return client.request(method, path, json=body, headers={"X-Request-ID": "1"}).text

    without, cleared, other, public = map(answer, readers)
    assert cleared != without
    assert other == without
    assert public == without


def test_a_writer_cannot_touch_what_it_cannot_see(restricted):
    writer, job = client_of(restricted, "write"), restricted.jobs(work=HIDDEN.id).items[0]
    assert status(writer.put(f"works/lamp-translation/alignments/{HIDDEN.id}")) == 404
    assert status(writer.post("works", json=BOOK | {"id": HIDDEN.id})) == 403
    assert status(writer.post("works", json=BOOK | {"access": "secret"})) == 403
    assert status(writer.patch("works/lamp-sutra", json={"access": "secret"})) == 403
    assert status(writer.patch(f"works/{HIDDEN.id}", json={"access": None})) == 404
    assert status(writer.delete(f"works/{HIDDEN.id}")) == 404
    assert status(writer.get(f"jobs/{job.id}")) == status(writer.post(f"jobs/{job.id}/retry")) == 404
    assert writer.get("jobs").json()["total"] == len(EXAMPLES)
    assert client_of(restricted, "admin").get(f"works/{HIDDEN.id}").json()["access"] == "secret"


def test_a_new_label_holds_at_once_and_outlasts_a_new_text(library):
    reader, writer = client_of(library, "read"), client_of(library, "write", "secret")
    job = writer.post("works", json=BOOK | {"passes": ["literal"]}).json()["id"]
    library.run_jobs()
    assert status(reader.get("works/new/parallels")) == 200
    writer.patch("works/new", json={"access": "secret"})
    writer.post("works", json={"id": "new", "text": "佛法僧", "passes": ["literal"]})
    assert status(reader.get("works/new/parallels")) == status(reader.get(f"jobs/{job}")) == 404
    library.run_jobs()
    assert status(reader.get("works/new/text")) == 404


def test_a_restricted_text_is_not_opened_by_its_replacement_or_by_null(library):
    reader, writer = client_of(library, "read"), client_of(library, "write", "secret")
    writer.post("works", json=BOOK | {"passes": ["literal"], "access": "secret"})
    assert status(writer.patch("works/new", json={"title": "early"})) == 200
    assert status(reader.get("works/new")) == 404
    library.run_jobs()
    assert status(writer.post("works", json={"id": "new", "text": "佛法僧", "access": "public"})) == 409
    assert writer.patch("works/new", json={"access": None}).json()["access"] == "secret"
    assert status(reader.get("works/new/text")) == 404


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (None, [401] * 4),
        ("read", [200, 403, 403, 403]),
        ("write", [200, 202, 403, 403]),
        ("admin", [200, 202, 200, 200]),
    ],
)
def test_each_scope_includes_those_before_it(library, scope, expected):
    library.create_key(KeyRequest(name="another"))
    client = client_of(library, scope)
    answers = (
        client.get("works"),
        client.post("works", json=BOOK),
        client.get("keys"),
        client.get("http://localhost/metrics"),
    )
    assert list(map(status, answers)) == expected


def test_every_route_but_the_probes_needs_a_key(library):
    client = client_of(library, is_local=False)
    for path, methods in client.get("http://localhost/openapi.json").json()["paths"].items():
        for method in methods:
            assert status(client.request(method, f"http://localhost{path}")) == (
                401 if "/v1/" in path else 200
            )


def test_public_reading_lets_nobody_write(library):
    client = client_of(library, is_local=False, public_reading=True)
    assert [
        status(it) for it in (client.get("works"), client.post("works", json=BOOK), client.get("jobs"))
    ] == [200, 401, 401]
    assert status(client.get("works", headers={"Authorization": "Bearer mistyped"})) == 401


def test_a_key_is_hashed_at_rest_and_revoking_the_last_does_not_open_the_library(library, tmp_path):
    client = client_of(library)
    key = client.post("keys", json={"name": "first", "scope": "admin"}).json()
    assert not any(key["secret"].encode() in path.read_bytes() for path in tmp_path.glob("library/*.sqlite*"))
    header = {"Authorization": f"Bearer {key['secret']}"}
    assert "secret" not in client.get("keys", headers=header).json()["items"][0]
    assert client.delete(f"keys/{key['id']}", headers=header).json()["revoked_at"]
    assert status(client.get("works", headers=header)) == status(client.get("works")) == 401


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8000"}, 200),
    ],
)
def test_without_keys_other_sites_are_refused(examples, headers, expected):
    assert status(client_of(examples).get("works", headers=headers)) == expected


def test_a_body_past_the_limit_is_refused(library):
    writer = client_of(library, "write", max_body_bytes=100)
    assert "limit is 100" in writer.post("works", json=BOOK).json()["detail"]
    unmeasured = writer.post(
        "works", content=iter([b" " * 101]), headers={"Content-Type": "application/json"}
    )
    assert status(unmeasured) == 413
    assert status(client_of(library, "read").post("search", content=b" " * (READER_BODY_BYTES + 1))) == 413


def test_each_key_has_its_own_rate_even_while_redis_is_down(library, closed_port):
    client = client_of(library, "read", rate_limit="2/day", redis_url=f"redis://127.0.0.1:{closed_port}")
    answers = [client.get("works") for _ in range(3)]
    assert list(map(status, answers)) == [200, 200, 429]
    assert int(answers[2].headers["Retry-After"]) > 0
    other = library.create_key(KeyRequest(name="other")).secret
    assert status(client.get("works", headers={"Authorization": f"Bearer {other}"})) == 200
    guesses = [client.get("works", headers={"Authorization": "Bearer guess"}) for _ in range(3)]
    assert list(map(status, guesses)) == [401, 401, 429]


def test_a_request_keeps_its_id_or_gets_one(examples):
    client = client_of(examples)
    answer = client.get("works/none", headers={"X-Request-ID": "trace-1"})
    assert answer.headers["X-Request-ID"] == answer.json()["request_id"] == "trace-1"
    assert len(client.get("works", headers={"X-Request-ID": 'a"b'}).headers["X-Request-ID"]) == 32


def test_an_unexpected_error_is_a_problem_that_gives_nothing_away(examples, monkeypatch):
    monkeypatch.setattr(type(examples), "works", lambda _: {}["/private/path"])
    answer = client_of(examples).get("works")
    assert (status(answer), "private" in answer.text) == (500, False)


def test_every_post_that_only_reads_takes_a_key_that_only_reads(library):
    client = client_of(library, "read")
    routers = (it.router for it in vars(gateway).values() if hasattr(it, "router"))
    posts = [route for router in routers for route in router.routes if "POST" in route.methods]
    libraries = {it.path: inspect.signature(it.endpoint).parameters.get("library") for it in posts}
    reading = [path for path, it in libraries.items() if it and it.annotation == LibraryToRead]
    assert {"/romanisations", "/trace", "/trace/{form}"} <= set(reading)
    assert {client.post(path.format(form="csv"), json=[]).status_code for path in reading} == {422}
