import json

import pytest
from fastapi.testclient import TestClient

from tendrel.requests import Book
from tendrel_gateway.app import create_app
from tests.texts import EXAMPLES


@pytest.fixture
def client(library):
    return TestClient(create_app(library), "http://localhost/v1")


@pytest.fixture(scope="module")
def reader(examples):
    return TestClient(create_app(examples), "http://localhost/v1")


def test_a_book_is_submitted_followed_changed_and_removed(client, library):
    work, text = "bdr:MW1 #1?", EXAMPLES["lamp-sutra"].replace("\n", "\r\n")
    path = "works/bdr:MW1%20%231%3F"
    accepted = client.post("works", json={"id": work, "text": text, "title": "<b>燈</b>"})
    job = accepted.headers["Location"].removeprefix("/v1/")
    assert (accepted.status_code, client.get(job).json()["state"]) == (202, "queued")
    assert client.get(path).status_code == 404

    assert library.run_jobs()
    assert client.get(job).json()["passes_done"] == ["literal", "vectors", "semantic"]
    assert client.get(f"{path}/text").json()["text"] == text
    changed = client.patch(path, json={"date": "650"}).json()
    assert (changed["id"], changed["title"], changed["date"]) == (work, "<b>燈</b>", "650")
    assert client.get("works").json() == {"items": [changed], "total": 1, "next_cursor": None}
    assert client.delete(path).status_code == 204
    assert client.get("works").json()["total"] == 0


def test_a_batch_goes_on_past_a_bad_book_and_can_be_repeated(client):
    texts = [("good", "佛法僧"), ("bad", "lorem"), ("twice", "佛"), ("twice", "法")]
    batch = {"books": [{"id": work, "text": text} for work, text in texts]}
    first, again = (client.post("batches", json=batch, headers={"Idempotency-Key": "1"}) for _ in range(2))
    good, *refused = first.json()["items"]
    assert (first.status_code, good["job"]["state"], again.json()) == (202, "queued", first.json())
    assert [item["problem"]["status"] for item in refused] == [422] * 3
    [listed] = client.get("jobs", params={"state": "queued"}).json()["items"]
    assert (listed | {"seconds_left": None}, listed["seconds_left"] > 0) == (good["job"], True)


def test_parallels_are_filtered_sorted_and_paged(reader):
    where = {"include": ["lamp-commentary", "lamp-retranslation"], "kind": "literal", "sort": "length"}
    first = reader.get("works/lamp-sutra/parallels", params=where | {"limit": 2}).json()
    rest = reader.get("works/lamp-sutra/parallels", params=where | {"cursor": first["next_cursor"]}).json()
    lengths = [row["length"] for row in first["items"] + rest["items"]]
    assert (len(first["items"]), first["total"], rest["next_cursor"]) == (2, len(lengths), None)
    assert lengths == sorted(lengths, reverse=True)
    fields = {"work", "revision", "start", "end", "text", "ref", "ref_range"}
    assert fields == first["items"][0]["target"].keys()


def test_search_is_paged_with_a_true_total(reader, examples):
    first = reader.post("search", json={"text": "燈", "limit": 3}).json()
    rest = reader.post("search", json={"text": "燈", "cursor": first["next_cursor"]}).json()
    assert first["total"] == sum(text.count("燈") for text in EXAMPLES.values())
    assert [hit["rank"] for hit in first["items"] + rest["items"]] == list(range(1, first["total"] + 1))


def test_related_works_and_formulas_are_listed(reader):
    related = reader.get("works/lamp-sutra/related", params={"kind": "literal"}).json()
    assert [row["work"] for row in related["items"]] == ["lamp-commentary"]
    formulas = reader.get("works/ferry-verses/formulas", params={"min_count": 2}).json()
    assert formulas["total"] > 0
    assert {row["count"] for row in formulas["items"]} == {2}


