"""Where a passage comes from and where it went, with dates and without."""

from itertools import permutations

import pytest

from tendrel.errors import IncompleteWarning
from tendrel.language import Language
from tendrel.requests import Details, LayerFilter, ParallelFilter, Scope, Tracing
from tendrel.store.access import clearance_of
from tendrel.text.titles import TitleIndex, read_title
from tests.cited import CHANGED, SIMILE, SUTRA, VERSE, citing_books
from tests.texts import literal_book, prose

pytestmark = pytest.mark.slow_in_the_suite


@pytest.fixture
def starting_books():
    return citing_books()


def without_dates(library):
    for work in library.works():
        library.describe(work.id, Details(date=None))


@pytest.mark.parametrize("has_dates", [True, False])
def test_a_quotation_is_credited_to_its_first_source_and_the_others_are_fellows(library, has_dates):
    if not has_dates:
        without_dates(library)
    verse, simile, unknown = library.layers("late", LayerFilter(layer=["quotation"], sources=3))
    assert (verse.text, simile.text) == (CHANGED.rstrip("。"), SIMILE.rstrip("。"))
    for span in (verse, simile):
        assert [(it.target.work, it.role) for it in span.sources] == [
            ("sutra", "source"),
            ("early", "fellow"),
        ]
        assert "named" in span.sources[0].reasons
        assert ("earliest" in span.sources[0].reasons) == has_dates
    assert [(it.source.text, it.target.text) for it in verse.sources[0].differences] == [("且觀", "但看")]
    assert unknown.sources == []


def test_a_later_work_is_never_the_source(library):
    library.remove("sutra")
    [verse, *_] = library.layers("early", LayerFilter(layer=["quotation"]))
    assert [(it.target.work, it.role, "later" in it.reasons) for it in verse.sources] == [
        ("late", "fellow", True)
    ]


@pytest.mark.parametrize("has_dates", [True, False])
def test_parallels_are_filtered_by_their_direction(library, has_dates):
    if not has_dates:
        without_dates(library)

    def partners(work, direction):
        found = list(library.all_parallels(work, ParallelFilter(direction=direction, stock=False)))
        assert all((it.direction_reason == "date") == has_dates for it in found if it.direction)
        return {it.target.work for it in found}

    assert (partners("late", "from"), partners("late", "to")) == ({"sutra"}, set())
    assert partners("sutra", "to") == {"early", "late"}
    assert partners("late", "unknown") == {"early"}  # both quote it


def test_a_colophon_is_stock_wording_that_only_a_filter_leaves_out(library):
    every, stock, rest = (
        list(library.all_parallels("sutra", ParallelFilter(stock=it))) for it in (None, True, False)
    )
    assert {it.stock for it in every} == {True, False}
    assert stock == [it for it in every if "品第十二" in it.source.text]
    assert len(rest) == len(every) - len(stock) == 4


def test_cited_resolves_short_titles_and_aliases_and_lists_what_the_library_lacks(library):
    def cited():
        return [(it.name, it.work, it.count, it.status) for it in library.cited("late")]

    assert cited() == [("燈喻經", "sutra", 2, "found"), ("海月論", None, 1, "lacking")]
    library.ingest([literal_book(work, prose(80, work), title="大乘海月論") for work in ("one", "two")])
    ambiguous = library.cited("late")[1]
    assert (ambiguous.work, [it.work for it in ambiguous.candidates]) == (None, ["one", "two"])
    library.describe("two", Details(metadata={"aliases": "月論； 海月論"}))
    assert cited()[1] == ("海月論", "two", 1, "found")
    assert [it.text for it in library.cited("late")[0].places] == ["燈喻經"] * 2


def test_a_short_name_counts_with_its_title_and_a_longer_title_is_another_work(library):
    frames = ["海月論云：", "又海月云：", "《大燈喻經》云：", *["《空谷經》云："] * 3]
    library.ingest(
        [literal_book("new", "".join(f"{it}{prose(30, str(n) + it)}。" for n, it in enumerate(frames)))]
    )
    library.ingest([literal_book("valley", prose(80, "valley"), title="空谷回響陀羅尼經")])
    library.describe("sutra", Details(title="燈喻經"))
    assert [(it.name, it.count, it.status) for it in library.cited("new")] == [
        ("空谷經", 3, "ambiguous"),
        ("海月", 2, "lacking"),
        ("大燈喻經", 1, "lacking"),
    ]


