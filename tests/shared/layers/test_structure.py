"""Chapters, verses, lemmas and root text, which rules find when a work is read."""

import random
from types import SimpleNamespace

import pytest

from tendrel.errors import BadInputError, IncompleteWarning, NotFoundError
from tendrel.layers.tagging import tag_text
from tendrel.options import Layer, Pass
from tendrel.requests import Book, Details, Edit, LayerFilter
from tendrel.store.access import clearance_of
from tendrel.text.layer_spans import LayerSpans, Tagging
from tests.books import PROSE, VERSE
from tests.texts import literal_book, prose

pytestmark = pytest.mark.slow_in_the_suite

_rng = random.Random(0)
VERSES = ["".join(f"{'་'.join(_rng.choices(VERSE, k=7))}། །" for _ in range(4)) for _ in range(12)]
CHAPTERS = [("རྐྱེན", "དང་པོ"), ("འགྲོ་བ", "གཉིས་པ"), ("དབང་པོ", "གསུམ་པ")]
ROOT = "བམ་པོ་དང་པོ། " + "".join(
    f"{''.join(VERSES[4 * n : 4 * n + 4])}{title}་བརྟག་པ་ཞེས་བྱ་བ་སྟེ་རབ་ཏུ་བྱེད་པ་{ordinal}འོ།། །།"
    for n, (title, ordinal) in enumerate(CHAPTERS)
)


def gloss():
    return "".join(f"{'་'.join(_rng.choices(PROSE, k=_rng.randrange(12, 30)))}། " for _ in range(3))


MARKED, COMMENTARY = [], ""
for _verse in VERSES:
    COMMENTARY += f"{gloss()}ཇི་སྐད་དུ། "
    MARKED.append((len(COMMENTARY), len(COMMENTARY) + len(_verse)))
    COMMENTARY += f"{_verse}ཞེས་བྱ་བ་སྟེ། "

PASSAGES = [prose(50, f"passage {n}").replace("，", "") for n in range(6)]
TREATISE = (
    "燈論卷第一\n觀燈品第一\n" + "。\n".join(PASSAGES[:3]) + "。\n觀焰品第二\n" + "。\n".join(PASSAGES[3:])
)
NOTES = "".join(f"論：{it[:4]}至{it[-4:]}。述曰：{it[10:30]}者，{prose(80, it)}。\n" for it in PASSAGES)


@pytest.fixture
def starting_books():
    return [
        literal_book("root", ROOT),
        Book(id="gloss", text=COMMENTARY, passes=[Pass.LITERAL, Pass.LAYERS]),
        literal_book("treatise", TREATISE),
        literal_book("notes", NOTES),
    ]


def test_chapters_come_from_colophons_and_headings_and_a_fascicle_is_none(library):
    assert [(it.number, it.verses) for it in library.outline("root")] == [(1, 4), (2, 4), (3, 4)]
    assert "འགྲོ་བ་བརྟག་པ" in library.outline("root")[1].title
    assert [(it.number, it.title) for it in library.outline("treatise")] == [
        (1, "觀燈品第一"),
        (2, "觀焰品第二"),
    ]
    for work in ("root", "treatise"):
        assert [(it.number, it.is_fascicle) for it in library.outline(work, fascicles=True)] == [(1, True)]
    assert library.outline("notes") == []


@pytest.mark.parametrize(
    ("opening", "titles", "by_colophons"),
    [
        ("", [], True),
        ("རྒྱ་གར་སྐད་དུ། ཀཱ་རི་ཀཱ། བོད་སྐད་དུ། ཚིག་ལེའུར་བྱས་པ། ", [(40, 50)], True),
        ("གྲུ་པའི་གཏམ་བཞུགས་སོ། །", [(0, 11)], False),
        ("", [(at, at + 5) for at in range(0, 90, 10)], False),
    ],
)
def test_colophons_give_way_to_an_editions_own_titles(opening, titles, by_colophons):
    spans = LayerSpans.of_rows((Layer.CHAPTER, *it, 1.0) for it in titles)
    tagger = SimpleNamespace(tag=lambda *_: Tagging([spans], {"chapter": "scripted"}))
    found, _ = tag_text(tagger, opening + ROOT, [Layer.CHAPTER], may_leave=False)
    assert len(found) == (3 if by_colophons else len(titles))


def test_a_verse_is_cited_by_its_chapter_and_number(library):
    assert library.look_up("root 2.3").text.rstrip("། ") == VERSES[6].rstrip("། ")
    assert [it.number for it in library.verses("root")][3:6] == ["1.4", "2.1", "2.2"]
    with pytest.raises(NotFoundError, match=r"Its last is 2\.4"):
        library.look_up("root 2.5")


def test_verses_in_order_are_root_text_until_an_editor_says_otherwise(library):
    def root_text():
        return [
            it.text.strip("། ") for it in library.layers("gloss", LayerFilter(layer=["tsawa"], sources=0))
        ]

    assert root_text() == [it.strip("། ") for it in VERSES]
    assert [(it.work, it.passages) for it in library.root_texts("gloss").roots] == [("root", 12)]
    assert library.name_root_texts("gloss", []).named
    assert root_text() == []
    assert not library.name_root_texts("gloss", None).named
    assert len(root_text()) == 12
    with pytest.raises(BadInputError, match="Name a root text in Tibetan"):
        library.name_root_texts("gloss", ["treatise"])


