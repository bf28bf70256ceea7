"""Chapters, fascicles, verse and lemmas, as editions really write them."""

import pytest

from tendrel.lang.bo import headings as tibetan
from tendrel.lang.zh import headings as chinese
from tendrel.layers.metre import find_verses
from tests.texts import prose

FOURS = "燈能破暗，油能養燈，炷能持油，\n器能持炷。四事和合，光明乃生，\n一事若闕，暗還如故。\n"
FILLER = "དེ་ནས་གྲུ་པ་ཆུ་ལ་ཞུགས། " * 120


def verses(rules, text):
    found = find_verses(rules.verse_lines(text), [])
    return [text[start:end] for start, end in zip(found.starts, found.ends, strict=True)]


def test_lines_of_four_are_verse_only_where_they_are_announced():
    assert len(verses(chinese, f"爾時世尊欲重宣此義，而說偈言：\n{FOURS}")) == 2
    assert verses(chinese, f"爾時世尊告諸比丘，汝等當知一切諸\n{FOURS}") == []


def test_a_line_of_verse_may_have_a_list_in_it():
    verse = "燈具有四種，謂油、炷與器、\n及火和合故，光明照暗室。"
    assert verses(chinese, f"頌曰：\n{verse}\n") == [verse]


@pytest.mark.parametrize("ending", ["དང་། །", "དང ། །"])
def test_a_line_of_verse_may_have_a_space_before_its_shad(ending):
    verse = f"གྲུ་པ་ཆུ་ལ་འཇུག་པ་{ending}" * 3 + "ཕ་རོལ་ཕྱིན་ནས་ལྡོག་པ་ཡིན། །"
    assert verses(tibetan, verse * 2) == [verse] * 2


@pytest.mark.parametrize("last", ["གཉིས་པ་སྟེ་ཐ་མ", "གཉིས་པ་སྟེ་ཐ་མའོ", "གཉིས་པ་ཐ་མ", "ཐ་མ"])
def test_the_last_bam_po_is_found_however_it_says_so(last):
    text = f"བམ་པོ་དང་པོ། {FILLER}བམ་པོ་{last}། {FILLER}"
    assert [(it.number, it.is_fascicle) for it in tibetan.divisions(text)] == [(1, True), (2, True)]


def test_colophons_count_up_to_those_that_close_a_section_and_the_last_needs_no_ordinal():
    endings = ["ལེའུ་གཉིས་པའོ། །", "ལེའུ་གསུམ་པའོ།། །།", "ལེའུ་བཞི་པའོ།། །།", "ལེའུ་ཞེས་བྱ་བ་རྫོགས་སོ། །"]
    text = "".join(f"{FILLER}གྲུའི་{it}" for it in endings)
    assert [it.number for it in tibetan.divisions(text)] == [2, 3, 4, 5]


def test_a_table_of_contents_has_no_chapters():
    titles = ["觀燈門第一", "觀油門第二", "觀炷門第三"]
    contents = "\n".join(titles) + f"\n{prose(200, 'preface')}。\n"
    found = chinese.divisions(contents + "".join(f"{it}\n{prose(200, it)}。\n" for it in titles))
    assert [(it.number, it.start >= len(contents)) for it in found] == [(1, True), (2, True), (3, True)]


@pytest.mark.parametrize(
    ("form", "length"), [("經　{}。贊曰：", 8), ("論：{}。述曰：", 8), ("論曰：{}。\n釋曰：", 90)]
)
def test_a_lemma_may_be_given_whole(form, length):
    passages = [prose(length, n).strip("，").replace("至", "之").replace("曰", "之") for n in range(4)]
    text = "".join(f"{form.format(it)}{prose(60, it)}。\n" for it in passages)
    assert [text[it.start : it.end] for it in chinese.lemmas(text)] == passages
