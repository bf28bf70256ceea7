"""The suite as `make up` runs it: real Redis, PostgreSQL, Celery workers and gRPC servers."""

import json
import random
import re
import signal
import subprocess
import sys
import time
from itertools import zip_longest
from pathlib import Path

import httpx2
import pytest
from redis import Redis

from benchmarks.chaos import SPANS, short_books
from benchmarks.driving import compare
from deploy.local import SERVICES, TAGGERS
from tendrel.errors import UnavailableError
from tendrel.layers import quotations
from tendrel.layers.tagging import tag_text
from tendrel.options import Layer
from tendrel.requests import Book, KeyRequest, Query
from tendrel.settings import Settings
from tendrel_cli.wiring import open_context
from tendrel_tagger.service import TaggerService
from tendrel_worker.app import create_app
from tendrel_worker.dispatcher import Dispatcher
from tests.books import TREATISE, labelled
from tests.processes import eventually, rows
from tests.texts import EXAMPLE_FOLDER, EXAMPLES, INDIC_EXAMPLES, literal_book, partners

pytestmark = pytest.mark.slow

DEPLOY = Path(__file__).parents[2] / "deploy"
SUTRA, COMMENTARY = (Book(id=name, text=EXAMPLES[f"lamp-{name}"]) for name in ("sutra", "commentary"))


@pytest.fixture
def http(suite):
    with httpx2.Client(base_url=suite.url, trust_env=False, timeout=120) as opened:
        yield opened


def is_done(client, job):
    return client.job(job.id).state == "done"


def test_the_suite_finds_what_the_embedded_library_finds(client, library, canon):
    books = short_books(20) + [Book(id=work, text=text) for work, text in canon("T0474", "T0475").items()]
    library.ingest(books)
    assert {job.state for job in client.ingest(random.Random(0).sample(books, len(books)))} == {"done"}
    agreement = compare(library, client)
    assert min(agreement.literal, agreement.semantic) > 100
    assert (agreement.differing, agreement.same_share >= 0.9) == ([], True)


def test_the_longest_book_goes_in_through_the_gateway_in_chunks(client, suite, canon):
    [text] = canon("D8").values()
    [job] = client.ingest([literal_book("D8", text)])
    assert (job.state, client.work("D8").characters) == ("done", len(text))
    assert client.text("D8", len(text) - 50).text == text[-50:]
    assert client.parallels("D8").total > 1000
    chunks = {
        line["chunk"] for name in suite.workers for line in log_of(suite, name) if line.get("work") == "D8"
    }
    assert len(chunks) > 2


def test_the_command_is_a_client_of_the_gateway(client, suite, examples_folder):
    assert len(rows("ingest", EXAMPLE_FOLDER, "--url", suite.url)) == len([*EXAMPLES, *INDIC_EXAMPLES])

    def without_revisions(found):
        return re.sub(r'"revision": \d+', "", json.dumps(found))

    for command in (
        ("parallels", "lamp-sutra", "--kind", "literal"),
        ("search", "燈"),
        ("formulas", "ferry-verses", "--min-count", 2),
    ):
        remote, embedded = rows(*command, "--url", suite.url), rows(*command, "--data", examples_folder)
        assert without_revisions(remote) == without_revisions(embedded) != "[]"
    assert {row["state"] for row in rows("--url", suite.url, "reprocess", "literal")} == {"done"}
    assert {row["work"] for row in rows("changes", "--url", suite.url)} == {*EXAMPLES, *INDIC_EXAMPLES}


def test_a_job_accepted_while_redis_is_down_still_runs(client, suite):
    suite.stop("redis", how=signal.SIGKILL)
    job = client.submit(SUTRA)
    suite.start("redis")
    eventually(lambda: is_done(client, job), 60)


def test_a_job_whose_message_is_lost_still_runs(client, suite, monkeypatch):
    suite.stop(*suite.workers)
    job, url = client.submit(SUTRA), suite.environment["TENDREL_REDIS_URL"]
    for name, value in suite.environment.items():
        monkeypatch.setenv(name, value)
    context, redis = open_context(Settings()), Redis.from_url(url)
    dispatcher = Dispatcher(context, create_app(context, url), ["tokens"])
    dispatcher.dispatch()
    context.database.close()
    assert redis.llen("tokens") == 1
    redis.flushall()
    suite.start(suite.workers[0])
    eventually(lambda: is_done(client, job), 60)


def test_taggers_go_from_none_to_two_to_one_in_the_middle_of_a_book(client, suite, http):
    def calls(name):
        return sum(line["message"] == "Tagger/Tag OK" for line in log_of(suite, name))

    suite.stop("tagger")
    book = Book(id="long", text=labelled(0, paragraphs=20_000).text, passes=["literal", "layers"])
    job, before = client.submit(book), calls("tagger")
    eventually(lambda: "tagger" in (client.job(job.id).error or ""))
    assert (
        client.work("long").passes,
        http.post("/v1/annotations", json={"text": TREATISE}).status_code,
    ) == (["literal"], 503)
    time.sleep(4)
    assert (client.job(job.id).stage, client.job(job.id).attempts) == ("layers", 1)

    suite.stop(*suite.workers)  # or the first tagger to be ready might do it all
    suite.start(*TAGGERS)
    suite.start(suite.workers[0])
    eventually(lambda: calls("tagger") > before and calls("tagger-2"))
    suite.stop("tagger-2", how=signal.SIGKILL)
    assert client.job(job.id).stage == "layers"
    assert client.finish([job])[0].state == "done"
    expected, _ = tag_text(TaggerService(Settings()), book.text, list(Layer), may_leave=False)
    tagged = [it for it in client.layers("long", SPANS) if it.model != quotations.MODEL]  # the rules add some
    pairs = zip_longest([(it.layer, it.start, it.end) for it in tagged], [it[:3] for it in expected.rows()])
    assert [pair for pair in pairs if pair[0] != pair[1]][:3] == []


