"""Patterns, counts, and the orders of hits."""

import re

import pytest

from tendrel.errors import BadInputError, IncompleteWarning, TooLargeError
from tendrel.language import letters_only
from tendrel.requests import Query
from tests.texts import literal_book

BOOKS = [
    literal_book(
        "early",
        "得無生忍。無上法，忍辱第一。無\n所從生法忍。善哉善哉善哉。忍無",
        date="223-253",
        author="支謙譯",
        category="經",
        title="早",
    ),
    literal_book(
        "late",
        "忍。菩薩無生法忍，煩惱即菩提，菩提非是煩惱。無生忍",
        date="7th century",
        author="玄奘譯",
        category="經",
    ),
    literal_book(
        "middle",
        "如是我聞，一時在山。經云：經白雲。鉢羅(二合)底瑟",
        date="400",
        author="羅什譯",
        category="論",
    ),
    literal_book("undated", "大無生忍力", category="論"),
    literal_book("tibetan", "བྱང་ཆུབ་སེམས་དཔའ་དང་། བྱང་ཆུབ་ཀྱི་སེམས་དང་། བྱང་ཆུབ་སེམས་དཔས་གཡག་བཟུང་།", date="800"),
]
LETTERS = {book.id: letters_only(book.text) for book in BOOKS[:4]}


@pytest.fixture(scope="module")
def shelf(shared_library):
    return shared_library(BOOKS)


def found(library, text, **options):
    return [hit.target.text for hit in library.search(Query(text=text, **options))]


@pytest.mark.parametrize(
    "pattern", ["無.{1,3}忍", "無生?法?忍", "(無生|法)忍", "忍[^辱]", "[菩善].", ".{2}無", "善哉善哉"]
)
def test_a_pattern_finds_and_counts_what_a_regular_expression_does(shelf, pattern):
    expected = {work: [it[0] for it in re.finditer(pattern, text)] for work, text in LETTERS.items()}
    hits = shelf.search(pattern, pattern=True)
    assert [(hit.target.work, letters_only(hit.target.text)) for hit in hits] == [
        (work, text) for work, texts in expected.items() for text in texts
    ]
    assert {(hit.kind, hit.score, hit.source.text) for hit in hits} == {("exact", 1, pattern)}
    counts = {row.work: row.count for row in shelf.count(pattern, pattern=True).by_work}
    assert counts == {work: len(texts) for work, texts in expected.items() if texts}


def test_two_terms_are_found_near_each_other_in_either_order(shelf):
    assert found(shelf, "煩惱 ~2 菩提", pattern=True) == ["煩惱即菩提", "菩提非是煩惱"]
    assert found(shelf, "烦恼~1菩提", pattern=True) == ["煩惱即菩提"]


@pytest.mark.parametrize(
    ("pattern", "hits"),
    [
        ("ཆུབ་.་སེམས", ["ཆུབ་ཀྱི་སེམས"]),
        ("chub kyi? sems [dpa' dang]", ["ཆུབ་སེམས་དཔའ", "ཆུབ་ཀྱི་སེམས་དང"]),
        ("g.yag ~1 sems", ["སེམས་དཔས་གཡག"]),
    ],
)
def test_a_tibetan_pattern_goes_by_syllables(shelf, pattern, hits):
    assert found(shelf, pattern, pattern=True) == hits


def test_what_a_pattern_cannot_do_is_refused(shelf):
    for text in ("無.time", "無a忍", "無3忍"):
        with pytest.raises(BadInputError, match="cannot be read as"):
            found(shelf, text, pattern=True)
    with pytest.raises(TooLargeError, match="limit is 32"):
        found(shelf, f"[{''.join(map(chr, range(0x3400, 0x3450)))}]", pattern=True)
    with pytest.raises(BadInputError, match="own language"):
        found(shelf, "無.忍", pattern=True, to="bo")
    with pytest.raises(BadInputError, match="cannot be counted"):
        shelf.count(Query(text="無生忍", to="bo"))


def test_a_pattern_tells_apart_the_characters_that_one_simplified_form_stands_for(shelf):
    assert found(shelf, "[經白].?雲", pattern=True) == ["經白雲"]
    assert found(shelf, "經.?云", pattern=True) == ["經云"]
    assert found(shelf, "经.?云", pattern=True) == ["經云", "經白雲"]
    assert found(shelf, "鉢羅底.?瑟", pattern=True) == ["鉢羅(二合)底瑟"]


