"""The words by which a book names a work."""

import pytest

from tendrel.lang.zh.frames import frames
from tendrel.language import Language


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("如彼楞伽經說。一切法空", "楞伽經"),
        ("此楞伽經云：一切法空", "楞伽經"),
        ("到彼岸經云：一切法空", "到彼岸經"),
        ("郁伽長者經云：一切法空", "郁伽長者經"),
        ("又燈喻經云：一切法空", "燈喻經"),
    ],
)
def test_a_name_is_read_without_the_words_that_lead_up_to_it(text, name):
    assert [text[it.start : it.end] for it in frames(text)] == [name]


@pytest.mark.parametrize(
    "text", ["如彼經說。一切法空", "此中論云：一切法空", "信者論云：一切法空", "又復經云：一切法空"]
)
def test_a_work_that_is_only_pointed_at_has_no_name(text):
    assert [(it.end - it.start, text[it.opens :]) for it in frames(text)] == [(0, "一切法空")]


@pytest.mark.parametrize(
    ("language", "before", "name", "after"),
    [
        ("bo", "", "འཕགས་པ་མར་མེའི་མདོ", "་ལས་ཀྱང་གསུངས་ཏེ། "),
        ("bo", "དེ་སྐད་", "དཀོན་མཆོག་སྤྲིན", "་ལས་བཀའ་སྩལ་པ། "),
        ("sa", "yaduktam", "āryadīpasūtre", "- "),
        ("sa", "yathoktaṃ ", "śikṣāsamuccaye", "- "),
        ("sa", "tathā ", "āryadīpavyūhe", " coktam- "),
    ],
)
def test_a_title_is_named_once_and_opens_its_quotation(language, before, name, after):
    words = {"bo": "མར་མེས་མུན་པ་སེལ་ཞེས་སོ།", "sa": "dīpas tamo hanti iti /"}[language]
    text = before + name + after + words
    found = Language(language).rules.frames.frames(text)
    assert [(text[it.start : it.end], text[it.opens :], it.is_title) for it in found] == [(name, words, True)]


def test_a_saying_that_has_ended_or_has_no_end_opens_no_sure_quotation():
    verses = "dīpas tamo hanti gṛhe / " * 20
    for frame in ("mitram iti coktaṃ ", "āśaṅkitaṃ yad uktaṃ ", "yad uktaṃ / "):
        assert not any(it.is_sure for it in Language("sa").rules.frames.frames(f"{frame}{verses} iti"))
