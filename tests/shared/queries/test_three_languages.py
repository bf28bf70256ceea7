"""Sanskrit with Chinese and Tibetan, and the glossary."""

import csv
import io
from itertools import permutations

import pytest

from tendrel.client import RemoteLibrary
from tendrel.errors import BadInputError, IncompleteWarning, NotFoundError
from tendrel.formats.alignments import Export
from tendrel.requests import GlossaryQuery, PairFix, Query
from tests.texts import EXAMPLES, literal_book
from tests.translated import (
    CHINESE_VERSES,
    HYMN_BOOKS,
    MANTRA,
    PREFACE,
    SANSKRIT,
    SANSKRIT_VERSES,
    TIBETAN_VERSES,
)

pytestmark = pytest.mark.slow_in_the_suite

VERSES = {"sa": SANSKRIT_VERSES, "bo": TIBETAN_VERSES, "zh": CHINESE_VERSES}
DIRECTIONS = list(permutations(VERSES, 2))


@pytest.fixture(scope="module")
def hymns(shared_library):
    library = shared_library(HYMN_BOOKS)
    library.finish([library.align(f"hymn-{a}", f"hymn-{b}") for a, b in DIRECTIONS if a < b])
    return library


def letters(text):
    return "".join(filter(str.isalpha, text))


@pytest.mark.parametrize(("language", "to"), DIRECTIONS)
def test_a_verse_finds_the_whole_of_its_translation(hymns, language, to):
    best = hymns.search(VERSES[language][1], language=language, to=to)[0]
    assert (letters(best.target.text), best.convincing) == (letters(VERSES[to][1]), True)
    assert best.pairs


@pytest.mark.parametrize(("language", "to"), DIRECTIONS)
def test_the_translation_is_a_counterpart(hymns, language, to):
    assert [it.work for it in hymns.counterparts(f"hymn-{language}", to=to)] == [f"hymn-{to}"]


@pytest.mark.parametrize(
    ("term", "language", "to", "equivalent"),
    [
        ("prajñā", "sa", "bo", "ཤེས་རབ"),
        ("śūnyatā", "sa", "zh", "空"),
        ("སྙིང་རྗེ", None, "sa", "karuṇā"),
        ("智慧", None, "sa", "prajñā"),
    ],
)
def test_a_term_has_its_equivalent(hymns, term, language, to, equivalent):
    best = hymns.search(term, language=language, to=to)[0]
    assert (best.kind, best.target.text) == ("equivalent", equivalent)


def test_a_query_with_diacritics_or_in_devanagari_needs_no_language(hymns):
    with pytest.warns(IncompleteWarning, match="read as Sanskrit"):
        assert "ཤེས་རབ" in hymns.search(SANSKRIT_VERSES[1], to="bo")[0].target.text
    assert "ཤེས་རབ" in hymns.search("".join(SANSKRIT.split("\n")[3:5]), to="bo")[0].target.text


def test_one_search_asks_for_all_languages(hymns):
    hits = hymns.search(Query(text=TIBETAN_VERSES[2], all_languages=True, top=1))
    assert [(it.language, it.kind) for it in hits] == [
        ("bo", "exact"),
        ("zh", "translation"),
        ("sa", "translation"),
    ]
    assert [letters(it.target.text) for it in hits] == [letters(VERSES[it][2]) for it in ("bo", "zh", "sa")]
    with pytest.raises(BadInputError, match="cannot be exact"):
        hymns.search(Query(text="燈", all_languages=True, exact=True))
    with pytest.raises(BadInputError, match="cannot be counted"):
        hymns.count(Query(text="燈", all_languages=True))


@pytest.mark.parametrize("root", ["bo", "sa"])
def test_a_root_text_is_paired_with_its_verses_and_the_commentary_is_listed_alone(hymns, root):
    rows = [
        [letters(it.text) if it else "" for it in pair.sides]
        for pair in hymns.sentences("hymn-zh", f"hymn-{root}")
    ]
    for chinese, other in zip(CHINESE_VERSES, VERSES[root], strict=True):
        assert "".join(b for a, b in rows if a and b and a in letters(chinese)) == letters(other)
    assert (rows[0], rows[-1][1], rows[-1][0].endswith(letters(MANTRA))) == ([letters(PREFACE), ""], "", True)


def test_an_alignment_with_sanskrit_names_its_sides_and_exports_them(hymns):
    summary = next(it for it in hymns.alignments("hymn-sa") if "hymn-bo" in it.works)
    assert (summary.languages, summary.shares, summary.chinese) == (("bo", "sa"), (1, 1), "")
    pairs = hymns.sentences("hymn-sa", "hymn-bo")
    assert (pairs[0].chinese, pairs[0].sides) == (None, (pairs[0].tibetan, pairs[0].sanskrit))
    for form, column in ((Export.TSV, "sa"), (Export.CSV, "sanskrit_text")):
        content = io.StringIO(b"".join(form.content(pairs)).decode("utf-8-sig"), newline="")
        rows = csv.DictReader(content, delimiter="\t" if form is Export.TSV else ",")
        assert " ".join(row[column] for row in rows).split() == " ".join(SANSKRIT_VERSES).split()
    assert b'xml:lang="sa"' in b"".join(Export.TMX.content(pairs))


