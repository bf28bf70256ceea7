import json

import pytest

from tendrel.formats.books import Delivery
from tendrel.text.ids import canonical, work_key
from tests.shared.formats import samples
from tests.shared.formats.samples import LINES, TEXT_FILES, by_line, read, save, tei, tei_lines

CITED = {f"T09n0999_p{line}": text for line, text in LINES.items()}
GAIJI = """<encodingDesc><charDecl>
<char xml:id="CB1"><mapping type="unicode">U+20B9F</mapping></char>
<char xml:id="CB2"><charProp><localName>normalized form</localName><value>燈</value></charProp></char>
<char xml:id="CB3"><charProp><localName>composition</localName><value>[火*丁]</value></charProp></char>
</charDecl></encodingDesc>"""


@pytest.mark.parametrize("form", ["tei", "line heads", "kanripo", "segments"])
def test_each_format_gives_the_same_lines_and_citations(tmp_path, form):
    book = read(tmp_path, TEXT_FILES[form])["T0999"]
    assert (by_line(book), book.text.split()) == (CITED, list(LINES.values()))
    assert (book.file_details and book.file_details.title) == (None if form == "segments" else "空谷燈喻經")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('深<app>\n<lem>谷</lem>\n<rdg wit="#宋">穀</rdg></app>無', "深谷無"),
        ("深<choice><sic>穀</sic><corr>谷</corr></choice>", "深谷"),
        ('深<note place="foot text">註</note><note place="inline">小字</note>谷', "深(小字)谷"),
        ("".join(f'<g ref="#{it}">\U000f0001</g>' for it in ("CB1", "CB2", "CB3", "SD-A5")), "𠮟燈〓◇"),
        ("<lg><l>深谷<caesura/>無光，</l><l>有人</l></lg>", "深谷\u3000無光，有人"),
        ('<cb:docNumber>No. 999</cb:docNumber><cb:mulu>1 序</cb:mulu><p>深<lb ed="R" n="1"/>谷</p>', "深谷"),
    ],
)
def test_tei_gives_the_chosen_reading_without_markup(tmp_path, body, text):
    book = read(tmp_path, {"a.xml": tei(f'<lb n="0001a01" ed="T"/>{body}', header=GAIJI)})["T0999"]
    assert (by_line(book), book.file_details.author) == ({"T09n0999_p0001a01": text}, "失譯")


def test_the_apparatus_gives_each_witness_its_text(tmp_path):
    body = '深<anchor xml:id="b"/>谷<anchor xml:id="e"/>無<app><lem>光</lem><rdg wit="#2">明</rdg></app>'
    back = '<app from="#b" to="#e"><lem>谷</lem><rdg wit="#1 #2">山谷</rdg></app>'
    with Delivery() as delivery:
        [work] = delivery.read(save(tmp_path, {"a.xml": tei(body, back=back)})).works()
    assert [work.text, *work.witnesses()] == ["深谷無光\n", "深山谷無光\n", "深山谷無明\n"]


def test_fascicles_and_volumes_are_joined_in_the_editions_order(tmp_path):
    files = {
        "T/a.xml": tei_lines({"0001a01": "丙"}, "T06n0220b"),
        "T/b.xml": tei_lines({"0009c01": "乙"}, "T05n0220a"),
        "T/c.xml": tei_lines({"0001a01": "甲", "0009c01": ""}, "T05n0220a"),
        "T/d.xml": tei_lines({"0001a01": "丁"}, "T08n0236a"),
        "T/other.xml": "<schema/>",
    }
    books = read(tmp_path, files)
    assert list(by_line(books["T0220"]).items()) == [
        ("T05n0220ap0001a01", "甲"),
        ("T05n0220ap0009c01", "乙"),
        ("T06n0220bp0001a01", "丙"),
    ]
    assert books.keys() == {"T0220", "T0236a"}


def test_characters_that_were_moved_to_the_next_line_go_back(tmp_path):
    text = "T09n0999_p0001a01(00)║深[01]谷[穀>無]光，\nT09n0999_p0001a02(02)║有人持[火*丁]。\n"
    assert read(tmp_path, {"a.txt": text})["T0999"].text == "深谷無光，有人\n持〓。\n"


def test_kanripo_counts_lines_from_each_page_mark(tmp_path):
    text = (
        samples.kanripo([]).removesuffix("No. 999¶\n")
        + "* 甲¶\n乙(小/字)\n<pb:KR6z0001_T_001-0001b>¶\n丙&KR1;¶"
    )
    assert by_line(read(tmp_path, {"a.txt": text})["T0999"]) == {
        "T09n0999_p0001a28": "甲",
        "T09n0999_p0001a29": "乙(小字)",
        "T09n0999_p0001b01": "丙〓",
    }


def test_dharmanexus_rows_and_buddhanexus_escapes(tmp_path):
    rows = [
        {"segmentnr": "ZH_T09_0999_001:0001a03_7", "original": "[0001a03] 明&#x546A;", "analyzed": "明 呪"}
    ]
    assert by_line(read(tmp_path, {"a.json": json.dumps(rows)})["T0999"]) == {"T09n0999_p0001a03": "明呪"}


def test_one_work_has_several_names():
    assert {canonical(it) for it in ("T251", "T0251", "T08n0251")} == {"T0251"}
    assert [canonical(it) for it in ("D0071", "T07n0220c", "T236a", "bdr:T1")] == [
        "D71",
        "T0220",
        "T0236a",
        "bdr:T1",
    ]
    assert work_key("T236A") == work_key("T08n0236a") != work_key("T236b")
