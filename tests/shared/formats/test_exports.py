from xml.etree import ElementTree

from tendrel.formats.alignments import Export, tsv_columns
from tendrel.formats.pairs import read_pairs
from tendrel.language import FIRST_PAIR
from tendrel.records import SentencePair, Span


def span(text):
    return Span(work="w", revision=1, start=0, end=len(text), text=text, ref="=w 1:1")


def written(form, pairs):
    return b"".join(form.content(pairs)).decode()


PAIRS = [
    SentencePair(chinese=span("<佛>\n&\t法\x07"), tibetan=span("=ཆོས"), score=0.5, section=1),
    SentencePair(chinese=span("僧"), tibetan=None, score=None, section=1),
]


def test_a_tsv_has_one_row_a_pair_and_no_formula_and_can_be_trained_on(tmp_path):
    (tmp_path / "tsv").write_text(text := written(Export.TSV, PAIRS), encoding="utf-8")
    rows = [line.split("\t") for line in text.splitlines()]
    assert [len(row) for row in rows] == [len(tsv_columns(FIRST_PAIR))] * 3
    assert not any(cell.startswith("=") for row in rows for cell in row)
    assert read_pairs(tmp_path / "tsv", is_glossary=False).pairs == [("<佛>&法", "'=ཆོས")]


def test_a_tmx_is_well_formed_and_leaves_omissions_out():
    [unit] = ElementTree.fromstring(written(Export.TMX, PAIRS)).iter("tu")
    assert [(*it.attrib.values(), it.findtext("seg")) for it in unit.iter("tuv")] == [
        ("zh", "<佛>&法"),
        ("bo", "=ཆོས"),
    ]


def test_a_line_break_fuses_no_syllables():
    pair = SentencePair(chinese=span("此\n經"), tibetan=span("མདོ\nའདི་\nལ"), score=0.5, section=1)
    assert written(Export.TSV, [pair]).splitlines()[1].split("\t")[:2] == ["此經", "མདོ འདི་ལ"]