def test_a_title_made_from_another_shows_the_commentary(library):
    words = prose(200, "shared")
    library.ingest([literal_book("plain", words + prose(900, "plain"), title="海月論")])
    library.ingest([literal_book("gloss", words + prose(900, "gloss"))])
    for title, direction in (("空谷疏", None), ("海月論疏", "from")):
        library.describe("gloss", Details(title=title))
        assert [it.direction for it in library.all_parallels("gloss")] == [direction]


def test_a_long_text_of_plain_words_is_no_stock_wording(library):
    words = "".join(f"無{one}亦無{other}，" for one, other in permutations("色受想行識眼耳鼻舌身意聲香味", 2))
    library.ingest([literal_book(work, words) for work in ("one", "two")])
    longest = max(library.all_parallels("one"), key=lambda it: it.length)
    assert (longest.target.work, longest.length > 900, longest.stock) == ("two", True, False)


def test_a_work_without_a_title_is_known_by_its_title_page(library):
    library.ingest([literal_book("sutra", f"佛說空谷燈喻經卷上\n{SUTRA}")])
    library.describe("sutra", Details(title="The Lamp"))
    assert [(it.name, it.work) for it in library.cited("late")] == [("燈喻經", "sutra"), ("海月論", None)]


@pytest.mark.parametrize(
    ("name", "title", "language"),
    [
        ("辨中邊論", "辯中邊論", "zh"),
        ("增一", "增壹阿含經", "zh"),
        ("ཟླ་བ་སྒྲོན་མའི་མདོ", "ཏིང་ངེ་འཛིན་གྱི་རྒྱལ་པོའི་མདོ", "bo"),
        ("དད་པའི་སྟོབས་སྐྱེད་པ་ལ་འཇུག་པའི་ཕྱག་རྒྱའི་མདོ", "དད་པའི་སྟོབས་བསྐྱེད་པ་ལ་འཇུག་པའི་ཕྱག་རྒྱ", "bo"),
    ],
)
def test_a_name_fits_its_title_as_authors_really_write_it(name, title, language):
    index = TitleIndex(
        [(title, "work"), ("大智度論", "other"), ("གསེར་འོད་དམ་པའི་མདོ", "other")], Language(language)
    )
    assert list(index.fits(read_title(name, Language(language)))) == ["work"]


def test_a_trace_is_in_the_order_of_dates_and_groups_equal_wordings(library):
    library.ingest([literal_book("anonymous", f"{prose(50, 9)}。{VERSE}")])
    with pytest.warns(IncompleteWarning, match="no date come last"):
        found = library.trace(VERSE)
    assert [(it.target.work, it.date, it.wording, it.quoted, it.changes) for it in found] == [
        ("sutra", "400", 1, False, ""),
        ("early", "600", 1, True, ""),
        ("late", "9th century", 2, True, "但看 ] 且觀"),
        ("anonymous", None, 1, False, ""),
    ]
    start = SUTRA.index(VERSE)
    span = {"work": "sutra", "start": start, "end": start + len(VERSE)}
    again = library.trace(Tracing(span=span, exclude=["anonymous"]))
    assert [(it.target, it.changes) for it in again] == [(it.target, it.changes) for it in found[:3]]


def test_the_most_quoted_passages_of_a_work_and_of_the_library(library):
    for passages in (library.quoted("sutra"), library.most_quoted()):
        assert {(it.source.work, it.source.text[:4], tuple(it.works)) for it in passages} == {
            ("sutra", text[:4], ("early", "late")) for text in (VERSE, SIMILE)
        }
    assert {it.count for it in library.quoted("sutra", Scope(exclude=["late"]))} == {1}
    assert library.quoted("late") == []


def test_a_quotation_is_listed_once_and_whole(examples):
    assert [it.source.text[-3:] for it in examples.quoted("lamp-sutra")] == [
        "暗自除",
        "岸便還",
        "手中瓶",
    ]


def test_a_restricted_work_is_in_no_answer(library):
    library.describe("sutra", Details(access="staff"))
    public = library.seen_with(clearance_of([]))
    answers = [
        public.trace(VERSE),
        public.cited("late"),
        public.most_quoted(),
        list(public.layers("late")),
        [public.network()],
    ]
    assert all(answers)
    assert not any("sutra" in it.model_dump_json() for answer in answers for it in answer)
