import csv
import io
import json
import zipfile

import networkx
import openpyxl
import pytest
from fastapi.testclient import TestClient

from tendrel.requests import Book, Details, KeyRequest
from tendrel.runtime import notices
from tendrel_cli.wiring import open_library
from tendrel_gateway.app import create_app
from tests.shared.formats import samples
from tests.texts import prose

PASSAGE = prose(40, "shared")
FILES = {
    "canon/T09n0999.xml": samples.tei_lines(
        {"0007c11": "空谷燈喻經", "0007c12": PASSAGE, "0008a01": "觀無邊"}
    ),
    "canon/notes.txt": prose(20, "own") + PASSAGE,
    "canon/catalogue.csv": "id,title\nnotes,<註>\n",
    "001.txt": "[1a.1]{D1}བཀྲ་ཤིས་\n[1a.2]བདེ་ལེགས།\n[10a.1]ཆོས།",
    "pecha.zip": samples.zipped(samples.opf()),
}


def upload(client, files, **fields):
    parts = [("file", (name, it.encode() if isinstance(it, str) else it)) for name, it in files.items()]
    return client.post("uploads", files=parts, data={"passes": "literal"} | fields)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with open_library(tmp_path_factory.mktemp("files")) as library:
        assert upload(TestClient(create_app(library), "http://localhost/v1"), FILES).status_code == 202
        library.run_jobs()
        yield library


@pytest.fixture(scope="module")
def client(filled):
    return TestClient(create_app(filled), "http://localhost/v1")


def test_uploads_bring_ids_titles_and_layers(filled):
    titles = {work.id: work.title for work in filled.works()}
    assert titles == {"T0999": "空谷燈喻經", "notes": "<註>", "D1": None, "P1": "མར་མེ"}
    assert {it.layer: [(it.start, it.end)] for it in filled.layers("P1")} == samples.LAYERS


@pytest.mark.parametrize(
    ("files", "fields", "cause"),
    [
        ({"T09n0999.xml": "<TEI>"}, {}, "T09n0999.xml is broken XML"),
        ({"a.xml": '<!DOCTYPE TEI [<!ENTITY e "佛">]><TEI><text>&e;</text></TEI>'}, {}, "a.xml declares"),
        (samples.opf({"tsawa": [(0, 900)]}), {}, "P1/P1.opf/layers/v001/Tsawa.yml has a span"),
        ({"a/notes.txt": "佛", "b/notes.txt": "法"}, {}, "a/notes.txt and b/notes.txt would both"),
        ({"a.zip": samples.zipped({"notes.txt": "佛", "../b": ""})}, {}, "a.zip has a path outside"),
        ({"../notes.txt": "佛"}, {}, "The file name"),
        ({"notes.txt": "佛法".encode("big5")}, {}, "notes.txt is not UTF-8"),
        ({"notes.txt": "佛"}, {"encoding": "klingon"}, "'klingon' is no"),
        ({"a.txt": "佛", "b.txt": "法"}, {"id": "notes"}, "An id names one book"),
    ],
)
def test_a_refused_upload_changes_nothing(client, filled, files, fields, cause):
    before = filled.works(), filled.jobs()
    answer = upload(client, files, **fields)
    assert (answer.status_code, answer.json()["detail"][: len(cause)]) == (422, cause)
    assert (filled.works(), filled.jobs()) == before


def test_when_every_file_is_bad_each_is_named(client):
    files = {f"scan{number}.pdf": b"%PDF-1.7\n\xe2\xe3" for number in range(14)}
    detail = upload(client, files).json()["detail"]
    assert [name for name in files if f"{name} is a PDF" not in detail] == []


def test_a_span_over_several_lines_has_a_range_beside_its_ref(client):
    one, two = (client.get("citations", params={"ref": "T999 7c12", "lines": n}).json() for n in (1, 2))
    assert ("ref_range" in one, one["ref"], two["ref"]) == (False, "T09n0999_p0007c12", "T09n0999_p0007c12")
    assert two["ref_range"] == "T09n0999_p0007c12-0008a01"


def test_a_date_that_cannot_be_read_is_said_to_be_so_when_it_is_set(client):
    def warnings(answer):
        return "".join(notices.from_header(answer.raise_for_status().headers.get(notices.HEADER)))

    assert "'貞觀三年' is kept, but no year" in warnings(client.patch("works/D1", json={"date": "貞觀三年"}))
    assert not warnings(client.patch("works/D1", json={"date": "東晉 405"}))
    for files in ({"new.txt": "佛法", "a.csv": "id,date\nnew,唐\n"}, {"a.csv": "id,date\nD1,唐\n"}):
        assert "'唐' is kept" in warnings(upload(client, files, dry_run="true"))


