from itertools import pairwise

import pytest
from fastapi.testclient import TestClient

from tendrel.requests import KeyRequest, Mark
from tendrel.text.dates import period_of
from tendrel_cli.wiring import open_library
from tendrel_gateway.app import create_app
from tests.texts import literal_book, prose

FIRST, SECOND = (prose(40, seed).strip("，") for seed in "ab")
ROOT = f"𠀀{FIRST}。\n{prose(60, 'own')}\n{SECOND}。"
MARKS = [Mark(offset=offset, ref=f"folio {offset}") for offset in (0, 10, 20, 30)]


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    with open_library(tmp_path_factory.mktemp("charts")) as library:
        library.ingest(
            [
                literal_book("root", ROOT, date="500"),
                literal_book("old", FIRST, date="3rd century", category="sutra", marks=MARKS),
                literal_book("new", f"{SECOND}。{prose(60, 'new')}。{FIRST}", date="659", category="gloss"),
                literal_book("secret", FIRST[:25], date="700", category="gloss", access="restricted"),
            ]
        )
        yield library


def client_of(books, **key):
    secret = books.create_key(KeyRequest(name="test", **key)).secret
    return TestClient(create_app(books), "http://localhost/v1", headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture(scope="module")
def client(books):
    return client_of(books, labels=["restricted"])


def depths(books):
    spans = [it.source for it in books.all_parallels("root")]
    return [sum(it.start <= offset < it.end for it in spans) for offset in range(len(ROOT))]


def test_coverage_is_exact_with_a_bin_for_each_code_point(client, books):
    found = client.get("works/root/coverage", params={"bins": 20_000}).json()
    assert (found["depths"], max(found["depths"])) == (depths(books), 3)
    assert found["shares"] == [min(depth, 1) for depth in depths(books)]


def test_the_bins_of_a_range_hold_means(client, books):
    found = client.get("works/root/coverage", params={"start": 5, "end": 150, "bins": 7}).json()
    bins = [depths(books)[a:b] for a, b in pairwise(5 + 145 * place // 7 for place in range(8))]
    assert found["depths"] == pytest.approx([sum(it) / len(it) for it in bins], abs=1e-4)
    assert found["shares"] == pytest.approx([sum(map(bool, it)) / len(it) for it in bins], abs=1e-4)


def test_an_empty_range_has_no_bins_and_a_filter_counts(client):
    assert client.get("works/root/coverage", params={"start": len(ROOT)}).json()["depths"] == []
    assert client.get("works/root/coverage", params={"include": "old"}).json()["parallels"] == 1


def test_links_are_a_pairs_offsets_and_a_limit_keeps_the_longest(client, books):
    rows = [
        [it.source.start, it.source.end, it.target.start, it.target.end]
        for it in books.all_parallels("root")
        if it.target.work == "new"
    ]
    assert client.get("works/root/links/new").json() == {"total": 2, "rows": rows}
    longest = max(rows, key=lambda row: row[1] - row[0])
    assert client.get("works/root/links/new", params={"limit": 1}).json() == {"total": 2, "rows": [longest]}
    assert client.get("works/root/links/new", params={"end": 10}).json()["rows"] == rows[:1]


def test_shares_count_overlapping_parallels_once(client):
    def shares(by):
        items = client.get("works/root/shares", params={"by": by}).json()["items"]
        return [(it["name"], it["period"], it["works"], it["shared_characters"]) for it in items]

    both = len(FIRST) + len(SECOND)
    assert shares("work")[:2] == [("new", "later", 1, both), ("old", "earlier", 1, len(FIRST))]
    assert shares("category") == [("gloss", "later", 2, both), ("sutra", "earlier", 1, len(FIRST))]
    assert shares("period") == [("later", "later", 2, both), ("earlier", "earlier", 1, len(FIRST))]


def test_a_hidden_work_leaves_no_trace_in_a_chart(books):
    client = client_of(books)
    assert max(client.get("works/root/coverage").json()["depths"]) == 2
    assert [it["works"] for it in client.get("works/root/shares?by=category").json()["items"]] == [1, 1]
    for path in ("root/links/secret", "secret/coverage", "secret/shares", "secret/marks"):
        assert client.get(f"works/{path}").status_code == 404


def test_marks_begin_with_the_one_that_holds_and_default_to_lines(client):
    marks = client.get("works/old/marks", params={"start": 15, "end": 30}).json()["items"]
    assert marks == [mark.model_dump() for mark in MARKS[1:3]]
    lines = client.get("works/root/marks").json()["items"]
    assert [it["ref"] for it in lines] == ["root 1:1", "root 2:1", "root 3:1"]
    assert ROOT[lines[2]["offset"] :].startswith(SECOND)


@pytest.mark.parametrize(
    "path",
    ["coverage?bins=0", "coverage?start=9999", "links/new?limit=0", "shares?by=author", "marks?start=-1"],
)
def test_a_bad_parameter_is_refused(client, path):
    assert client.get(f"works/root/{path}").status_code == 422


def test_the_readers_files_need_no_key_and_the_caller_does(client, books):
    assert client.get("caller").json()["scope"] == "read"
    stranger = TestClient(create_app(books), "http://localhost")
    assert stranger.get("/v1/caller").status_code == 401
    for path, kind in (("/", "text/html"), ("/reader/main.js", "text/javascript")):
        headers = stranger.get(path).raise_for_status().headers
        assert headers["Content-Type"].startswith(kind)
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_work_is_earlier_or_later_only_if_the_dates_do_not_overlap():
    dates = "600", "601", "690-710", "701", "Tang"
    periods = ["earlier", "contemporary", "contemporary", "later", "undated"]
    assert [period_of(date, "7th century") for date in dates] == periods
    assert period_of("600", None) == "undated"
