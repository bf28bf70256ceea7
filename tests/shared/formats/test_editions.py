"""The pages, lines and readings of TEI, Kanripo, line heads and pechas, as their publishers specify them."""

import json

import pytest

from tendrel.formats.books import Delivery
from tests.shared.formats import samples
from tests.shared.formats.samples import by_line, marked, read, save, tei

MANDOKU = "# -*- mode: mandoku-view -*-\n#+PROPERTY: JUAN 1\n"


def bdrc(body, header=""):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body>{body}</body></text></TEI>'


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('<choice><orig>ཁ་</orig><corr cert="low">ག་</corr></choice>', "ག་"),
        ("<choice><reg>ག་</reg><orig>ཁ་</orig></choice>", "ག་"),
        ("<choice><abbr>ཁ་</abbr><expan>ག་</expan></choice>", "ག་"),
        ("<choice><unclear>ག་</unclear><unclear>ཁ་</unclear></choice>", "ག་"),
        ("<app><rdg>ག་</rdg><rdg>ཁ་</rdg></app>", "ག་"),
        ('<gap unit="syllable" quantity="2"><desc>ཁ་</desc></gap>', "〓"),
        ('<unclear reason="illegible">ག་</unclear><unclear/>', "ག་〓"),
        ('<note type="editorial">ཁ་</note><figure><head>ཁ་</head></figure><milestone unit="section"/>', ""),
        ('<hi type="bold">ག</hi>  <hi type="italic">།</hi>', "ག  །"),
    ],
)
def test_bdrcs_annotations_leave_the_edited_text(tmp_path, written, text):
    body = f'<p xml:space="preserve">\n<pb n="1a"/>\n<lb/>ཀ་{written}ང \n<lb/>ཅ\n</p>'
    assert read(tmp_path, {"a.xml": bdrc(body)})["a"].text == f"ཀ་{text}ང \nཅ\n"


@pytest.mark.parametrize(
    ("body", "cited"),
    [
        ('<pb n="1a"/><lb/>ཀ<pb/><lb/>ཁ<lb/>ག', ["1a.1", "seq.2.1", "seq.2.2"]),
        ('<pb n="7"/>ཀ<lb/>ཁ<lb n="5"/><lb/>ག', ["7", "7.2", "7.6"]),
        ('<pb ed="D" n="1"/><lb/>ཀ<pb ed="P" n="9"/><lb/>ཁ<pb ed="D" n="2"/>ག', ["1.1", "1.2", "2"]),
        (
            '<milestone unit="folio" n="2b"/>ཀ<lb break="no"/>ཁ<milestone unit="line"/>ག',
            ["2b", "2b.2", "2b.3"],
        ),
        (
            '<p n="3"><milestone unit="line" n="1"/>ཀ<milestone unit="line" n="2"/>ཁ</p>'
            '<p n="4" data-orig-n="2b"><milestone unit="line" n="1"/>ག</p>',
            ["3.1", "3.2", "2b.1"],
        ),
    ],
)
def test_each_page_and_line_of_tei_has_a_citation_of_its_own(tmp_path, body, cited):
    book = read(tmp_path, {"a.xml": bdrc(body)})["a"]
    assert by_line(book) == {f"a {ref}": letter for ref, letter in zip(cited, "ཀཁག", strict=True)}


def test_a_bdrc_instance_gives_its_units_and_not_their_sources(tmp_path):
    header = '<teiHeader><idno type="bdrc_ve">http://purl.bdrc.io/resource/VE1</idno></teiHeader>'
    unit = bdrc('<div><head>ཀ</head><p n="1">ཁ<hi rend="small bold">ག</hi></p></div>', header)
    [book] = read(tmp_path, {"IE1/archive/VE1/UT1_0001.xml": unit, "IE1/sources/VE1/a.txt": "ཀཁག"}).values()
    assert (book.id, book.text, book.marks, marked(book)) == ("UT1_0001", "ཀ\nཁག\n", [], {"yigchung": ["ག"]})
    assert book.file_details.metadata == {"bdrc_ve": "http://purl.bdrc.io/resource/VE1"}


