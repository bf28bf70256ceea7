"""Witnesses as one table of readings, and its files."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest

import tendrel
from benchmarks.readings import missed, plant, rebuilt
from tendrel.api.exports import export_collation
from tendrel.errors import BadInputError, ConflictError, IncompleteWarning, TooLargeError
from tendrel.formats.collations import CollationExport
from tests.texts import EXAMPLES, literal_book, prose
from tests.translated import SANSKRIT_VERSES

pytestmark = pytest.mark.slow_in_the_suite

PARTS = [f"{prose(60, part).strip('，')}。" for part in range(5)]
TEXTS = {
    "base": f"{PARTS[0]}觀身猶如虛空，無有所說。{PARTS[1]}{PARTS[2]}{PARTS[3]}=1+1<b>{PARTS[4]}",
    "swapped": f"{PARTS[0]}觀身猶如空虛，無有所説。{PARTS[1]}{PARTS[3]}=1+1<b>{PARTS[4]}",
    "moved": f"{PARTS[0]}觀身猶如虛空，無有所說。{PARTS[2]}{PARTS[3]}=1+1<b>{PARTS[4]}{PARTS[1]}",
}
TEI = {"": "http://www.tei-c.org/ns/1.0"}


@pytest.fixture
def starting_books():
    return [literal_book(work, text) for work, text in TEXTS.items()]


def texts_of(row):
    return tuple(span and span.text for span in row.readings.values())


def test_readings_are_whole_words_with_spellings_omissions_and_moved_sections(library):
    rows = list(library.collate(list(TEXTS)))
    differing = [(it.kind, *texts_of(it)) for it in rows if it.kind != "agreement"]
    assert differing == [
        ("variant", "虛空", "空虛", "虛空"),
        ("spelling", "說。", "説。", "說。"),
        ("moved", PARTS[1], PARTS[1], None),
        ("omission", PARTS[2], None, PARTS[2]),
        ("moved", None, None, PARTS[1]),
    ]
    assert {work: rebuilt(rows, work) for work in TEXTS} == TEXTS
    assert [it.moved["moved"].text for it in rows if "moved" in it.moved] == [PARTS[1]]
    hidden = library.collate(list(TEXTS), spelling=False, differing=True)
    assert [it.kind for it in hidden] == ["variant", "moved", "omission", "moved"]


def test_each_file_holds_every_witness_whole(library):
    def content(form):
        return b"".join(export_collation(library, list(TEXTS), CollationExport(form))).decode("utf-8-sig")

    body = ElementTree.fromstring(content("tei")).find(".//ab", TEI)
    for number, text in enumerate(TEXTS.values(), 1):
        own = ((it, next(r for r in it if f"#w{number}" in r.get("wit").split())) for it in body)
        assert body.text + "".join((reading.text or "") + (app.tail or "") for app, reading in own) == text
    table = json.loads(content("collatex"))["table"]
    assert ["".join(it["t"] for segment in table for it in segment[n]) for n in range(3)] == [*TEXTS.values()]
    rows = list(csv.DictReader(io.StringIO(content("csv"))))
    assert [it["swapped"] for it in rows if it["kind"] == "variant"] == ["空虛"]


def test_planted_readings_are_recovered(library):
    copies, sites = plant(prose(4000, "planted"), "zh", 5, seed=0)
    works = [job.work for job in library.ingest(literal_book(f"copy-{n}", it) for n, it in enumerate(copies))]
    rows = list(library.collate(works))
    assert len(missed(sites, rows, "zh")) <= 0.05 * len(sites)
    assert [rebuilt(rows, work) for work in works] == copies


def test_rival_translations_go_by_sentence_in_one_language_or_two(library):
    works = ["lamp-sutra", "lamp-retranslation", "lamp-translation"]
    library.ingest(literal_book(work, EXAMPLES[work]) for work in works)
    with pytest.warns(IncompleteWarning, match="rows are sentences"):
        library.collation(works[:2])
    with pytest.raises(ConflictError, match="Align it with lamp-sutra"):
        library.collate(works)
    library.finish([library.align(works[0], works[2])])
    rows = list(library.collate(works))
    assert [rebuilt(rows, work) for work in works] == [EXAMPLES[work] for work in works]
    [row] = (it for it in rows if "譬如深谷" in (texts_of(it)[0] or ""))
    assert ("千" in texts_of(row)[1], "ལོ་སྟོང" in texts_of(row)[2]) == (True, True)


def test_a_stranger_and_a_passed_limit_are_named_at_once(library):
    library.ingest([literal_book("stranger", prose(300, "other"))])
    with pytest.raises(BadInputError, match="stranger shares too little"):
        library.collate(["base", "swapped", "stranger"])
    with pytest.raises(TooLargeError, match="from 2 to 50"):
        library.collate([f"copy-{n}" for n in range(51)])
    with pytest.raises(BadInputError, match="named twice"):
        library.collate(["base", "base"])


def test_two_parts_of_one_work_are_witnesses_with_their_ranges_as_names(library):
    cut, end = len(TEXTS["base"]), len(TEXTS["base"] + TEXTS["swapped"])
    library.ingest([literal_book("volume", TEXTS["base"] + TEXTS["swapped"])])
    names = [f"volume:0-{cut}", f"volume:{cut}-{end}"]
    rows = list(library.collate(names))
    assert [rebuilt(rows, name) for name in names] == [TEXTS["base"], TEXTS["swapped"]]
    assert [texts_of(it) for it in rows] == [texts_of(it) for it in library.collate(["base", "swapped"])]
    written = json.loads(b"".join(export_collation(library, names, CollationExport.COLLATEX)))
    assert written["witnesses"] == names
    tei = ElementTree.fromstring(b"".join(export_collation(library, names, CollationExport.TEI)))
    assert [it.get("n") for it in tei.iterfind(".//witness", TEI)] == names
    assert json.loads(tendrel.table(rows)["readings"][0].as_py())[names[1]]["start"] == cut
    with pytest.warns(IncompleteWarning, match=f"volume has only {end:,} code points"):
        assert library.collation([names[0], f"volume:{cut}-99999"]).witnesses[1].name == names[1]


@pytest.mark.parametrize("words", [("hi", "jīvitam"), ("paścādanuśayanirdeśaḥ", "guṇākhyānapūrvakam")])
def test_words_that_change_places_are_a_variant_though_their_letters_are_the_same(library, words):
    readings = " ".join(words), " ".join(words[::-1])
    library.ingest(
        literal_book(work, " ".join(SANSKRIT_VERSES).replace("mārgaṃ", reading), language="sa")
        for work, reading in zip(("one", "other"), readings, strict=True)
    )
    rows = library.collate(["one", "other"], differing=True)
    assert [(it.kind, *texts_of(it)) for it in rows] == [("variant", *readings)]