def test_a_glossary_counts_each_works_renderings_with_their_places(hymns):
    entries = hymns.glossary(GlossaryQuery(term="མར་མེ", places=1))
    chinese, sanskrit = (next(it for it in entries if it.name == name) for name in ("hymn-zh", "hymn-sa"))
    assert (chinese.rendering, chinese.count, chinese.share, chinese.author) == ("燈", 4, 1, "鳩摩羅什")
    assert (sanskrit.rendering[:3], sanskrit.count) == ("dīp", 4)
    [place] = chinese.places
    assert (place.source.text, place.target.text, "善解燈" in place.target_sentence.text) == (
        "མར་མེ",
        "燈",
        True,
    )


def test_a_glossary_is_by_translator_and_keeps_to_its_scope(hymns):
    entries = hymns.glossary(GlossaryQuery(term="prajñā", language="sa", by="author"))
    assert [(it.name, it.rendering) for it in entries] == [("Ye shes sde", "ཤེས་རབ"), ("鳩摩羅什", "智慧")]
    for scope in ({"to": "bo"}, {"exclude": ["hymn-zh"]}):
        assert [it.works for it in hymns.glossary(GlossaryQuery(term="prajñā", language="sa", **scope))] == [
            ["hymn-bo"]
        ]


def test_a_glossary_counts_a_place_once_however_many_sources_lead_to_it(library):
    chinese = next(it for it in HYMN_BOOKS if it.id == "hymn-zh")
    library.ingest([*HYMN_BOOKS, chinese.model_copy(update={"id": "copy"})])
    for work in ("hymn-zh", "copy"):
        library.finish([library.align(work, "hymn-bo")])
        assert [(it.rendering, it.count) for it in library.glossary("燈", to="bo")] == [
            ("མར་མེ", 4),
            (None, 3),
        ]


@pytest.mark.parametrize("copy", ["a-copy", "z-copy"])
def test_a_source_that_finds_no_rendering_hides_none_that_another_finds(library, copy):
    chinese = next(it for it in HYMN_BOOKS if it.id == "hymn-zh")
    library.ingest([*HYMN_BOOKS, chinese.model_copy(update={"id": copy})])
    start = chinese.text.index("善解燈")
    fix = PairFix(spans=[{"work": copy, "start": start, "end": start + 3}])
    library.finish([library.align("hymn-zh", "hymn-bo"), library.fix_pair(copy, "hymn-bo", fix)])
    assert next((it.rendering, it.count) for it in library.glossary("燈", to="bo")) == ("མར་མེ", 4)


def test_a_stored_verse_finds_its_translation_among_other_words(library):
    verse, others = VERSES["bo"][1], EXAMPLES["lamp-translation"]
    quoting = literal_book("quoting", f"{others[:1500]}། །{verse}{others[1500:]}")
    library.ingest([next(it for it in HYMN_BOOKS if it.id == "hymn-sa"), quoting])
    start = library.text("hymn-sa").text.index(VERSES["sa"][1])
    span = {"work": "hymn-sa", "start": start, "end": start + len(VERSES["sa"][1])}
    best = library.search(Query(span=span, to="bo"))[0]
    assert (letters(best.target.text), best.convincing) == (letters(verse), True)


def test_a_glossary_says_what_it_lacks(hymns, library):
    with pytest.warns(IncompleteWarning, match="None of the aligned Chinese works has 阿賴耶識"):
        assert hymns.glossary(GlossaryQuery(term="阿賴耶識")) == []
    with pytest.raises(BadInputError, match="A term has at most"):
        hymns.glossary(GlossaryQuery(term=TIBETAN_VERSES[0]))
    with pytest.raises(NotFoundError, match="align some first"):
        library.glossary(GlossaryQuery(term="燈"))


def test_the_gateway_serves_a_glossary_and_its_first_version_hides_sanskrit(hymns, serve):
    client, asked = serve(hymns), GlossaryQuery(term="燈")
    with RemoteLibrary(str(client.base_url).removesuffix("/v1/")) as remote:
        assert list(remote.glossary(asked)) == hymns.glossary(asked)
    assert {it["name"] for it in client.get("glossary", params={"term": "燈"}).json()["items"]} == {"hymn-bo"}
    assert "燈,hymn-bo,bo,མར་མེ," in client.get("glossary/csv", params={"term": "燈"}).text
    assert [it["tibetan"] for it in client.get("works/hymn-zh/alignments").json()["items"]] == ["hymn-bo"]
    found = client.post("search", json={"text": CHINESE_VERSES[0], "all_languages": True}).json()["items"]
    assert {it["language"] for it in found} == {"zh", "bo"}


def test_a_language_that_the_encoder_lacks_is_refused_with_the_remedy(library):
    pali = literal_book("pali", "na hi verena verāni sammantīdha kudācanaṃ", language="pi")
    library.ingest([pali, literal_book("zh", EXAMPLES["lamp-sutra"])])
    for ask in (lambda: library.align("pali", "zh"), lambda: library.search("燈不念暗", to="pi")):
        with pytest.raises(BadInputError, match=r"not been trained on Pāli with Chinese.*in Sanskrit first"):
            ask()
    with pytest.warns(IncompleteWarning, match="The Pāli works are left out"):
        assert [it.language for it in library.search(Query(text="燈不念暗", all_languages=True))] == ["zh"]


def test_reworded_sanskrit_is_found_by_its_meaning(hymns):
    retold = (
        "tamasi yathā pradīpo panthānaṃ darśayati rātrau / tathā prajñā narāṇāṃ saddharmaṃ darśayati sadā //"
    )
    [hit] = hymns.search(retold, language="sa")
    assert (hit.kind, hit.target.work, "mārgaṃ darśayate" in hit.target.text) == ("semantic", "hymn-sa", True)