def test_one_bad_file_does_not_stop_the_others_and_a_reader_may_not_upload(library):
    client = TestClient(create_app(library), "http://localhost/v1")
    good, bad = upload(client, {"a.txt": "佛法".encode("big5"), "b.txt": ""}, encoding="big5").json()["items"]
    assert (good["job"]["work"], bad["problem"]["status"]) == ("a", 422)
    client.headers["Authorization"] = f"Bearer {library.create_key(KeyRequest(name='reader')).secret}"
    assert upload(client, {"c.txt": "佛"}).status_code == 403


@pytest.mark.parametrize(
    ("ref", "text"),
    [
        ("T09n0999_p0007c12", PASSAGE),
        ("T999 p7c12", PASSAGE),
        ("CBETA 2024.R1, T09, no. 999, p. 7c12-14", PASSAGE),
        ("T999 7c12", PASSAGE),
        ("T0999_.09.0007c12-8a1", PASSAGE + "\n觀無邊"),
        ("Toh 1 f. 1a1-2", "བཀྲ་ཤིས་བདེ་ལེགས།"),
        ("T0999_p0008", "觀無邊"),
        ("D1 1a.2", "བདེ་ལེགས།"),
        ("D0001 10a", "ཆོས།"),
        ("P1 2:4", "པོ་ནི།"),
        ("T09n0999_p0007c13", None),
        ("T10n0999_p0007c12", None),
        ("D1 0a.1", None),
    ],
)
def test_a_citation_is_looked_up(client, ref, text):
    answer = client.get("citations", params={"ref": ref})
    assert (answer.json()["text"].strip() if answer.status_code != 404 else None) == text


@pytest.mark.parametrize(
    ("typed", "found"),
    [("shis bde", "ཤིས་བདེ"), ("Bde legs", "བདེ་ལེགས"), ("BDE LEGS", "བདེ་ལེགས"), ("观无边", "觀無邊")],
)
def test_a_query_may_be_in_wylie_or_in_simplified_characters(client, typed, found):
    [hit] = map(json.loads, client.post("search/jsonl", json={"text": typed}).text.splitlines())
    assert hit["target"]["text"] == found


def test_parallels_are_the_same_in_each_format(client):
    jsonl, table, xlsx = (client.get(f"works/T999/parallels/{form}") for form in ("jsonl", "csv", "xlsx"))
    [parallel] = client.get("works/T0999/parallels").json()["items"]
    [row] = csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))
    header, cells = openpyxl.load_workbook(io.BytesIO(xlsx.content)).active.values
    assert jsonl.json() == parallel
    assert row == {
        name: "" if cell is None else str(cell) for name, cell in zip(header, cells, strict=True)
    } | {"similarity": "1.0"}
    assert (row["source_ref"], row["target_text"]) == ("T09n0999_p0007c12", parallel["target"]["text"])
    assert client.get("works/absent/parallels/csv").status_code == 404


def test_the_network_is_graphml(client):
    graph = networkx.parse_graphml(client.get("network", params={"exclude": "D1"}).text)
    assert (set(graph), graph.nodes["notes"]["title"]) == ({"T0999", "notes", "P1"}, "<註>")
    assert set(graph.edges(data="parallels")) == {("T0999", "notes", 1), ("notes", "T0999", 1)}


@pytest.mark.parametrize("name", ["include", "exclude", "include_category", "exclude_category"])
def test_a_slip_in_the_networks_filter_gets_its_status(client, name):
    assert client.get("network", params={name: "absent"}).status_code == 404


@pytest.mark.parametrize("form", ["opf", "stam"])
def test_exported_layers_are_read_back(client, tmp_path, form):
    book = samples.read(tmp_path, {"a.zip": client.get(f"works/P1/layers/{form}").content})["P1"]
    assert (book.text, book.layers) == (samples.TIBETAN, samples.LAYERS)


def test_the_backends_table_of_contents_is_nested(client):
    archive = zipfile.ZipFile(io.BytesIO(client.get("works/P1/layers/backend").content))
    [chapter] = json.loads(archive.read("P1/table-of-contents.jsonl"))["sections"]
    [section] = chapter["subsections"]
    assert (chapter["title"], section["span"]) == (
        {"bo": "བཀྲ་ཤིས་ལེའུ།"},
        {"start": 14, "end": len(samples.TIBETAN)},
    )


def test_a_folder_of_over_a_thousand_files_is_taken_and_a_repeat_replaces_nothing(library):
    client = TestClient(create_app(library), "http://localhost/v1", headers={"Idempotency-Key": "first"})
    files = {f"canon/{number}.png": b"" for number in range(1100)} | {"canon/notes.txt": PASSAGE}
    [first] = upload(client, files).json()["items"]
    newer = library.submit(Book(id="notes", text=prose(20, "newer")))
    [repeat] = upload(client, files).json()["items"]
    assert (repeat["job"]["id"], library.job(newer.id).state) == (first["job"]["id"], "queued")


@pytest.fixture
def own(library):
    """A client of a library whose one work, `notes`, is public."""
    library.ingest([Book(id="notes", text=PASSAGE, passes=["literal"])])
    return TestClient(create_app(library), "http://localhost/v1")


