from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.errors import BadInputError, NotFoundError
from tendrel.options import Sort
from tendrel.requests import ParallelFilter
from tendrel.store.cooccurrences import cooccurrences
from tests.texts import literal_book, prose, quoting_books

TEXTS = quoting_books(8)
WORK = "book-3"
DATES = ["50 BCE", "400", "c. 402", "385-431", "5th century", "600-602", "659", "7th century"]
KEYS = {
    Sort.POSITION: lambda p: (p.source.start, p.source.end),
    Sort.LENGTH: lambda p: -p.length,
    Sort.SIMILARITY: lambda p: -p.similarity,
    Sort.TARGET: lambda p: (p.target.work, p.target.start),
}


def category(work):
    return "odd" if int(work[-1]) % 2 else "even"


@pytest.fixture(scope="module")
def shelf(shared_library):
    library = shared_library(
        literal_book(
            work, text, category=category(work), author=f"Master {work[-1]}", date=DATES[int(work[-1])]
        )
        for work, text in TEXTS.items()
    )
    assert library.parallels(WORK).total > 10
    return library


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 12)), max_size=40), st.integers(0, 14))
def test_cooccurrences_count_the_others_that_contain_a_span_within_two_tokens(spans, swept):
    starts, lengths = np.array(spans, np.int32).reshape(-1, 2).T
    expected = [sum(o <= s + 2 and o + m >= s + n - 2 for o, m in spans) - 1 for s, n in spans]
    with patch("tendrel.store.cooccurrences.SWEPT_LENGTHS", swept):
        assert cooccurrences(starts, starts + lengths).tolist() == expected


def test_spans_are_offsets_into_the_stored_text(shelf):
    for parallel in shelf.all_parallels(WORK):
        for span in (parallel.source, parallel.target):
            assert span.text == TEXTS[span.work][span.start : span.end]


@pytest.mark.parametrize("sort", Sort)
@pytest.mark.parametrize("limit", [1, 4])
def test_pages_hold_every_row_once_and_in_order(shelf, sort, limit):
    rows, cursor = [], None
    while not rows or cursor:
        page = shelf.parallels(WORK, sort=sort, limit=limit, cursor=cursor)
        rows, cursor = rows + page.items, page.next_cursor
    assert rows == sorted(shelf.all_parallels(WORK), key=KEYS[sort])
    assert page.total == len(rows)


@pytest.mark.parametrize(
    ("where", "passes"),
    [
        ({"min_similarity": 0.9}, lambda p: p.similarity >= 0.9),
        ({"max_similarity": 0.9}, lambda p: p.similarity <= 0.9),
        ({"min_length": 40, "max_length": 70}, lambda p: 40 <= p.length <= 70),
        ({"min_cooccurrences": 3}, lambda p: p.cooccurrences >= 3),
        ({"max_cooccurrences": 2}, lambda p: p.cooccurrences <= 2),
        ({"start": 250, "end": 400}, lambda p: p.source.end > 250 and p.source.start < 400),
        ({"include": ["book-1", "book-2"]}, lambda p: p.target.work in ("book-1", "book-2")),
        ({"exclude": ["book-1"]}, lambda p: p.target.work != "book-1"),
        ({"exclude_category": ["odd"]}, lambda p: category(p.target.work) == "even"),
        ({"include_category": ["odd"], "exclude": ["book-1"]}, lambda p: p.target.work[-1] in "357"),
        ({"author": ["master 1", "2"]}, lambda p: p.target.work[-1] in "12"),
        ({"author": ["master"], "exclude_author": ["1"]}, lambda p: p.target.work != "book-1"),
        ({"min_year": 401, "max_year": 600}, lambda p: p.target.work[-1] in "234"),
        ({"min_year": 601, "include_category": ["odd"]}, lambda p: p.target.work[-1] in "57"),
    ],
)
def test_filters_keep_what_they_say(shelf, where, passes):
    unfiltered = list(shelf.all_parallels(WORK))
    page = shelf.parallels(WORK, ParallelFilter(**where))
    assert page.items == [parallel for parallel in unfiltered if passes(parallel)]
    assert 0 < page.total == len(page.items) < len(unfiltered)


def test_a_filter_set_to_a_similarity_on_the_page_keeps_that_row(shelf):
    for parallel in shelf.all_parallels(WORK):
        where = ParallelFilter(min_similarity=parallel.similarity, max_similarity=parallel.similarity)
        assert parallel in shelf.parallels(WORK, where).items


def test_related_works_count_each_shared_character_once(shelf):
    relatives = shelf.related(WORK)
    assert sum(relative.parallels for relative in relatives) == shelf.parallels(WORK).total
    assert relatives == sorted(relatives, key=lambda relative: -relative.shared_characters)
    for relative in relatives:
        found = shelf.all_parallels(WORK, ParallelFilter(include=[relative.work]))
        shared = {place for p in found for place in range(p.source.start, p.source.end)}
        assert relative.shared_characters == len(shared)


def test_a_book_that_arrives_between_pages_repeats_no_row(library):
    passages = [prose(30, n) for n in range(4)]
    library.ingest(literal_book(w, (prose(50, w) + "。").join(passages[1:])) for w in ("m", "n"))
    library.ingest([literal_book("work", "".join(p + prose(50, f"own {p}") for p in passages))])
    first = library.parallels("work", limit=3)
    library.ingest([literal_book("a", passages[0])])
    second = library.parallels("work", cursor=first.next_cursor)
    assert second.total == first.total + 1
    assert first.items + second.items == list(library.all_parallels("work", ParallelFilter(exclude=["a"])))


def test_slips_are_named(shelf):
    with pytest.raises(NotFoundError, match="Did you mean book-3"):
        shelf.parallels("Book-3")
    with pytest.raises(NotFoundError, match="categories: even, odd"):
        shelf.parallels(WORK, ParallelFilter(include_category=["od"]))
    with pytest.raises(NotFoundError, match="author contains 'Mister'"):
        shelf.parallels(WORK, ParallelFilter(author=["Mister"]))
    with pytest.raises(BadInputError, match="cursor"):
        shelf.parallels(WORK, cursor="nonsense")
    with pytest.raises(BadInputError, match="sorted by position"):
        shelf.parallels(WORK, sort=Sort.LENGTH, cursor=shelf.parallels(WORK, limit=1).next_cursor)
    with pytest.raises(ValueError, match=r"lower bound of the length \(9\) is greater"):
        ParallelFilter(min_length=9, max_length=8)
