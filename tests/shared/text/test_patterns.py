import re
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tendrel.errors import BadInputError
from tendrel.text.pattern_matching import match
from tendrel.text.patterns import parse, signs_in, wordings_in


def count_tokens(text):
    return len(text.strip())


def hits(pattern, texts):
    """Each character is a token."""
    parsed = parse(pattern, count_tokens)
    firsts = np.arange(len(texts), dtype=np.int64) << 32
    places = {}
    for wording in wordings_in(parsed):
        sought = wording.text.strip()[wording.start : wording.end]
        found = (
            first + it.start()
            for first, text in zip(firsts, texts, strict=True)
            for it in re.finditer(f"(?={sought})", text)
        )
        starts = np.fromiter(found, np.int64)
        places[wording] = starts, starts + len(sought)
    starts, ends = match(parsed, places, firsts, firsts + [len(text) for text in texts])
    return list(
        zip(
            (starts >> 32).tolist(), (starts & 0xFFFFFFFF).tolist(), (ends & 0xFFFFFFFF).tolist(), strict=True
        )
    )


def by_a_regular_expression(pattern, texts):
    return [(number, *it.span()) for number, text in enumerate(texts) for it in re.finditer(pattern, text)]


WORDS = st.text("甲乙丙", min_size=1, max_size=2)
REPEATS = st.sampled_from(["", "", "?", "??", "{2}", "{1,3}", "{,2}", "{0,3}?", "{1,2}?"])
FREE = st.builds("{}{}".format, st.sampled_from([".", "[^甲]", "[^乙丙]", "[甲乙]", "乙"]), REPEATS)
NAMING = st.builds("{}{}{}".format, FREE | st.just(""), WORDS, FREE | st.just(""))
GROUPS = st.builds("({}){}".format, st.lists(NAMING, min_size=1, max_size=2).map("|".join), REPEATS)
PATTERNS = st.builds("{}{}{}".format, GROUPS | FREE, NAMING, GROUPS | FREE | NAMING.map("|{}".format))


@settings(max_examples=300)
@given(PATTERNS, st.lists(st.text("甲乙丙丁", min_size=8, max_size=40), min_size=1, max_size=3))
def test_the_hits_are_those_of_a_regular_expression(pattern, texts):
    assert hits(pattern, texts) == by_a_regular_expression(pattern, texts)


@given(st.lists(st.text("甲乙丙丁", max_size=30), min_size=1, max_size=3), st.integers(0, 4))
def test_near_is_either_order_with_the_nearest_partner(texts, most):
    expression = f"甲乙.{{0,{most}}}?[丙丁]|[丙丁].{{0,{most}}}?甲乙"
    assert hits(f"甲乙 ~{most} [丙丁]", texts) == by_a_regular_expression(expression, texts)


def test_wide_signs_are_read_as_narrow_ones():
    assert hits("（甲｜乙）．｛１，２｝丙？", ["甲丁丁丙乙丁"]) == [(0, 0, 4), (0, 4, 6)]


@pytest.mark.parametrize(
    ("pattern", "count"), [("甲.{0,900}" * 30 + "乙", 0), ("(甲|甲甲){1,20}乙", 0), ("甲.甲", 10_000)]
)
def test_what_makes_a_regular_expression_backtrack_for_ever_is_quick(pattern, count):
    began = time.process_time()
    assert len(hits(pattern, ["乙" + "甲" * 30_000])) == count
    assert time.process_time() - began < 5


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("甲.*乙", "“\\*” at place 3 has no upper bound"),
        ("甲+", "no upper bound"),
        ("甲.{2,}乙", "no upper bound"),
        ("甲.{3,1}乙", "greater number first"),
        ("甲.{一}乙", "not of the form"),
        ("甲.{1,3乙", "not closed"),
        ("甲.{1,5000}乙", "limit of 1,000 tokens"),
        ("甲 ~5000 乙", "limit of 1,000 tokens"),
        ("(甲|乙", "not closed"),
        ("[甲乙", "not closed"),
        ("甲)", "closes nothing"),
        ("[甲|乙]", "only characters or syllables"),
        ("[一-十]", "written out"),
        ("甲[]", "only characters or syllables"),
        ("?甲", "nothing before it"),
        ("甲{2}{3}", "nothing before it"),
        ("^甲", "no sign"),
        ("甲\\w", "no sign"),
        ("甲 ~ 乙", "needs a number"),
        ("甲 ~3", "on each side"),
        ("", "nearly everywhere"),
        (".{1,3}", "nearly everywhere"),
        ("甲|", "nearly everywhere"),
        ("甲?[^乙]", "nearly everywhere"),
        ("((甲{100}){100}){100}", "more than 128 parts"),
        (" ~1 ".join("甲" * 100), "more than 128 parts"),
        ("(" * 400 + "甲" + ")" * 400, "inside 16 others"),
        ("甲" * 1001, "limit is 1,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, message):
    with pytest.raises(BadInputError, match=message):
        parse(pattern, count_tokens)


@given(st.text(".?*+|~()[]{}^,12甲乙 ", max_size=12))
def test_whatever_is_typed_is_matched_or_refused(pattern):
    try:
        hits(pattern, ["甲乙甲甲乙"])
    except BadInputError as error:
        assert "pattern" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "query",
    [
        "無.{1,3}忍",
        "無.忍",
        "無.*忍",
        "無*忍",
        "無?忍",
        "無[生滅]忍",
        "(無生|無滅)忍",
        "生|滅",
        "煩惱 ~5 菩提",
        "無．｛1，3｝忍",
        "byang . sems",
        "བྱང་.་སེམས",
    ],
)
def test_the_signs_of_a_pattern_are_noticed_in_a_plain_query(query):
    assert signs_in(query)


@pytest.mark.parametrize(
    "query",
    [
        "鉢羅(二合)底",
        "持[金*本]乞食",
        "[泳-永+幽]",
        "云何？答曰．如是",
        "g.yag pad+ma",
        "bde ba. chos",
        "無生忍.",
        "[1a.2]ཆོས",
    ],
)
def test_notes_composed_characters_and_punctuation_are_no_signs(query):
    assert not signs_in(query)


@pytest.mark.parametrize("query", ["無{" + " " * 990 + "忍", "無{" + "1 " * 490, "無(" + "|" * 990])
def test_looking_for_signs_takes_no_time(query):
    started = time.process_time()
    signs_in(query)
    assert time.process_time() - started < 0.1