def labels(library):
    return {work.id: work.access for work in library.works(pending=True)}


def test_a_catalogue_restricts_a_work_that_is_still_being_ingested_and_names_what_is_unused(own, library):
    upload(own, {"waiting.txt": "佛法"})
    rows = [["id", "access"], ["open", "public"], ["waiting", "Restricted"], ["absent", "staff"]]
    report = upload(own, {"in/目錄.xlsx": samples.workbook(A=rows), "in/a.pdf": b"%PDF\xff"}).json()
    assert labels(library) == {"notes": "public", "waiting": "restricted"}
    assert [(it["work"], it["line"]) for it in report["unmatched_rows"]] == [("absent", 4), ("open", 2)]
    assert [it["file"] for it in report["passed_over"]] == ["in/a.pdf"]


@pytest.mark.parametrize(
    ("files", "fields"),
    [
        ({"notes.txt": "", "a.csv": "id,access\nnotes,staff"}, {}),
        ({"notes.xml": "<TEI>", "a.csv": "id,access\nnotes,staff"}, {}),
        ({"notes.txt": "佛", "a.csv": "id,access\nnotes,staff", "b.xls": b"\xff"}, {}),
        ({"notes.txt": "佛", "a.csv": "id,access\nnotes,staff"}, {"replace": "false"}),
        ({"notes.txt": ""}, {"access": "staff"}),
        ({"a.jsonl": '{"id": "notes", "text": "佛", "access": "staff"}'}, {"replace": "false"}),
    ],
)
def test_a_refused_book_is_still_restricted(own, library, files, fields):
    *refusals, restricted = upload(own, files, **fields).json()["items"]
    assert (all(it["problem"] for it in refusals), restricted["access"]) == (True, "staff")
    assert (labels(library), library.text("notes").text) == ({"notes": "staff"}, PASSAGE)


@pytest.mark.parametrize("name", ["notes.xml", "redacted.xml"])
def test_a_refused_redaction_does_not_make_the_old_text_public(own, library, name):
    library.describe("notes", Details(access="staff"))
    assert "notes stays staff" in upload(own, {name: "<TEI>", "a.csv": "id,access\nnotes,public"}).text
    assert labels(library) == {"notes": "staff"}


def test_an_upload_that_fails_whole_still_names_every_cause_and_no_flag(own):
    files = {"in/a.txt": "佛", "in/list.txt": "id\taccess\na\tstaff".encode("utf-16"), "in/b.pdf": b""}
    detail = upload(own, files).json()["detail"]
    assert all(words in detail for words in ("in/list.txt is not UTF-8", "No book is taken", "in/b.pdf"))
    assert "--" not in detail


def test_a_small_zip_of_large_documents_is_refused_with_all_that_came_with_it(own, library):
    document = samples.word_of("<p><t>佛</t></p>" * 300_000)
    files = {"a.txt": "佛", "b.zip": samples.zipped({f"{n}.docx": document for n in range(12)})}
    assert (upload(own, files).status_code, labels(library)) == (413, {"notes": "public"})


def test_a_dry_run_says_what_the_upload_then_does(own, library):
    files = {"notes.txt": "佛法", "other.txt": "僧", "a.csv": "id,access\nnotes,staff"}
    before = library.works(pending=True), library.jobs()
    planned = [it["effect"] for it in upload(own, files, dry_run="true").json()["items"]]
    assert (library.works(pending=True), library.jobs()) == before
    assert [it["effect"] for it in upload(own, files).json()["items"]] == planned
    sizes = [(it["outcome"], it["previous_characters"], it["characters"]) for it in planned]
    assert sizes == [("replaced", len(PASSAGE), 2), ("new", None, 1)]


@pytest.mark.parametrize(
    ("route", "query", "status"),
    [
        ("works", "replace=false", 409),
        ("works", "dry_run=true", 422),
        ("works", "dryrun=true", 422),
        ("batches", "dry_run=true", 202),
        ("batches", "replace=false", 202),
        ("batches", "dry-run=true", 422),
        ("uploads", "dry_run=true", 422),
    ],
)
def test_no_text_is_replaced_against_a_callers_wish_however_it_is_spelt(own, library, route, query, status):
    book, before = {"id": "notes", "text": "佛法"}, library.jobs()
    bodies = {"works": {"json": book}, "batches": {"json": {"books": [book]}}}
    answer = own.post(
        f"{route}?{query}", **bodies.get(route, {"files": {"file": ("notes.txt", "佛法".encode())}})
    )
    assert (answer.status_code, library.jobs()) == (status, before)


def test_a_file_sent_again_keeps_a_corrected_title(own, library):
    files = {"a.xml": FILES["canon/T09n0999.xml"]}
    upload(own, files)
    library.describe("T0999", Details(title="燈經"))
    [again] = upload(own, files).json()["items"]
    library.run_jobs()
    assert (again["effect"]["kept_details"], library.work("T0999").title) == (["title"], "燈經")
