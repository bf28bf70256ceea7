"""What people have put into a library is kept, and a restriction is never lost."""

import unicodedata

import pytest

from tendrel.errors import ConflictError, NotFoundError
from tendrel.options import JobState
from tendrel.requests import Book, Description, Details, Edit, Mark, ParallelFilter, Query
from tendrel.store.access import clearance_of
from tests.books import FIRST, HEADING, TREATISE, place
from tests.texts import EXAMPLES, everything, literal_book, partners, prose

pytestmark = pytest.mark.slow_in_the_suite

SUTRA, COMMENTARY = EXAMPLES["lamp-sutra"], EXAMPLES["lamp-commentary"]
FASCICLE = SUTRA[:60]


def effect(answer):
    return answer.outcome, answer.characters, answer.previous_characters


def add(part, revision=1, **options):
    start, end = place(part)
    return Edit(revision=revision, action="add", layer="yigchung", start=start, end=end, **options)


def test_each_answer_says_what_became_of_the_work_with_both_sizes(library):
    jobs = [library.ingest([literal_book("sutra", text)])[0] for text in (SUTRA, SUTRA, FASCICLE)]
    assert [effect(job.effect) for job in jobs] == [
        ("new", len(SUTRA), None),
        ("unchanged", len(SUTRA), len(SUTRA)),
        ("replaced", 60, len(SUTRA)),
    ]


def test_a_dry_run_and_a_refusal_to_replace_change_nothing(library):
    library.ingest([literal_book("sutra", SUTRA)])
    before = library.works(pending=True), library.jobs(), library.changes()
    shorter = literal_book("sutra", FASCICLE, title="甲", access="restricted")
    assert effect(library.preview(shorter)) == ("replaced", 60, len(SUTRA))
    assert effect(library.preview(literal_book("other", SUTRA))) == ("new", len(SUTRA), None)
    for action in (library.preview, library.submit):
        with pytest.raises(ConflictError, match=f"of {len(SUTRA)} code points where this has 60"):
            action(shorter, replace=False)
    assert (library.works(pending=True), library.jobs(), library.changes()) == before
    assert library.submit(literal_book("sutra", SUTRA), replace=False).effect.outcome == "unchanged"
    assert library.submit(shorter).revision == 2


def test_a_revert_brings_back_the_text_with_its_marks_spans_and_parallels(library, tmp_path):
    marked = literal_book("sutra", SUTRA, marks=[Mark(offset=0, ref="1a")], layers={"note": [(2, 9)]})
    library.ingest([marked, literal_book("commentary", COMMENTARY)])
    before = everything(library)
    with pytest.raises(ConflictError, match="no previous text"):
        library.revert("sutra")
    library.ingest([literal_book("sutra", prose(50, 0))])
    assert (library.work("sutra").previous_revision, partners(library, "commentary")) == (1, set())

    [job] = library.finish([library.revert("sutra")])
    assert (job.revision, job.effect.outcome, job.passes) == (3, "replaced", ["literal"])
    assert (library.text("sutra").text, library.text("sutra").ref, everything(library)) == (
        SUTRA,
        "1a",
        before,
    )
    assert [(it.layer, it.start, it.end) for it in library.layers("sutra")] == [("note", 2, 9)]
    library.finish([library.revert("sutra")])
    assert library.text("sutra").text == prose(50, 0)
    assert library.verify() == []
    library.remove("sutra")
    assert len(list((tmp_path / "library/revisions").iterdir())) == 1


def test_a_revert_calls_off_a_replacement_that_is_not_served_yet(library):
    library.ingest([literal_book("sutra", SUTRA)])
    mistake = library.submit(literal_book("sutra", FASCICLE))
    library.revert("sutra")
    assert (library.job(mistake.id).state, library.work("sutra").revision) == (JobState.CANCELLED, 1)


def test_the_old_text_of_a_redacted_work_is_never_opened(library):
    reader = library.seen_with(clearance_of([]))
    library.ingest([literal_book("book", TREATISE, access="restricted")])
    library.correct("book", add(FIRST))
    job = library.submit(literal_book("book", redacted := TREATISE.replace(FIRST, "")))
    for state in ("waiting", "cancelled"):
        if state == "cancelled":
            library.cancel(job.id)
        with pytest.raises(ConflictError, match="old text"):
            library.describe("book", Details(access="public"))
        with pytest.raises(ConflictError, match="old text"):
            library.submit(literal_book("book", redacted, access="public"))
        assert reader.works() == []

    library.finish([library.retry(job.id)])
    library.describe("book", Details(access="public"))
    assert (reader.text("book").text, reader.corrections("book")) == (redacted, [])
    assert [(it.text, it.placed) for it in library.corrections("book")] == [(FIRST, False)]
    with pytest.raises(ConflictError, match="had the label 'restricted'"):
        reader.revert("book")


@pytest.mark.parametrize("state", ["waiting", "stopped"])
def test_a_book_can_be_restricted_and_described_before_it_is_served(library, state):
    job = library.submit(literal_book("sutra", SUTRA))
    if state == "stopped":
        library.cancel(job.id)
    work = library.describe("sutra", Details(access=" Restricted", title="燈喻經"))
    assert (work.pending, work.access, work.language, work.title) == (True, "restricted", "zh", "燈喻經")
    assert (library.works(), library.works(pending=True)) == ([], [work])
    reader = library.seen_with(clearance_of([]))
    with pytest.raises(NotFoundError):
        reader.describe("sutra", Details(access="public"))
    library.finish([library.retry(job.id)])
    assert (reader.works(pending=True), reader.jobs().items, library.work("sutra").pending) == ([], [], False)


