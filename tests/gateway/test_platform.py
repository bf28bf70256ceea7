"""What a platform expects of the gateway: webhooks, keys that expire, CORS, ETags, filters and IRIs."""

import queue
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.testclient import TestClient

from tendrel.errors import BadInputError
from tendrel.requests import Details, KeyRequest, WebhookRequest
from tendrel.settings import Settings
from tendrel.store import webhooks
from tendrel_gateway import webhooks as posting
from tendrel_gateway.app import create_app
from tests.texts import EXAMPLES, literal_book

SUTRA = EXAMPLES["lamp-sutra"]
IRI = "http://purl.bdrc.io/resource/MW22084#燈"
SITE = "https://library.example"


def gateway(library, **settings):
    return TestClient(create_app(library, Settings(**settings)), base_url="http://localhost")


def bearer(library, **asked):
    return {"Authorization": f"Bearer {library.create_key(KeyRequest(name='test', **asked)).secret}"}


@pytest.fixture
def receiver(monkeypatch):
    """A real server. `/hangs` never answers, and `/flaky` fails twice."""
    monkeypatch.setattr(posting, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(webhooks, "FIRST_BACK_OFF", 0.02)
    received, statuses, ending = {}, [204, 500, 302], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            server.inbox(self.path).put((body, dict(self.headers)))
            if self.path == "/hangs":
                ending.wait()
                return
            self.send_response(statuses.pop() if self.path == "/flaky" and statuses else 204)
            self.send_header("location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.inbox = lambda path: received.setdefault(path, queue.Queue())
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        ending.set()
        server.shutdown()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_ended_jobs_and_changed_works_are_posted_signed_and_under_labels(wired, receiver):
    wired.ingest([literal_book("earlier", SUTRA[:40])])
    secrets = {
        path: wired.create_webhook(WebhookRequest(url=receiver.url + path, labels=labels)).secret
        for path, labels in (("/hangs", []), ("/public", []), ("/all", ["restricted"]))
    }
    wired.ingest([literal_book("open", SUTRA[60:]), literal_book("hidden", SUTRA[60:], access="restricted")])
    wired.cancel(wired.submit(literal_book("stopped", SUTRA)).id)
    with gateway(wired), gateway(wired):
        for path, hidden in (("/public", set()), ("/all", {"hidden"})):
            posts = [receiver.inbox(path).get(timeout=10) for _ in range(2)]
            jobs, changes = (Webhook(secrets[path]).verify(*post) for post in posts)
            assert (jobs["type"], changes["type"]) == ("jobs.ended", "works.changed")
            ended = {(job["work"], job["state"]) for job in jobs["data"]}
            assert ended == {("stopped", "cancelled"), *((work, "done") for work in {"open", *hidden})}
            assert {change["work"] for change in changes["data"]} == {"open", *hidden}
            with pytest.raises(WebhookVerificationError):
                Webhook(secrets["/hangs"]).verify(*posts[0])
        wired.remove("earlier")
        [change] = Webhook(secrets["/public"]).verify(*receiver.inbox("/public").get(timeout=10))["data"]
        assert (change["work"], change["kind"]) == ("earlier", "removed")
        assert receiver.inbox("/hangs").qsize() == 1


def test_a_delivery_is_tried_again_until_it_arrives_and_its_failure_is_shown(
    wired, receiver, closed_port, monkeypatch
):
    monkeypatch.setattr(posting, "DELIVERY_SECONDS", 2)
    for url in (f"{receiver.url}/flaky", f"{receiver.url}/hangs", f"http://127.0.0.1:{closed_port}"):
        wired.create_webhook(WebhookRequest(url=url, events=["jobs.ended"]))
    wired.cancel(wired.submit(literal_book("sutra", SUTRA)).id)
    with gateway(wired) as client:
        tries = [receiver.inbox("/flaky").get(timeout=20)[1]["webhook-id"] for _ in range(3)]
        eventually(lambda: [bool(it.error) for it in wired.webhooks()] == [False, True, True])
        flaky, hanging, closed = client.get("/v2/webhooks").json()["items"]
        assert {it.name: it.samples[0].value for it in wired.backlog().collect()}[
            "tendrel_webhooks_failing"
        ] == 2
        assert [client.delete(f"/v2/webhooks/{closed['id']}").status_code for _ in range(2)] == [204, 404]
    assert (len(set(tries)), receiver.inbox("/flaky").qsize(), receiver.inbox("/elsewhere").qsize()) == (
        1,
        0,
        0,
    )
    assert ("within 2 s" in hanging["error"], "cannot be reached" in closed["error"]) == (True, True)
    assert "secret" not in flaky


def test_only_an_admin_sets_webhooks_and_no_backup_holds_them(
    wired, library_elsewhere, closed_port, tmp_path
):
    client, asked = gateway(wired), {"url": f"http://127.0.0.1:{closed_port}/events"}
    writer, admin = (bearer(wired, scope=scope) for scope in ("write", "admin"))
    assert [client.post("/v2/webhooks", json=asked, headers=it).status_code for it in (writer, admin)] == [
        403,
        201,
    ]
    assert client.get("/v2/webhooks", headers=writer).status_code == 403
    for url in ("file:///tmp/events", "localhost", f"http://name:password@127.0.0.1:{closed_port}"):
        assert client.post("/v2/webhooks", json={"url": url}, headers=admin).status_code == 422
    wired.back_up(tmp_path / "backup")
    library_elsewhere.restore(tmp_path / "backup")
    assert (len(wired.webhooks()), library_elsewhere.webhooks()) == (1, [])


def test_a_key_is_refused_once_it_has_expired_and_the_library_stays_shut(wired, monkeypatch):
    client, tomorrow = gateway(wired), datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)
    key = bearer(wired, scope="admin", expires_at=tomorrow)
    assert (
        datetime.fromisoformat(client.get("/v2/keys", headers=key).json()["items"][0]["expires_at"])
        == tomorrow
    )
    for moment in ("2001-01-01T00:00:00Z", "2999-01-01T00:00:00"):
        assert (
            client.post("/v2/keys", json={"name": "a", "expires_at": moment}, headers=key).status_code == 422
        )
    monkeypatch.setattr(time, "time", lambda: tomorrow.timestamp() + 1)
    assert "has expired" in client.get("/v2/works", headers=key).json()["detail"]
    assert client.get("/v2/works").status_code == 401


def test_only_the_named_sites_may_call_from_their_pages(library):
    client = gateway(library, cors_origins="HTTPS://Library.example:443/, http://localhost:3000")
    assert client.get("/v2/works", headers={"Origin": SITE}).status_code == 403, "the library has no keys yet"
    key = bearer(library)
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type",
    }
    for origin, allowed in ((SITE, SITE), ("https://other.example", None)):
        answers = (
            client.options("/v2/search", headers=asking | {"Origin": origin}),
            client.get("/v2/works", headers=key | {"Origin": origin}),
            client.get("/v2/works", headers={"Origin": origin}),
        )
        assert [it.headers.get("access-control-allow-origin") for it in answers] == [allowed] * 3
        assert [it.status_code for it in answers] == [200 if allowed else 400, 200, 401]
    assert "etag" in answers[1].headers["access-control-expose-headers"]


