import pytest

from tendrel.requests import WorkFilter
from tests.texts import literal_book


@pytest.fixture(scope="module")
def shelf(shared_library):
    return shared_library(
        [
            literal_book("T0251", "觀自在菩薩", title="般若波羅蜜多心經", author="玄奘"),
            literal_book("D21", "ཤེས་རབ།", title="ཤེས་རབ་སྙིང་པོ།", access="tantra"),
        ]
    )


@pytest.mark.parametrize(
    ("words", "found"),
    [
        *((words, ["T0251"]) for words in ("T08n0251", "t251", "T02", "心经", "玄奘 般若", "public")),
        *((words, ["D21"]) for words in ("D0021", "tantra", "snying po", "ཤེས་རབ་ TANTRA")),
        *((words, []) for words in ("T08n0252", "心经 tantra", "經心", "心x")),
    ],
)
def test_a_work_is_found_by_any_spelling_of_its_number_or_its_details(shelf, words, found):
    assert [work.id for work in shelf.works(WorkFilter(find=words))] == found