def test_a_strict_pattern_crosses_only_the_punctuation_that_it_has(shelf):
    assert found(shelf, "法.{0,3}[忍善]", pattern=True, include=["early"]) == ["法，忍", "法忍。善哉善"]
    assert found(shelf, "法.{0,3}[忍善]", pattern=True, include=["early"], strict=True) == ["法忍"]
    assert found(shelf, ".法，忍.", pattern=True, strict=True) == ["上法，忍辱"]
    assert found(shelf, "無.從", pattern=True, strict=True) == ["無\n所從"]
    assert found(shelf, "无.從", pattern=True, strict=True) == []
    assert found(shelf, "dang .? byang", pattern=True, strict=True) == []
    assert found(shelf, "chub . sems", pattern=True, strict=True) == ["ཆུབ་ཀྱི་སེམས"]


def test_a_plain_query_with_signs_gets_a_note(shelf):
    with pytest.warns(IncompleteWarning, match=r"“.\{1,3\}” looks like a sign of a pattern"):
        assert found(shelf, "無.{1,3}忍", exact=True) == []


def test_counts_are_grouped_and_rates_are_of_all_the_tokens_in_the_language(shelf):
    counts, sizes = shelf.count("無生"), {work: len(text) for work, text in LETTERS.items()}
    assert [(it.work, it.count, it.century) for it in counts.by_work] == [
        ("late", 2, 7),
        ("early", 1, 3),
        ("undated", 1, None),
    ]
    assert [(it.name, it.count, it.works, it.works_with_hits) for it in counts.by_category] == [
        ("經", 3, 2, 2),
        ("論", 1, 2, 1),
    ]
    assert [(it.name, it.count) for it in counts.by_author] == [("玄奘譯", 2), ("支謙譯", 1), (None, 1)]
    assert [(it.name, it.count) for it in counts.by("century")] == [(3, 1), (4, 0), (7, 2), (None, 1)]
    assert counts.by_category[1].rate == pytest.approx(10_000 / (sizes["middle"] + sizes["undated"]), 1e-5)
    assert (counts.total.count, counts.total.tokens, counts.total.works) == (4, sum(sizes.values()), 4)


def test_exact_and_near_hits_are_counted_apart_and_can_be_cut_at_a_score(shelf):
    total = shelf.count("sems dpa'").total
    assert (total.count, total.exact, total.near) == (2, 1, 1)
    assert found(shelf, "sems dpa'", min_score=0.99) == ["སེམས་དཔའ", "སེམས་དཔས"]
    assert found(shelf, "sems dpa'", min_score=0.995) == ["སེམས་དཔའ"]
    assert shelf.count(Query(text="sems dpa'", min_score=1)).total.near == 0


def test_works_are_chosen_by_author_and_year_and_undated_ones_are_named(shelf):
    assert [it.work for it in shelf.count(Query(text="忍", author=["支謙", "羅什"])).by_work] == ["early"]
    with pytest.warns(IncompleteWarning, match=r"no date that can be read are left out: undated\."):
        assert [it.work for it in shelf.count(Query(text="忍", min_year=601, max_year=700)).by_work] == [
            "late"
        ]
    assert shelf.count(Query(text="無.忍", pattern=True, author=["譯"], min_year=2000)).total.works == 0


def test_hits_carry_title_and_date_and_are_sorted_by_date_or_by_their_neighbours(shelf):
    def hits(sort):
        return list(shelf.search(Query(text="無", sort=sort)))

    assert [(hit.date, hit.title) for hit in hits("date")] == [("223-253", "早")] * 4 + [
        ("7th century", None)
    ] * 2 + [(None, None)]
    after = [letters_only(hit.after)[:5] for hit in hits("after")]
    before = [letters_only(hit.before)[::-1][:5] for hit in hits("before")]
    assert (after, before) == (sorted(after), sorted(before))
    assert [hit.rank for hit in hits("after")] == list(range(1, 8))
    syllables = [hit.after[1:4] for hit in shelf.search(Query(text="byang chub", sort="after"))]
    assert syllables == ["ཀྱི", "སེམ", "སེམ"]


def test_translations_are_sorted_and_cut_too(examples):
    def hits(**options):
        return examples.search(Query(text="有人持燈，暫入其中", to="bo", **options))

    best = hits()
    assert hits(min_score=best[1].score) == best[:2]
    assert {hit.target for hit in hits(sort="date")} == {hit.target for hit in best}
    assert (places := [(it.target.work, it.target.start) for it in hits(sort="date")]) == sorted(places)
