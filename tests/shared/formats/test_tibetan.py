import json
from unicodedata import normalize

import pytest

from tendrel.errors import IncompleteWarning
from tendrel.formats.books import Delivery
from tendrel.lang.bo.romanisation import is_wylie, to_tibetan
from tests.shared.formats.samples import (
    LAYERS,
    TEXT_FILES,
    TIBETAN,
    by_line,
    epub,
    marked,
    opf,
    read,
    save,
    stam,
    zipped,
)

VOLUMES = {
    "text/009.txt": "[1a]\n[1a.1]{D7}ཀ་(ཁ,ག)་ \n[1a.2]{ང་,ཅ་}[ཆ་]#ཇ། {D7a}ཉ་\n",
    "text/010.txt": "[1b] \n  \n[1b.1]ཏ། \n[2xa.1]{D8}{D8-1}ཐ། {D8-2}ད།\n",
}


def test_derge_volumes_are_cut_into_works_that_cross_them(tmp_path):
    assert {work: by_line(book) for work, book in read(tmp_path, VOLUMES).items()} == {
        "D7": {"D7 1a.1": "ཀ་ཁ་", "D7 1a.2": "ང་ཆ་ཇ། "},
        "D7a": {"D7a vol.9 1a.2": "ཉ་", "D7a vol.10 1b.1": "ཏ། "},
        "D8": {"D8 2xa.1": "ཐ། ད།"},
    }


def test_the_catalogue_volume_is_one_work_whatever_numbers_it_mentions(tmp_path):
    catalogue = "[1a]དཀར་ཆག\n[1b.1]ཀ་\n[2a.1]ཁ། {D7}ག། {D7b}ང།\n"
    with pytest.warns(IncompleteWarning, match="011.txt is the edition's catalogue"):
        books = read(tmp_path, VOLUMES | {"text/011.txt": catalogue})
    assert (sorted(books), books["D8"].text) == (["011", "D7", "D7a", "D8"], "ཐ། ད།")
    assert by_line(books["011"]) == {"011 1a": "དཀར་ཆག", "011 1b.1": "ཀ་", "011 2a.1": "ཁ། ག། ང།"}


def test_a_volume_that_begins_inside_a_work_loses_nothing_and_says_so(tmp_path):
    with Delivery() as delivery:
        books = list(delivery.read(save(tmp_path, {"010.txt": VOLUMES["text/010.txt"]})).books())
    assert [(book.id, book.text) for book in books] == [("010", "ཏ། "), ("D8", "ཐ། ད།")]
    assert "begins inside a work" in delivery.notes[0]


@pytest.mark.parametrize(
    ("typed", "script"),
    [
        ("thos so // de nas", "ཐོས་སོ། །དེ་ནས"),
        ("dang / mchog /", "དང་། མཆོག །"),
        ("g-yas g.yon gyi", "གཡས་གཡོན་གྱི"),
        ("Mdo sde oM M", "མདོ་སྡེ་ཨོཾ་མ"),
        ("s'u tra", "སཱུ་ཏྲ"),
        (normalize("NFD", "sū tra’i"), "སཱུ་ཏྲའི"),
    ],
)
def test_wylie_as_people_type_it(typed, script):
    assert to_tibetan(typed) == script


def test_english_is_not_wylie():
    assert is_wylie("'di skad bdag gis thos pa")
    assert not is_wylie("Thus have I heard at one time")


def test_wylie_and_acip_are_cited_by_their_folios(tmp_path):
    assert by_line(read(tmp_path, TEXT_FILES["wylie"])["book"]) == {"book 1a": "བཀྲ་ཤིས། བདེ་ལེགས། །"}
    acip = "[A NOTE]\n@001A TSAD\nMA DANG\n\nRTZA BA\n@001B *, ,YIN NO, ,"
    assert by_line(read(tmp_path, {"TD4222I1.INC": acip})["D4222"]) == {
        "D4222 1a.1": "ཚད་མ་དང་",
        "D4222 1a.2": "རྩ་བ་",
        "D4222 1b.1": "ཡིན་ནོ། ། ",
    }