@pytest.mark.parametrize("service", [name for name in SERVICES if name != "tagger"])
def test_with_one_service_down_the_routes_that_do_not_need_it_work(client, suite, http, service):
    client.ingest([SUTRA, COMMENTARY])
    query = Query(text="朝夕搖船送人渡河")
    suite.stop(service, how=signal.SIGKILL)

    assert partners(client, "sutra") == {"commentary"}
    assert http.get("/readyz").json()["parts"] == {"store": True} | {
        name: name != service for name in SERVICES
    }
    refusal = http.post("/v1/search", json={"text": query.text})
    assert (refusal.status_code, service in refusal.json()["detail"]) == (503, True)
    client.remove("commentary")
    job = client.submit(Book(id="rival", text=EXAMPLES["lamp-retranslation"]))
    assert service in eventually(lambda: client.job(job.id).error, 60)

    suite.start(service)
    eventually(lambda: is_done(client, job), 60)
    assert partners(client, "rival") == {"sutra"}
    eventually(lambda: all(http.get("/readyz").json()["parts"].values()), 60)


def test_with_the_store_down_the_gateway_is_alive_but_not_ready(client, suite, http):
    suite.stop("postgres")
    assert [http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    with pytest.raises(UnavailableError, match="store"):
        client.works()
    suite.start("postgres")
    eventually(lambda: http.get("/readyz").is_success, 60)
    assert client.ingest([SUTRA])[0].state == "done"


def test_a_request_id_shows_in_every_services_log(client, suite, http):
    client.ingest([SUTRA])
    accepted = http.post(
        "/v1/works", json={"id": "traced", "text": TREATISE}, headers={"X-Request-ID": "trace-7"}
    )
    client.finish([client.job(accepted.json()["id"])])

    def tracing():
        names = ("gateway", *suite.workers, *SERVICES)
        return {
            line["service"]
            for name in names
            for line in log_of(suite, name)
            if line["request_id"] == "trace-7"
        }

    assert eventually(tracing) == {"gateway", "worker", *SERVICES}


def test_a_message_that_is_taken_as_redis_dies_leaves_room_for_the_next(suite):
    with create_app(None, suite.environment["TENDREL_REDIS_URL"]).connection() as connection:
        queue = connection.SimpleQueue("probe")
        queue.channel.basic_qos(prefetch_count=1)
        queue.put("a message")
        message = queue.get_nowait()
        assert not queue.channel.qos.can_consume()
        suite.stop("redis", how=signal.SIGKILL)
        try:
            message.ack()
        finally:
            suite.start("redis")
        assert queue.channel.qos.can_consume()


def test_the_alerts_and_the_dashboard_use_metrics_that_the_processes_have(client, suite, http):
    client.ingest([SUTRA, COMMENTARY, Book(id="treatise", text=TREATISE)])
    scraped = {
        name: http.get(f"http://127.0.0.1:{suite.port(f'{name}-metrics')}/metrics").text
        for name in ("gateway", *suite.workers, *SERVICES)
    }
    assert all("tendrel_rpc_requests_total{" in scraped[name] for name in SERVICES)
    offered = set(re.findall(r"^(\w+)[{ ]", "\n".join(scraped.values()), re.MULTILINE))
    # This suite has no Qdrant server, and no bucket. The bucket's own tests read its metric.
    assert "# TYPE tendrel_dependency_up gauge" in scraped["index"]
    offered |= {"tendrel_dependency_up", "tendrel_bucket_up"}
    for file in ("prometheus/alerts.yml", "grafana/dashboard.json"):
        used = set(re.findall(r"\b(?:tendrel|process)_\w+", (DEPLOY / file).read_text()))
        assert len(used) > 5
        assert used <= offered


def test_schemathesis_finds_no_server_error(client, suite, tmp_path):
    """The last here, since it makes keys."""
    client.ingest([SUTRA.model_copy(update={"id": "T1585"}), COMMENTARY])
    key = client.create_key(KeyRequest(name="fuzzing", scope="admin")).secret
    options = ["--checks=not_a_server_error,response_schema_conformance", "--max-examples=8", "--seed=0"]
    options += [
        "--generation-database=none",
        "--exclude-operation-id=revoke_key",
        f"--header=Authorization: Bearer {key}",
    ]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{suite.url}/openapi.json", *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-8000:]
    assert not [line for line in log_of(suite, "gateway") if line["message"].endswith((" 429", " 500"))]


def log_of(suite, name):
    return [json.loads(line) for line in suite.log(name).read_text().split("\n") if line.startswith("{")]
