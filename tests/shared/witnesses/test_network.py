"""The network of works, and the known works in a book."""

import pytest

from tendrel.errors import IncompleteWarning
from tendrel.requests import Scope
from tendrel.witnesses import network
from tests.cited import SUTRA, citing_books
from tests.texts import literal_book, misread, prose

pytestmark = pytest.mark.slow_in_the_suite

PREFACE = prose(1500, "volume")


@pytest.fixture
def starting_books():
    return [
        *citing_books(),
        literal_book("reprint", misread(SUTRA, 40), date="1200"),
        literal_book("volume", f"{PREFACE}{SUTRA}{prose(900, 'end')}"),
        literal_book("alone", prose(300, "alone"), date="500"),
    ]


def test_a_book_says_which_works_it_duplicates_or_contains_and_where(library):
    def contents(work):
        return {(it.relation, it.work) for it in library.contents(work)}

    assert contents("reprint") == {("duplicates", "sutra"), ("part_of", "volume")}
    assert contents("volume") == {("contains", "sutra"), ("contains", "reprint")}
    assert contents("late") == contents("alone") == set()
    [place] = next(it for it in library.contents("volume") if it.work == "sutra").places
    assert (place.start, place.end) == (len(PREFACE), len(PREFACE) + len(SUTRA) - 1)


def test_works_are_in_the_order_of_dates_with_editions_grouped_and_links_directed(library):
    found = library.network(Scope(exclude=["volume"]))
    assert [(it.work, it.edition_of) for it in found.works] == [
        ("sutra", "sutra"),
        ("alone", "alone"),
        ("early", "early"),
        ("late", "late"),
        ("reprint", "sutra"),
    ]
    assert {(it.source, it.target, it.reason, it.relation) for it in found.links} == {
        ("early", "sutra", "date", None),
        ("late", "sutra", "date", None),
        ("late", "early", "date", None),
        ("reprint", "sutra", "date", "duplicates"),
    }
    near = library.network(around="volume", top=1)
    assert ({it.work for it in near.works}, near.weaker_links) == ({"volume", "sutra", "reprint"}, 2)
    assert near.works[-1].year is None


def test_a_large_library_is_counted_over_several_calls(library, monkeypatch):
    monkeypatch.setattr(network, "PATIENCE", -1)
    with pytest.warns(IncompleteWarning, match="5 works have not been counted"):
        assert library._network().uncounted == 5
    steps = []
    found = library.network(progress=lambda *step: steps.append(step[1]))
    assert (steps, found.uncounted, len(found.links)) == ([2, 3, 4, 5], 0, 7)