def pair(sound, kind=""):
    return f'<cb:tt {kind}><cb:t><g ref="#SD-A1"/></cb:t>\n<cb:t>{sound}</cb:t></cb:tt>'


@pytest.mark.parametrize(
    ("first", "second", "lines"),
    [
        (pair("娜") + pair("<cb:zi>怛囉</cb:zi><cb:sg>二合</cb:sg>"), "。", ["◇◇", "娜怛囉(二合)。"]),
        (pair("娜", 'place="inline"') + pair("莫", 'rend="inline"'), "字", ["◇娜◇莫", "字"]),
        ('<cb:tt type="app"><cb:t>城</cb:t><cb:t place="foot">Pura</cb:t></cb:tt>', "<gap/>", ["城", "〓"]),
        (
            '<cb:tt><cb:ttr><cb:t><g ref="#SD-A1"/></cb:t><cb:t><g ref="#SD-A2"/></cb:t></cb:ttr>',
            "<cb:ttr><cb:t>天</cb:t><cb:t>地</cb:t></cb:ttr></cb:tt>",
            ["◇◇", "天地"],
        ),
    ],
)
def test_siddham_and_its_sound_stand_on_their_printed_lines(tmp_path, first, second, lines):
    body = f'<lb n="0001a01" ed="T"/>{first}<lb n="0001a02" ed="T"/>{second}<lb n="0001a03" ed="T"/>谷'
    cited = by_line(read(tmp_path, {"a.xml": tei(body)})["T0999"])
    assert cited == {f"T09n0999_p0001a0{number}": it for number, it in enumerate([*lines, "谷"], 1)}


def kanripo(tmp_path, *fascicles):
    files = {f"KR9z0001_{number:03}.txt": MANDOKU + text for number, text in enumerate(fascicles, 1)}
    [book] = read(tmp_path, files).values()
    return {ref.removeprefix("KR9z0001 "): line for ref, line in by_line(book).items()}


def test_kanripos_fascicles_go_by_their_files_names_and_are_cited(tmp_path):
    first, second = "<pb:KR9z0001_X_001-1a>¶\n甲¶\n", "<pb:KR9z0001_X_1a>¶\n乙¶\n丙¶\n"
    assert kanripo(tmp_path, first, second) == {"1.1a.1": "甲", "2.1a.1": "乙", "2.1a.2": "丙"}


def test_another_witness_has_its_own_lines_and_pages_that_run_on_into_the_next_file(tmp_path):
    first = "甲<md:KR9z0001_T_001-1a>¶乙\n<pb:KR9z0001_W_001-1b>\n@fw卷¶一\n丙(丁¶戊/己)\n(庚/辛)\n"
    second = "壬¶癸\n<pb:W_JY1_01p002a>\n子\n"
    assert kanripo(tmp_path, first, second) == {
        "1.1a.1": "甲乙",
        "1.1b.1": "丙(丁戊己)",
        "1.1b.2": "(庚辛)",
        "1.1b.3": "壬癸",
        "1.2a.1": "子",
    }


def test_mandokus_drawers_annotations_and_repeated_marks_are_not_text(tmp_path):
    text = (
        "<pb:KR9z0001_W_001-1a>¶\n:PROPERTIES:\n:head: 序\n:END:\n¶\n甲¶\t譯文\n:zhu:\n註\n:END:\n"
        "乙<pb:KR9z0001_W_W0297-0606c>丙¶\n<pb:KR9z0001_W_001-1a>¶\n丁@dīng¶\n"
    )
    assert kanripo(tmp_path, text) == {"1.1a.1": "序", "1.1a.2": "甲", "1.1a.3": "乙丙", "1.1a.4": "丁"}


def test_a_fascicle_begins_on_the_last_page_that_its_header_names(tmp_path):
    earlier = "#+PROPERTY: LASTPB <pb:KR6z0001_T_000-0900c>¶¶¶\n#+PROPERTY: LASTPB"
    text = samples.kanripo(["甲"]).replace("#+PROPERTY: LASTPB", earlier)
    assert by_line(read(tmp_path, {"a.txt": text})["T0999"]) == {"T09n0999_p0001a02": "甲"}