def test_many_queries_are_answered_each_with_its_hits_or_its_problem(reader):
    queries = [{"text": text, "to": "bo", "top": 2} for text in ("有人持燈，暫入其中", "lamp")]
    found, refused = reader.post("searches", json={"queries": queries}).json()["items"]
    assert found["hits"]["items"][0]["target"]["work"] == "lamp-translation"
    assert refused["problem"]["status"] == 422


def test_two_works_are_matched_aligned_and_exported(client, library):
    for work in ("lamp-sutra", "lamp-translation", "ferry-verses"):
        client.post("works", json={"id": work, "text": EXAMPLES[work], "passes": ["vectors"]})
    library.run_jobs()
    other = client.get("works/lamp-sutra/counterparts").json()["items"][0]["work"]
    accepted = client.put(path := f"works/lamp-sutra/alignments/{other}")
    assert (other, accepted.status_code, accepted.json()["state"]) == ("lamp-translation", 202, "queued")

    library.run_jobs()
    [summary], page = client.get("works/lamp-sutra/alignments").json()["items"], client.get(path).json()
    assert page["total"] == summary["pairs"] + summary["omissions"]
    assert client.get(f"{path}/tsv").text.count("\n") == page["total"] + 1
    assert client.get(f"{path}/tmx").text.count("<tu>") == summary["pairs"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "detail"),
    [
        ("GET", "works/lamp-sutr", None, 404, "Did you mean lamp-sutra"),
        ("GET", "jobs/1", None, 404, "no job"),
        ("GET", "nowhere", None, 404, "Not Found"),
        ("GET", "works/lamp-sutra/parallels?min_similarity=2", None, 422, "min_similarity"),
        ("GET", "works/lamp-sutra/parallels?min_lenght=2", None, 422, "min_lenght"),
        ("GET", "works/lamp-sutra/parallels?cursor=%E4%BD%9B", None, 422, "cursor"),
        ("GET", "works/lamp-sutra/text?start=9999", None, 422, "no range"),
        ("GET", "works/lamp-sutra/text?strat=9", None, 422, "strat"),
        ("GET", "works/lamp-sutra/alignments/lamp-translation", None, 404, "not been aligned"),
        ("PUT", "works/lamp-sutra/alignments/lamp-commentary", None, 422, "both in Chinese"),
        ("PATCH", "works/lamp-sutra", {"metadata": json.loads('{"a":' * 40 + "1" + "}" * 40)}, 422, "deep"),
        ("POST", "works", {"id": "a/b", "text": "佛"}, 422, "slash"),
        ("POST", "works", {"id": "a", "text": "lorem"}, 422, "no Chinese or Tibetan"),
        ("POST", "works", {"id": "a", "text": "佛", "marks": [{"offset": 5, "ref": ""}]}, 422, "marks"),
        ("POST", "search", {"text": "佛" * 2_000_001}, 413, "limit"),
    ],
)
def test_errors_are_problems_that_name_the_cause(reader, method, path, body, status, detail):
    answer = reader.request(method, path, json=body)
    assert (answer.status_code, answer.headers["Content-Type"]) == (status, "application/problem+json")
    assert detail in answer.json()["detail"]


def test_half_of_a_surrogate_pair_is_refused(reader):
    answer = reader.post(
        "works", content=rb'{"id": "a", "text": "\u4f5b\ud840"}', headers={"Content-Type": "application/json"}
    )
    assert answer.status_code == 422


def test_the_examples_of_the_openapi_document_work(client, library):
    paths = client.get("http://localhost/openapi.json").json()["paths"]
    library.ingest([Book(id="tibetan", text="མཚན་མོ་མར་མེ་ཐོགས་ཏེ་ལུང་སྟོང་དུ་ཞུགས་སོ")])
    for path in ("works", "search"):
        content = paths[f"/v1/{path}"]["post"]["requestBody"]["content"]["application/json"]
        for example in content["schema"]["examples"]:
            answer = client.post(path, json=example).raise_for_status().json()
            assert library.run_jobs() if path == "works" else answer["total"] == 1
