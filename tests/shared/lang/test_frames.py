"""The words by which a Chinese book names a work."""

import pytest

from tendrel.lang.zh.frames import frames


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
