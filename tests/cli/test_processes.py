"""Several processes on one library, and processes that are killed."""

import signal

import httpx2
import psutil
import pytest

from benchmarks.measuring import serving
from tendrel.requests import Book
from tendrel_cli.wiring import open_library
from tests.processes import PATIENCE, eventually, have_ended, rows, start
from tests.texts import EXAMPLE_FOLDER, EXAMPLES, everything, quoting_books

TEXTS = quoting_books(30)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for work, text in TEXTS.items():
        (folder / f"{work}.txt").write_text(text, encoding="utf-8")
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with open_library(tmp_path_factory.mktemp("undisturbed")) as library:
        library.ingest(Book(id=work, text=text) for work, text in TEXTS.items())
        return everything(library, kind="literal")


@pytest.mark.parametrize(
    ("stage", "how"),
    [("literal", signal.SIGKILL), ("vectors", signal.SIGINT)],
)
@pytest.mark.slow
def test_an_interrupted_ingest_resumes(library, tmp_path, files, undisturbed, stage, how):
    command = "ingest", *files, "--data", tmp_path / "library"
    with start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert f"{stage}...\n" in process.stderr
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert all("literal" in work.passes for work in library.works())

    assert {tuple(row["passes"]) for row in rows(*command)} == {("literal", "vectors", "semantic")}
    assert everything(library, kind="literal") == undisturbed


@pytest.mark.slow
def test_two_ingests_at_once_find_each_other(library, tmp_path, files, undisturbed):
    processes = [start("ingest", *part, "--data", tmp_path / "library") for part in (files[:20], files[10:])]
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    assert everything(library, kind="literal") == undisturbed


@pytest.mark.slow
def test_commands_work_beside_the_gateway_and_its_worker_ends_with_it(tmp_path):
    with (
        serving(tmp_path) as (server, url),
        httpx2.Client(base_url=url, trust_env=False, timeout=PATIENCE) as client,
    ):
        accepted = client.post("/v1/works", json={"id": "sutra", "text": EXAMPLES["lamp-sutra"]})
        rows("ingest", EXAMPLE_FOLDER / "lamp-retranslation.txt", "--data", tmp_path)
        eventually(lambda: client.get(accepted.headers["Location"]).json()["state"] == "done")

        related = client.get("/v1/works/sutra/related").json()["items"]
        assert [row["work"] for row in related] == ["lamp-retranslation"]
        line = "譬如深谷，千歲無光，有人持燈，暫入其中"
        assert client.post("/v1/search", json={"text": line}).json()["items"] == rows(
            "search", line, "--data", tmp_path
        )

        children = psutil.Process(server.pid).children(recursive=True)
        assert children
        server.kill()
        eventually(lambda: have_ended(children), 30)
