"""Adding, changing and removing works, in both wirings."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tendrel.errors import ConflictError, NotFoundError
from tendrel.options import JobState, Kind, Pass, Profile
from tendrel.requests import Book, Details, Mark, Query
from tendrel_cli.wiring import open_library
from tests.texts import EXAMPLES, everything, literal_book, partners, prose, quoting_books

pytestmark = pytest.mark.slow_in_the_suite

BOOKS = [literal_book(work, text) for work, text in quoting_books(8).items()]
SUTRA, COMMENTARY, RIVAL = (EXAMPLES[f"lamp-{name}"] for name in ("sutra", "commentary", "retranslation"))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    with open_library(tmp_path_factory.mktemp("together")) as library:
        library.ingest(BOOKS)
        found = everything(library)
    assert len(found) > 50
    return found


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_arrival_does_not_matter(library, expected, seed):
    for book in random.Random(seed).sample(BOOKS, len(BOOKS)):
        library.ingest([book])
    assert everything(library) == expected


def test_books_that_arrive_at_once_find_each_other_once(library, expected):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda book: library.ingest([book]), BOOKS * 2))
    assert everything(library) == expected


def test_removing_and_replacing_leave_no_trace(library, expected):
    library.ingest([literal_book("extra", BOOKS[1].text), literal_book("book-0", BOOKS[2].text), *BOOKS[1:]])
    library.remove("extra")
    library.ingest(BOOKS[:1])
    assert everything(library) == expected


def test_removal_deletes_the_text_and_its_index_entries(library, tmp_path):
    library.ingest([Book(id="sutra", text=SUTRA), Book(id="rival", text=RIVAL)])
    assert partners(library, "rival") == {"sutra"}
    library.remove("sutra")
    assert partners(library, "rival") == set()
    assert {hit.target.work for hit in library.search(Query(text=SUTRA))} == {"rival"}
    with pytest.raises(NotFoundError):
        library.remove("sutra")
    library.remove("rival")
    assert list((tmp_path / "library").rglob("*.arrow")) == []


def test_the_same_text_again_changes_nothing(library):
    [job] = library.ingest([Book(id="sutra", text=SUTRA, title="燈喻經")])
    before = library.works()
    assert library.submit(Book(id="sutra", text=SUTRA)) == job
    assert library.works() == before


def test_the_old_revision_is_served_until_the_new_one_is_ready(library):
    library.ingest([literal_book("sutra", SUTRA), literal_book("commentary", COMMENTARY)])
    job = library.submit(literal_book("sutra", prose(99, 0)))
    assert (library.text("sutra").text, partners(library, "commentary")) == (SUTRA, {"sutra"})
    library.finish([job])
    assert (library.work("sutra").revision, partners(library, "commentary")) == (2, set())


def test_a_new_book_is_invisible_until_its_first_pass_is_stored(library):
    seen = {}

    def watch(stage, done, total):
        if not done:
            seen[stage] = {row["kind"] for row in everything(library)}, len(library.works())

    texts = {"sutra": SUTRA, "commentary": COMMENTARY, "rival": RIVAL}
    library.ingest([Book(id=work, text=text) for work, text in texts.items()], watch)
    assert seen["literal"] == (set(), 0)
    assert seen["vectors"] == seen["semantic"] == ({Kind.LITERAL}, 3)
    assert {row["kind"] for row in everything(library)} == set(Kind)


def test_a_pass_can_be_added_later(library):
    library.ingest([Book(id="rival", text=RIVAL), literal_book("sutra", SUTRA)])
    assert (library.work("sutra").passes, partners(library, "sutra")) == ([Pass.LITERAL], set())
    library.ingest([Book(id="sutra", text=SUTRA, passes=[Pass.SEMANTIC])])
    assert (library.work("sutra").passes, partners(library, "sutra")) == (
        ["literal", "vectors", "semantic"],
        {"rival"},
    )


def test_a_book_that_is_replaced_while_it_waits_gives_way(library):
    first, second = (library.submit(literal_book("work", text)) for text in (SUTRA, RIVAL))
    assert [job.state for job in library.finish([first, second])] == [JobState.CANCELLED, JobState.DONE]
    assert library.text("work").text == RIVAL


def test_a_book_that_is_removed_in_mid_ingest_stays_removed(library, tmp_path):
    def remove(stage, done, total):
        if (stage, done) == ("literal", 0):
            library.remove("sutra")

    jobs = library.ingest([Book(id="sutra", text=SUTRA), Book(id="commentary", text=COMMENTARY)], remove)
    assert [job.state for job in jobs] == [JobState.CANCELLED, JobState.DONE]
    assert (everything(library), len(list((tmp_path / "library/revisions").iterdir()))) == ([], 1)


def test_details_change_without_another_ingest(library):
    library.ingest([literal_book("bdr:MW1_1", SUTRA, title="甲", author="乙", metadata={"a": 1, "b": [2]})])
    work = library.describe("bdr:MW1_1", Details(author=None, date="650", metadata={"a": None, "c": "3"}))
    assert (work.title, work.author, work.date, work.revision) == ("甲", None, "650", 1)
    assert work.metadata == {"b": [2], "c": "3"}


def test_text_is_stored_as_given_and_cited_by_marks_or_lines(library):
    text = "\ufeff𠀀\r\n一二\u0f73三"
    marks = [Mark(offset=1, ref="1a.1"), Mark(offset=5, ref="1a.2")]
    library.ingest([literal_book("plain", text), literal_book("marked", text, marks=marks)])
    assert library.text("plain").text == text
    assert library.text("plain", 5, 6).ref == "plain 2:2"
    assert [library.text("marked", start).ref for start in (0, 4, 5)] == ["marked 1:1", "1a.1", "1a.2"]


def test_all_works_of_a_library_share_one_method(library):
    library.ingest([Book(id="sutra", text=SUTRA)])
    with pytest.raises(ConflictError, match="default profile"):
        library.choose_method(profile=Profile.PAPER)
    with pytest.raises(ConflictError, match="term list"):
        library.choose_method(terms=["菩薩"])


def test_a_library_can_be_moved(examples_folder, tmp_path):
    shutil.copytree(examples_folder, tmp_path / "moved")
    with open_library(tmp_path / "moved") as moved, open_library(examples_folder) as examples:
        assert everything(moved) == everything(examples)
        assert list(moved.search(Query(text=RIVAL))) == list(examples.search(Query(text=RIVAL)))
