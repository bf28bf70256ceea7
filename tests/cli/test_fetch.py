"""Against a local server that answers as GitHub does."""

import json
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import unquote

import httpx2
import pytest
from typer.testing import CliRunner

from tendrel.errors import BadInputError, NotFoundError, UnavailableError
from tendrel.formats.publishers import Downloads
from tendrel.requests import Book
from tendrel.runtime.progress import no_progress
from tendrel_cli.main import app
from tendrel_cli.wiring import open_library
from tests.shared.formats.samples import LINES, tei_lines

CBETA = ("T31n1585", "T08n0236a", "T08n0236b", "T05n0220a", "T06n0220b", "T07n0220c", "X01n0001")
SPANNING = ("J30nB270", "J31nB271", "J32nB271", "J33nB271", "J33nB272", "A099n1267", "A100n1267")
BEGUN = ["{D1-1}", "{D1-2}", "{D2}ཀ{D3}", "", "", "{D4}ཀ{D4a}", "{D5}", "{D6}", "{D7}", "{D9}", "{D8}", ""]
FILES = {
    f"cbeta-org/xml-p5/HEAD/{it[0]}/{it.partition('n')[0]}/{it}.xml": tei_lines(LINES, it).replace(
        'ed="T"', f'ed="{it[0]}"'
    )
    for it in CBETA + SPANNING
} | {
    f"Esukhia/derge-kangyur/HEAD/text/{number:03}_མདོ།.txt": f"[1a.1]{'ཁ་' * (number > 1)}{begun}ག་\n"
    for number, begun in enumerate(BEGUN, 1)
}
FILES["Esukhia/derge-kangyur/HEAD/text/013_དཀར་ཆག.txt"] = "[1a]དཀར་ཆག\n[2a.1]{D2}ཀ{D4b}ཁ\n"
PALI = ("mn/mn1", "mn/mn10", "sn/sn1/sn1.2", "sn/sn12/sn12.2", "sn/sn12/sn12.20", "kn/dhp/dhp1-20")
FILES |= {
    f"suttacentral/bilara-data/HEAD/root/pli/ms/sutta/{path}_root-pli-ms.json": json.dumps(
        {f"{path.rpartition('/')[2]}:1.1": "Evaṁ me sutaṁ— "}
    )
    for path in (*PALI, "kn/ud/vagga1/ud1.1", "kn/ud/vagga2/ud2.1")
}
SPENT = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3600)}
REFUSALS = {"spent": (403, SPENT), "hasty": (429, {"retry-after": "90"}), "shut": (403, {})}
"""By the first step of a path. They hold unless the token is `good`."""


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path[1:])
        step, token = path.partition("/")[0], self.headers["Authorization"]
        if step in REFUSALS and token != "Bearer good":
            status, headers = (401, {}) if token else REFUSALS[step]
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            return
        path = path.removeprefix(f"{step}/" * (step in REFUSALS))
        folder = path.removeprefix("repos/").replace("/contents/", "/HEAD/") + "/"
        inside = {name.removeprefix(folder).partition("/")[0] for name in FILES if name.startswith(folder)}
        listed = [{"name": name} for name in inside]
        body = FILES.get(path) or (listed and json.dumps(listed))
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write((body or "").encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def mirror():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def downloads(mirror, tmp_path):
    with httpx2.Client() as http:
        yield Downloads(http, tmp_path, mirror, no_progress)


def fetch(mirror, folder, *arguments):
    options = ["--mirror", mirror, "--data", str(folder), "--passes", "literal", "--format", "jsonl"]
    return CliRunner().invoke(app, ["fetch", *arguments, *options], catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "works", "licence"),
    [
        (["cbeta", "t1585", "T236"], {"T1585": 28, "T0236a": 28, "T0236b": 28}, "non-commercial"),
        (["cbeta", "J31nB271", "J32nB271"], {"JB271": 84}, "non-commercial"),
        (["kangyur", "D3"], {"D3": 12}, "public domain"),
    ],
)
def test_works_are_fetched_with_their_licence(mirror, tmp_path, arguments, works, licence):
    result = fetch(mirror, tmp_path, *arguments)
    assert {row["id"]: row["characters"] for row in map(json.loads, result.stdout.splitlines())} == works
    assert (result.exit_code, licence in result.stderr) == (0, True)


