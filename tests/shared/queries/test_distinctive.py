import pytest

from tendrel.errors import BadInputError, IncompleteWarning
from tendrel.requests import Contrast
from tests.texts import literal_book

BOOKS = [
    literal_book("new-1", "一補特伽羅，二補特伽羅。三有情，四法雲，五法雲。六〓生七〓生八", author="玄奘"),
    literal_book("new-2", "山補特\n伽羅川有情草。菩薩木，菩薩花", author="玄奘"),
    literal_book("old", "東眾生西眾生南。法云北菩薩", author="羅什"),
    literal_book("unknown", "春有情夏菩薩秋"),
    literal_book("bo-1", "ཀ་བྱང་ཆུབ་ཁ། ག་བྱང་ཆུབ་ང་སེམས་ཅན་ཅ་སེམས་ཅན།"),
    literal_book("bo-2", "ཏ་སེམས་ཅན་ཐ།"),
]
NEW = {"author": ["玄奘"]}


@pytest.fixture(scope="module")
def shelf(shared_library):
    return shared_library(BOOKS)


def listed(library, **asked):
    return [
        (it.text, it.count, it.works, it.against_count) for it in library.distinctive(Contrast(**asked)).items
    ]


def test_a_translator_has_wordings_that_all_others_lack(shelf):
    """法云 elsewhere does not hide 法雲, and a lacuna is no wording."""
    found = shelf.distinctive(Contrast(works=NEW))
    assert [(it.text, it.count, it.works) for it in found.items] == [("補特伽羅", 3, 2), ("法雲", 2, 1)]
    assert (found.total, found.works.works, found.against.works, found.shared_with) == (2, 2, 2, None)
    best = found.items[0]
    assert (best.first.work, best.first.text, best.length) == ("new-1", "補特伽羅", 4)
    assert best.rate == pytest.approx(30_000 / found.works.tokens, 1e-5)
    assert best.keyness > found.items[1].keyness > 0


def test_bounds_keep_what_they_say(shelf):
    assert listed(shelf, works=NEW, min_works=2, against={"author": ["羅什"]}) == [
        ("補特伽羅", 3, 2, 0),
        ("有情", 2, 2, 0),
    ]
    assert listed(shelf, works=NEW, max_against=1)[2:] == [("有情", 2, 2, 1)]
    assert listed(shelf, works=NEW, max_against=None)[-1] == ("菩薩", 2, 1, 2)
    assert listed(shelf, works=NEW, top=1) == listed(shelf, works=NEW, min_count=3)
    assert [it[0] for it in listed(shelf, works=NEW, min_length=3, max_length=3, nested=True)] == [
        "補特伽",
        "特伽羅",
    ]


def test_two_sets_share_wordings_against_a_third(shelf):
    found = shelf.distinctive(Contrast(works={"include": ["unknown"]}, shared_with=NEW))
    assert [(it.text, it.count, it.shared_count, it.shared_works) for it in found.items] == [
        ("有情", 1, 2, 2)
    ]
    assert found.against.works == 1


def test_tibetan_wordings_are_syllables_and_two_works_alone_can_be_intersected(shelf):
    assert listed(shelf, works={"include": ["bo-1"]}) == [("བྱང་ཆུབ", 2, 1, 0)]
    assert listed(shelf, works={"include": ["bo-1"]}, shared_with={"include": ["bo-2"]}) == [
        ("སེམས་ཅན", 2, 1, 0)
    ]


def test_sets_that_overlap_or_are_empty_are_reported(shelf):
    with pytest.warns(IncompleteWarning, match="chosen twice"):
        assert listed(shelf, works={"include": ["new-1"]}, against=NEW) == [("法雲", 2, 1, 0)]
    with pytest.raises(BadInputError, match="No other work in the same language"):
        listed(shelf, works=NEW, against={"include": ["bo-1"]})
    with pytest.raises(BadInputError, match="No work is among"):
        listed(shelf, works=NEW | {"include": ["old"]})