@pytest.mark.parametrize("removed", ["gloss", "root"])
def test_a_named_root_text_waits_for_a_removed_work_until_a_purge(library, starting_books, removed):
    library.name_root_texts("gloss", ["root"])
    for purge in (False, True):
        library.remove(removed, purge=purge)
        library.ingest([it for it in starting_books if it.id == removed])
        assert library.root_texts("gloss").named == (not purge)


@pytest.mark.parametrize("removed", ["gloss", "root"])
def test_what_was_said_of_a_restricted_work_is_safe_from_whoever_takes_its_id(
    library, starting_books, removed
):
    [book] = (it for it in starting_books if it.id == removed)
    library.name_root_texts("gloss", ["root"])
    library.describe(removed, Details(access="staff"))
    library.remove(removed)
    public = library.seen_with(clearance_of([]))
    public.ingest([book])
    assert not public.root_texts("gloss").named
    public.name_root_texts("gloss", None)
    public.remove(removed, purge=True)
    library.ingest([book.model_copy(update={"access": "staff"})])
    library.describe(removed, Details(access="public"))
    assert public.root_texts("gloss").named


def test_a_subheading_leaves_the_verses_their_numbers(library):
    verse = "燈能破黑暗，油能養燈明，\n炷能持其油，器能持其炷。\n"
    library.ingest([literal_book("poem", text := f"觀燈品第一\n{verse}明炷\n{verse}觀焰品第二\n{verse}")])
    start = text.index("明炷")
    library.correct(
        "poem", Edit(revision=1, action="add", layer="chapter", start=start, end=start + 2, level=2)
    )
    assert [it.number for it in library.verses("poem")] == ["1.1", "1.2", "2.1"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_lemma_is_no_quotation_too_however_its_lines_end(library, ending):
    text = "".join(
        f"經曰：{it[:4]}{ending}{it[4:8]}。{ending}贊曰：{prose(80, it)}。{ending}" for it in PASSAGES
    )
    library.ingest([literal_book("praise", text)])
    assert [(it.layer, it.text) for it in library.layers("praise")] == [
        ("tsawa", f"{it[:4]}{ending}{it[4:8]}") for it in PASSAGES
    ]


def test_a_chapter_that_an_editor_adds_to_colophons_closes_its_text_and_is_counted(library):
    title = "མཐའ་བརྟག་པ"
    text = f"{ROOT}{VERSES[0]}{VERSES[1]}{title}་བསྟན་ཏོ།། །།"
    library.ingest([literal_book("longer", text)])
    with pytest.warns(IncompleteWarning, match="are not listed: 2"):
        assert len(library.verses("longer")) == 12
    start = text.index(title)
    library.correct(
        "longer", Edit(revision=1, action="add", layer="chapter", start=start, end=start + len(title))
    )
    last = library.outline("longer")[-1]
    assert (last.number, last.start, last.end, "is counted" in last.doubt) == (4, len(ROOT), len(text), True)
    assert [it.number for it in library.verses("longer", chapter=4)] == ["4.1", "4.2"]
    with pytest.raises(NotFoundError, match="with verses: 1, 2, 3, 4"):
        library.verses("longer", chapter=9)


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("燈品第一 油品 炷品 焰品 光品第五", [(1, 0), (2, 0), (3, 0), (4, 0), (5, 0)]),
        ("油品 炷品第三 焰品 光品", [(2, 1), (3, 0), (4, 1), (5, 1)]),
        ("燈品第一 油品 炷品 焰品 光品第九", [(1, 0), (None, 1), (None, 1), (None, 1), (9, 0)]),
    ],
)
def test_headings_without_ordinals_are_counted_and_a_guess_says_so(library, headings, expected):
    library.ingest([literal_book("new", "".join(f"{it}\n{prose(200, it)}。\n" for it in headings.split()))])
    assert [(it.number, bool(it.doubt)) for it in library.outline("new")] == expected


def test_a_level_that_a_heading_cannot_have_is_named(library):
    heading = library.outline("treatise")[1].heading
    library.correct("treatise", Edit(revision=1, action="accept", layer="chapter", **dict(heading), level=5))
    [second] = library.outline("treatise")[0].sections
    assert "on level 5, but the headings before it allow no nearer one than 2" in second.doubt


def test_a_correction_outweighs_the_evidence(library):
    first = library.layers("gloss", LayerFilter(layer=["tsawa"]))[0]
    library.correct(
        "gloss", Edit(revision=1, action="reject", layer="tsawa", start=first.start, end=first.end)
    )
    assert len(library.layers("gloss", LayerFilter(layer=["tsawa"]))) == 11


def test_a_chinese_lemma_leads_to_the_passage_between_its_ends(library):
    lemmas = library.layers("notes", LayerFilter(layer=["tsawa"]))
    assert [it.sources[0].target.text for it in lemmas] == PASSAGES
    assert [it.work for it in library.root_texts("notes").roots] == ["treatise"]


def test_a_plainly_framed_quotation_is_listed_whatever_the_tagger_makes_of_it(examples):
    [first, *_] = examples.layers("ferry-commentary", LayerFilter(layer=[Layer.QUOTATION]))
    assert (first.text[:9], first.text[-4:]) == ("གྲུ་པ་ནངས", "ལྡོག")
    assert first.sources[0].target.work == "ferry-verses"