def test_a_fetch_leaves_a_users_own_work_alone_in_a_library_without_aliases(mirror, tmp_path):
    with open_library(tmp_path) as library:
        library.choose_method(aliases=False)
        library.submit(Book(id="T236a", text="佛"))
    for options in (["--dry-run"], ["--no-replace"]):
        lines = fetch(mirror, tmp_path, "cbeta", "T236a", *options).stdout.splitlines()
        assert [(row["work"], row["outcome"]) for row in map(json.loads, lines)] == [("T0236a", "new")]


@pytest.mark.parametrize(
    ("work", "files"),
    [
        ("T220", CBETA[3:6]),
        ("X01n0001", CBETA[6:]),
        *((it, SPANNING[1:4]) for it in SPANNING[1:4]),
        ("A100n1267", SPANNING[5:]),
    ],
)
def test_all_of_a_cbeta_works_files_are_found(downloads, work, files):
    [found] = downloads.cbeta(work).values()
    assert tuple(path.stem for path in found) == files


@pytest.mark.parametrize(
    ("work", "volumes"),
    [
        ("D1", [1, 2, 3]),
        ("D2", [3]),
        ("D3", [3, 4, 5, 6]),
        ("D4a", [6, 7]),
        ("D8", [11, 12]),
        ("D9", [10, 11]),
    ],
)
def test_every_volume_of_a_kangyur_work_is_found(downloads, work, volumes):
    assert [int(path.name[:3]) for path in downloads.kangyur(work)[work]] == volumes


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["cbeta", "T1585", "T1586"], NotFoundError),
        (["cbeta", "heart"], BadInputError),
        (["kangyur", "D99"], NotFoundError),
        (["kangyur", "D4b"], NotFoundError),
        (["cbeta", "J34nB271"], NotFoundError),
        (["kangyur", "T1"], BadInputError),
    ],
)
def test_a_wrong_id_stores_nothing(mirror, tmp_path, arguments, error):
    with pytest.raises(error, match=f"(?i){arguments[-1]}"):
        fetch(mirror, tmp_path / "library", *arguments)
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("spent", r"rate limit for this address is used up. Try again in \d+ min.*GITHUB_TOKEN"),
        ("hasty", "rate limit.*in 2 min"),
        ("shut", "403 Forbidden"),
    ],
)
def test_a_rate_limit_is_named_and_a_mirror_gets_no_token_unasked(
    mirror, tmp_path, monkeypatch, step, message
):
    monkeypatch.setenv("GITHUB_TOKEN", "good")
    with pytest.raises(UnavailableError, match=message):
        fetch(f"{mirror}/{step}", tmp_path, "cbeta", "T1585")


def test_a_token_lifts_the_limit_and_a_bad_one_is_not_shown(mirror, tmp_path):
    assert fetch(f"{mirror}/spent", tmp_path, "cbeta", "T1585", "--token", "good", "--dry-run").exit_code == 0
    for token in ("stale", "stale\nline"):
        with pytest.raises(BadInputError, match="token") as raised:
            fetch(f"{mirror}/spent", tmp_path, "cbeta", "T1585", "--token", token)
        assert "stale" not in str(raised.value)


def test_a_server_that_is_down_is_reported(closed_port, tmp_path):
    with pytest.raises(UnavailableError, match="clone the repository"):
        fetch(f"http://127.0.0.1:{closed_port}", tmp_path, "cbeta", "T1585")


@pytest.mark.parametrize(
    ("work", "texts"),
    [
        ("MN1", ["mn1"]),
        ("mn", ["mn10", "mn1"]),
        ("sn12.2", ["sn12.2"]),
        ("sn1", ["sn1.2"]),
        ("dhp5", ["dhp1-20"]),
        ("ud2.1", ["ud2.1"]),
    ],
)
def test_a_suttacentral_id_names_a_text_a_range_or_a_book(downloads, work, texts):
    assert list(downloads.suttacentral(work)) == texts


def test_a_sutta_is_fetched_as_pali(mirror, tmp_path):
    options = ["--mirror", mirror, "--passes", "literal", "--data", str(tmp_path), "--format", "jsonl"]
    work = json.loads(CliRunner().invoke(app, ["fetch", "suttacentral", "mn10", *options]).stdout)
    assert (work["id"], work["language"], work["tokens"]) == ("mn10", "pi", 5)
