from unittest.mock import Mock

import pytest

from tendrel.errors import BadInputError, IncompleteWarning, TooLargeError
from tendrel.language import letters_only
from tendrel.queries import warming
from tendrel.queries.cursors import page_of
from tendrel.requests import Book, Query
from tendrel.text.limits import QUERY_LIMIT
from tests.texts import EXAMPLES, literal_book, prose


def search(library, text, **options):
    return list(library.search(Query(text=text, **options)))


def test_a_term_gives_every_occurrence_in_context(examples):
    hits = search(examples, "燈")
    assert len(hits) == sum(text.count("燈") for text in EXAMPLES.values())
    assert [hit.rank for hit in hits] == list(range(1, len(hits) + 1))
    for hit in hits:
        assert (hit.kind, hit.score, hit.target.text) == ("exact", 1, "燈")
        assert EXAMPLES[hit.target.work][hit.target.start - len(hit.before) :].startswith(
            hit.before + "燈" + hit.after
        )


def test_an_exact_search_looks_past_punctuation_and_simplified_forms(examples):
    hits = search(examples, "暂入其中灯不念", exact=True)
    assert [hit.target.text for hit in hits] == ["暫入其中，燈不念", "暫入其中，燈\n不念"]


def test_a_tibetan_term_matches_whole_syllables(examples):
    assert {hit.target.text for hit in search(examples, "གྲུ་པ་", exact=True)} == {"གྲུ་པ"}


def test_a_misremembered_line_is_found_unless_the_search_is_exact(examples):
    line = "朝夕搖船送人渡河不問貴賤"
    best = search(examples, line, include=["lamp-sutra"])[0]
    assert (best.kind, best.target.text) == ("literal", "朝夕搖櫓，送人過河，不問貴賤")
    assert 0.8 < best.score < 1
    assert search(examples, line, exact=True) == []


def test_a_sentence_finds_its_rewording_after_itself(examples):
    hits = search(examples, "又如渡師，朝夕搖櫓，送人過河，不問貴賤，不記多少，到岸便還，舟中常空")
    assert [(hit.target.work, hit.kind) for hit in hits] == [
        ("lamp-sutra", "exact"),
        ("lamp-commentary", "literal"),
        ("lamp-retranslation", "semantic"),
    ]


def test_a_draft_is_compared_without_being_stored(examples):
    quoted, before = "油盡燈自滅，添油焰復生，莫問焰來處，但看手中瓶", examples.works()
    hits = search(examples, f"{prose(2000, 1)}甲{quoted}乙{prose(2000, 2)}", exclude_category=["commentary"])
    assert [(hit.source.text, hit.target.work) for hit in hits] == [(quoted, "lamp-sutra")]
    assert examples.works() == before


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        (" ", {}, BadInputError),
        ("lamp", {}, BadInputError),
        ("燈" * (QUERY_LIMIT + 1), {}, TooLargeError),
    ],
    ids=["empty", "latin", "too long"],
)
def test_a_query_that_cannot_be_answered_is_refused(examples, text, options, error):
    with pytest.raises(error, match="query"):
        search(examples, text, **options)


@pytest.mark.slow_in_the_suite
def test_a_stock_phrase_is_one_formula_and_not_a_parallel_for_each_pair(library):
    stock = letters_only(prose(10, "stock"))
    library.ingest(literal_book(f"w{n}", f"{prose(40, n)}{stock}{prose(40, -n)}") for n in range(1, 101))
    [formula] = library.formulas("w7")
    assert (formula.source.text, formula.count, formula.length) == (stock, 100, 10)
    assert len(search(library, stock, exact=True)) == 100
    assert library.parallels("w7").total < 20


def test_a_recited_name_is_one_short_formula(library):
    library.ingest([literal_book("recital", "南無妙法蓮華經王。" * 300)])
    assert [(f.source.text, f.count) for f in library.formulas("recital")] == [("南無妙法蓮華經王", 300)]


def test_a_tibetan_term_is_found_with_its_particles(examples):
    hits = examples.search(Query(text="མུན་པ", include=["ferry-verses", "ferry-commentary"]))
    assert {(hit.target.text, hit.kind) for hit in hits} == {("མུན་པའི", "literal"), ("མུན་པས", "literal")}
    assert not examples.search(Query(text="མུན་པ", include=["ferry-verses", "ferry-commentary"], exact=True))


def test_a_tibetan_term_may_be_typed_in_wylie(examples):
    assert search(examples, "mun pa") != []
    assert [hit.target for hit in search(examples, "mun pa")] == [
        hit.target for hit in search(examples, "མུན་པ")
    ]


def test_a_removal_in_the_middle_of_a_page_takes_out_only_that_work(library):
    library.ingest(literal_book(work, f"{prose(30, work)}持燈照暗") for work in "abc")
    hits = library.search(Query(text="持燈照暗"))
    assert hits[0].target.work == "a"
    library.remove("a")
    library.remove("b")
    with pytest.warns(IncompleteWarning, match="b is left out, since it was removed"):
        page = page_of(hits, 10, None)
    assert ([(hit.rank, hit.target.work) for hit in page.items], page.total) == ([(1, "a"), (2, "c")], 2)


def test_half_of_a_verse_is_found(library):
    library.ingest([literal_book("work", f"{prose(80, 1)}諸行無常，是生滅法。{prose(80, 2)}")])
    [hit] = library.search(Query(text="諸行無常，是生滅法，生滅滅已，寂滅為樂"))
    assert hit.target.text == "諸行無常，是生滅法"


def test_a_mixed_query_is_answered_in_the_language_asked_for(examples):
    text = EXAMPLES["lamp-sutra"][:40] + EXAMPLES["ferry-verses"]
    assert {hit.target.work[:5] for hit in examples.search(Query(text=text, to="bo"))} == {"ferry"}


def test_warming_up_searches_a_large_library_and_meets_no_error(wired, context, monkeypatch, caplog):
    wired.ingest([Book(id="sutra", text=EXAMPLES["lamp-sutra"], passes=["literal"])])
    monkeypatch.setattr(warming, "LARGE_LIBRARY", 1)
    monkeypatch.setattr(warming, "search", searched := Mock(wraps=warming.search))
    with caplog.at_level("INFO", warming.__name__):
        warming.warm_up(context)
    assert (searched.call_count, caplog.messages) == (2, [])
