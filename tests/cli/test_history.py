"""The commands of a passage's history and of its witnesses, with the fields that scripts rely on."""

import json
from xml.etree import ElementTree

import pytest

from tendrel.language import letters_only
from tendrel_cli.wiring import open_library
from tests.cited import SUTRA, VERSE, citing_books
from tests.processes import rows, tendrel
from tests.texts import EXAMPLE_FOLDER, literal_book

REPRINT = SUTRA.replace("但看", "且觀")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with open_library(folder := tmp_path_factory.mktemp("history")) as library:
        library.ingest([*citing_books(), literal_book("reprint", REPRINT)])
    return "--data", folder


def test_a_trace_begins_with_the_earliest_work_and_ends_with_the_undated(data):
    places = rows("trace", VERSE, *data)
    assert [(it["target"]["work"], it["date"], it["score"] == 1) for it in places] == [
        ("sutra", "400", True),
        ("early", "600", True),
        ("late", "9th century", False),
        ("reprint", None, False),
    ]
    span = "{work}:{start}-{end}".format(**places[0]["target"])
    assert [it["target"] for it in rows("trace", "--span", span, *data)] == [it["target"] for it in places]
    assert "undated" in tendrel("trace", VERSE, *data).stdout


def test_cited_lists_what_the_library_has_and_what_it_lacks(data):
    names = rows("cited", "early", *data)
    assert [(it["name"], it["work"], it["count"]) for it in names] == [
        ("燈喻經", "sutra", 2),
        ("海月論", None, 1),
    ]
    assert [it["name"] for it in rows("cited", "early", "--status", "lacking", *data)] == ["海月論"]


def test_a_collation_holds_each_letter_of_its_witnesses_once(data):
    table = rows("collate", "sutra", "reprint", *data)
    for work, text in (("sutra", SUTRA), ("reprint", REPRINT)):
        spans = filter(None, (row["readings"][work] for row in table))
        assert letters_only("".join(span["text"] for span in spans)) == letters_only(text)


def test_a_collation_is_written_in_the_format_of_its_suffix(data, tmp_path):
    for name in ("apparatus.xml", "table.json", "synopsis.csv"):
        assert tendrel("collate", "sutra", "reprint", "--output", tmp_path / name, *data).returncode == 0
    [entry] = ElementTree.parse(tmp_path / "apparatus.xml").findall(".//{*}app")
    assert [reading.text for reading in entry] == ["但看", "且觀"]
    assert json.loads((tmp_path / "table.json").read_text(encoding="utf-8"))["witnesses"] == [
        "sutra",
        "reprint",
    ]
    assert "但看,且觀" in (tmp_path / "synopsis.csv").read_text(encoding="utf-8-sig")


def test_a_witness_that_shares_too_little_is_named(data):
    result = tendrel("collate", "sutra", "reprint", "late:0-100", *data)
    assert (result.returncode > 0, "late shares too little" in result.stderr) == (True, True)


def test_a_reprint_is_a_duplicate_and_its_text_is_drawn_on(data):
    assert [(it["work"], it["relation"]) for it in rows("contents", "reprint", *data)] == [
        ("sutra", "duplicates")
    ]
    assert [(it["source"]["text"][:4], it["count"]) for it in rows("quoted", "sutra", "--top", 1, *data)] == [
        ("譬如深谷", 2)
    ]
    drawn = tendrel("network", *data).stdout
    assert all(work in drawn for work in ("sutra", "early", "late"))


def test_a_glossary_is_written_as_a_spreadsheet(tmp_path):
    data, works = ("--data", tmp_path / "library"), ("lamp-sutra", "lamp-translation")
    rows("ingest", *(EXAMPLE_FOLDER / f"{work}.txt" for work in works), "--passes", "vectors", *data)
    assert "align some first" in tendrel("glossary", "燈", *data).stderr
    rows("align", *works, *data)
    tendrel("glossary", "燈", "--output", tmp_path / "terms.csv", *data)
    assert "燈,lamp-translation,bo,མར་མེ," in (tmp_path / "terms.csv").read_text(encoding="utf-8-sig")