@pytest.mark.parametrize("origin", ["*", "https://*.example", "library.example", f"{SITE}/reader"])
def test_what_is_no_origin_is_refused_at_the_start(origin, examples):
    with pytest.raises(BadInputError, match="scheme and host alone"):
        gateway(examples, cors_origins=origin)


def test_an_unchanged_answer_is_not_sent_again(wired):
    wired.ingest([literal_book("sutra", SUTRA)])
    client, key = gateway(wired), bearer(wired)
    tag = client.get("/v2/works", headers=key).headers["etag"]
    wired.ingest([literal_book("hidden", SUTRA, access="restricted")])
    again = client.get("/v2/works", headers=key | {"If-None-Match": f'"other", W/{tag}'})
    assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", tag)
    assert client.get("/v2/works", headers={"If-None-Match": tag}).status_code == 401
    wired.describe("sutra", Details(title="燈"))
    assert client.get("/v2/works", headers=key | {"If-None-Match": tag}).json()["items"][0]["title"] == "燈"
    assert "etag" not in client.get("/v2/works/sutra/parallels/csv", headers=key).headers


def test_works_are_filtered_and_found_by_their_iri(wired, tmp_path):
    (tmp_path / "a.txt").write_text(SUTRA, encoding="utf-8")
    (tmp_path / "list.csv").write_text(
        f"id,external_id,author,access\na,{IRI},Kumārajīva,\nb,1234,,\n", encoding="utf-8"
    )
    verses = literal_book("b", EXAMPLES["ferry-verses"], category="verse", access="restricted", title="གྲུ་པ།")
    wired.ingest([verses, tmp_path / "a.txt", tmp_path / "list.csv"], passes=["literal"])
    assert (wired.work("b").external_id, wired.work("b").metadata) == (None, {"external_id": "1234"})
    client = gateway(wired)
    for where, expected in [
        ({"external_id": IRI}, "a"),
        ({"author": "KUMA\u0304RA"}, "a"),
        ({"language": ["zh", "bo"], "lacks_pass": "semantic"}, "ab"),
        ({"language": "bo", "category": "verse", "access": "Restricted", "title": "གྲུ"}, "b"),
        ({"language": "zh", "category": "verse"}, ""),
        ({"lacks_pass": "literal"}, ""),
    ]:
        assert "".join(it["id"] for it in client.get("/v2/works", params=where).json()["items"]) == expected
    statuses = [
        client.patch("/v2/works/b", json={"external_id": it}).status_code for it in (IRI, "MW 1", f"{IRI}2")
    ]
    assert statuses == [409, 422, 200]