def test_segments_follow_their_ids_and_may_end_before_a_shad(tmp_path):
    segments = {
        "K08D0075_H0075:3b-9": "gnas so",
        "K08D0075_H0075:3b-10": "// de",
        "K08D0075_H0075:4a-0": "nas /",
    }
    book = read(tmp_path, {"a.json": json.dumps(segments, sort_keys=True)})["D75"]
    assert by_line(book) == {"D75 3b": "གནས་སོ། །དེ་", "D75 4a": "ནས། "}


def test_bdrc_tei_has_pages_lines_and_small_letters(tmp_path):
    body = '<p>\n<pb n="3"/>\n<lb/>ཀ་<hi rend="small">ཁ་</hi>\n<lb/>ག<note>x</note></p>'
    [book] = read(tmp_path, {"UT1.xml": f"<TEI><text><body>{body}</body></text></TEI>"}).values()
    assert (by_line(book), marked(book)) == ({"UT1 3.1": "ཀ་ཁ་", "UT1 3.2": "ག"}, {"yigchung": ["ཁ་"]})


def test_an_epubs_styles_are_layers_and_its_spine_is_the_order(tmp_path):
    verse = "".join(
        f'<p class="tibetan-root-text_tibetan-root-text-{line}-line">'
        f'<span class="tibetan-root-text">{it}</span></p>'
        for line, it in (("first", "ཁ།"), ("last", "ག །"))
    )
    prose = (
        '<p><span class="tibetan-sabche1">ང་ནི།</span> ཅ་<span class="tibetan-commentary-small">ཆ།</span></p>'
    )
    [book] = read(tmp_path, {"a.epub": epub('<p class="tibetan-chapter">ཀ</p>', verse + prose)}).values()
    assert (book.file_details.title, book.text) == ("མར་མེ", "ཀ\nཁ།\nག །\nང་ནི། ཅ་ཆ།\n")
    assert marked(book) == {"chapter": ["ཀ"], "tsawa": ["ཁ།\nག །"], "sabche": ["ང་ནི།"], "yigchung": ["ཆ།"]}


@pytest.mark.parametrize("files", [opf(), {"a.zip": zipped(opf())}])
def test_opf_ends_are_inclusive(tmp_path, files):
    book = read(tmp_path, files)["P1"]
    assert (book.file_details.title, book.text, book.layers) == ("མར་མེ", TIBETAN, LAYERS)


def test_the_two_batches_of_opf_name_and_list_their_spans_differently(tmp_path):
    listed = {"P1/P1.opf/layers/v001/BookTitle.yml": "annotations:\n- span: {start: 0, end: 2}\n"}
    new = read(tmp_path, opf({"citation": [(1, 2)]}) | listed)["P1"]
    assert new.layers == {"book_title": [(0, 3)], "quotation": [(1, 2)]}
    old = read(tmp_path, opf({"citation": [(1, 2)], "quotation": [(5, 5)]}, work="P2"))["P2"]
    assert old.layers == {"citation": [(1, 2)], "quotation": [(5, 5)]}


def test_a_second_base_text_shifts_its_spans_and_pages(tmp_path):
    second = {
        "P1/P1.opf/base/v002.txt": "ཀ་ཁ།",
        "P1/P1.opf/layers/v002/Pagination.yml": "annotations: [{page_index: 1b, span: {start: 2, end: 3}}]",
    }
    book = read(tmp_path, opf({}) | second)["P1"]
    assert marked(book) == {"pagination": ["ཁ།"]}
    assert [(mark.offset, mark.ref) for mark in book.marks] == [(len(TIBETAN) + 2, "P1 1b")]


def test_stam_ends_are_exclusive_and_may_count_from_the_end(tmp_path):
    book = read(tmp_path, stam(14, -1))["I1"]
    assert (book.file_details.title, marked(book)) == ("མར་མེ", {"sabche": [TIBETAN[14:-1]]})