def test_hidden_works_cost_public_ones_no_parallel(library):
    passage = prose(60, "shared")[:13]
    books = {
        work: f"{prose(40, work)}{passage}{prose(40, work * 2)}" for work in ["a", "b", *map(str, range(70))]
    }
    library.ingest(literal_book(work, books[work], access="restricted") for work in list(books)[2:])
    library.ingest(literal_book(work, books[work]) for work in "ab")
    assert partners(library.seen_with(clearance_of([])), "a") == {"b"}


def test_a_file_sent_again_does_not_undo_a_correction_of_its_details(library):
    def send(**said):
        book = literal_book("sutra", SUTRA, file_details=Description(**said))
        return library.ingest([book])[0].effect.kept_details

    header = {"title": "燈喩經", "author": "失譯", "date": "400", "metadata": {"volume": 1, "source": "tei"}}
    assert (send(**header), library.work("sutra").title) == ([], "燈喩經")
    library.describe("sutra", Details(title="燈喻經", date=None, metadata={"volume": 2}))
    assert send(**header | {"author": "支謙"}) == ["title", "date", "volume"]
    work = library.work("sutra")
    assert (work.title, work.author, work.date) == ("燈喻經", "支謙", None)
    assert work.metadata == {"volume": 2, "source": "tei"}


def test_corrections_and_revision_numbers_outlive_a_removal_until_a_purge(library):
    library.ingest([literal_book("D71", TREATISE)])
    made = library.correct("D71", add(HEADING))
    library.remove("D71")
    library.ingest([literal_book("D0071", f"ཀ་ཁ།{TREATISE}")])
    [back] = library.corrections("D71")
    assert (back.id, back.placed, back.start, back.revision) == (made.id, True, made.start + 4, 2)

    library.remove("D71")
    library.remove("D71", purge=True)
    with pytest.raises(NotFoundError):
        library.remove("D72", purge=True)
    library.ingest([literal_book("D71", TREATISE)])
    assert (library.corrections("D71"), library.work("D71").revision) == ([], 3)


def test_a_removed_restricted_works_corrections_are_not_for_the_next_owner_of_its_id(library):
    library.ingest([literal_book("book", TREATISE, access="restricted")])
    library.correct("book", add(FIRST))
    library.remove("book")
    stranger = library.seen_with(clearance_of([]))
    with pytest.raises(NotFoundError):
        stranger.remove("book", purge=True)
    stranger.ingest([literal_book("book", SUTRA)])
    assert (stranger.corrections("book"), len(library.corrections("book"))) == ([], 1)


def test_an_edit_is_refused_if_the_span_has_changed_since_its_editor_saw_it(library):
    start, end = place(FIRST)
    library.ingest([literal_book("book", TREATISE, layers={"quotation": [(start, end)]})])

    def judge(action, seen, **where):
        span = {"layer": "quotation", "start": start, "end": end, "seen": {"correction": seen}}
        return library.correct("book", Edit(revision=1, action=action, **span, **where))

    first = judge("accept", None)
    with pytest.raises(ConflictError, match="has been accepted since"):
        judge("reject", None)
    judge("move", first.id, to_start=start, to_end=end - 2)
    with pytest.raises(ConflictError, match="moved or taken away"):
        judge("reject", first.id)
    library.correct("book", add(HEADING, seen={"correction": None}))
    with pytest.raises(ConflictError, match="has been added since"):
        library.correct("book", add(HEADING, seen={"correction": None}))


def test_canon_aliases_can_be_turned_off(library):
    library.ingest([literal_book("T8", SUTRA), literal_book("T0009", COMMENTARY)])
    assert (library.preview(literal_book("T0008", COMMENTARY)).work, library.text("T9").work) == (
        "T8",
        "T0009",
    )
    library.choose_method(aliases=False)
    library.ingest([literal_book("T0008", COMMENTARY)])
    assert [library.text(work).text for work in ("T8", "T0008")] == [SUTRA, COMMENTARY]
    assert {hit.target.work for hit in library.search(Query(text="燈", include=["T8"]))} == {"T8"}
    assert {it.work for it in library.related("T0009", ParallelFilter(exclude=["T8"]))} == {"T0008"}
    with pytest.raises(NotFoundError):
        library.text("T9")
    with pytest.raises(ConflictError, match="T0008 and T8 would be one work"):
        library.choose_method(aliases=True)
    library.remove("T8")
    library.choose_method(aliases=True)
    assert library.text("T8").text == COMMENTARY


def test_ids_that_differ_only_in_normal_form_are_one_work(library):
    composed, decomposed = (unicodedata.normalize(form, "sūtra") for form in ("NFC", "NFD"))
    library.ingest([literal_book(decomposed, SUTRA)])
    assert library.submit(Book(id=composed, text=SUTRA)).effect.outcome == "unchanged"
    assert (len(library.works()), library.text(composed).text) == (1, SUTRA)


def test_a_mostly_tibetan_book_has_links_with_a_chinese_work_that_it_quotes(library):
    books = {"mixed": TREATISE + SUTRA[:80], "sutra": SUTRA, "other": prose(80, 0)}
    library.ingest(literal_book(work, text) for work, text in books.items())
    [row] = library.all_parallels("sutra", ParallelFilter(include=["mixed"]))
    assert library.links("sutra", "mixed").rows == [
        (row.source.start, row.source.end, row.target.start, row.target.end)
    ]
    with pytest.raises(NotFoundError, match="not been aligned"):
        library.links("mixed", "other")