def test_the_header_counts_the_lines_before_a_fascicle(tmp_path):
    text = samples.kanripo(["甲"]).replace("0001a>", "0001a> ¶¶¶").replace("T09n", "X09n")
    assert by_line(read(tmp_path, {"a.txt": text})["X0999"]) == {"X09n0999_p0001a05": "甲"}


@pytest.mark.parametrize(
    "head", ["T0999_.09.0001a0{}: ", "T0999_,09,0001a0{}:", "T09n0999_p0001a0{}\t", "T09n0999_p0001a0{} "]
)
def test_line_heads_are_citations_and_a_line_without_one_is_named(tmp_path, head):
    text = f"題\n{head.format(1)}甲\n{head.format(2)}乙\n"
    with Delivery() as delivery:
        [book] = delivery.read(save(tmp_path, {"a.txt": text}), within=tmp_path).books()
    assert by_line(book) == {"T09n0999_p0001a01": "甲", "T09n0999_p0001a02": "乙"}
    assert [note.endswith("1 in all, the first being line 1.") for note in delivery.notes] == [True]


def test_notes_that_quote_a_line_with_its_head_are_plain_text(tmp_path):
    text = "筆記\nT0999_.09.0001a01: 甲\n按此句\n"
    assert read(tmp_path, {"a.txt": text})["a"].text == text


def pages(*fields):
    spans = (f"- {{span: {{start: {2 * n}, end: {2 * n}}}, {it}}}\n" for n, it in enumerate(fields))
    return "annotations:\n" + "".join(spans)


def test_a_pechas_page_is_cited_by_its_folio_or_else_by_its_image(tmp_path):
    listed = pages(
        "page_index: 1a, imgnum: 3", "page_index: null, imgnum: 4", "reference: I10005.tif", "a: b"
    )
    files = samples.opf({}, "ཀ\nཁ\nག\nང") | {"P1/P1.opf/layers/v001/Pagination.yml": listed}
    assert list(by_line(read(tmp_path, files)["P1"])) == ["P1 1a", "P1 img.4", "P1 img.5", "P1 seq.4"]


def test_a_pechas_volumes_are_in_the_listed_order_and_each_is_cited(tmp_path):
    files = {"P1/meta.yml": "bases: {F0: {order: 1}, A0: {order: 2}, B0: {order: 3}}"}
    files |= {f"P1/base/{name}.txt": text for name, text in (("F0", "ཀ"), ("A0", "ཁ"), ("B0", "ག"))}
    files |= {f"P1/layers/{name}/Pagination.yml": pages("imgnum: 1") for name in ("F0", "A0")}
    assert by_line(read(tmp_path, files)["P1"]) == {
        "P1 vol.1 img.1": "ཀ",
        "P1 vol.2 img.1": "ཁ",
        "P1 vol.3": "ག",
    }


def test_a_stam_pecha_has_its_pages_too(tmp_path):
    files = samples.stam(14, 23)
    store = json.loads(files.pop("I1/layers/B1/Sapche-1A2B.json"))
    store["annotationsets"] = [{"data": [{"@id": "d", "key": "imgnum", "value": {"value": 9}}]}]
    store["annotations"][0]["data"] = [{"@id": "d"}]
    [mark] = read(tmp_path, files | {"I1/layers/B1/pagination-1.json": json.dumps(store)})["I1"].marks
    assert (mark.offset, mark.ref) == (14, "I1 img.9")


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ("access: http://purl.bdrc.io/admindata/AccessOpen, restrictedInChina: false", None),
        ("access: http://purl.bdrc.io/admindata/AccessFairUse", "is AccessFairUse."),
        ("restrictedInChina: true", "is restricted in China."),
    ],
)
def test_a_pechas_own_terms_of_access_are_passed_on(tmp_path, terms, said):
    files = samples.opf() | {"P1/P1.opf/meta.yml": f"source_metadata: {{{terms}}}"}
    with Delivery() as delivery:
        assert len(list(delivery.read(samples.save(tmp_path, files)).books())) == 1
    assert [said in note for note in delivery.notes] == [True] * bool(said)
