"""Searching across the languages, with the bundled models."""

from itertools import pairwise

import pytest

from tendrel.errors import BadInputError, NotFoundError, TooLargeError
from tendrel.queries import translations
from tendrel.requests import Book, Query
from tests.texts import EXAMPLES, literal_book, prose

SUTRA, TIBETAN = EXAMPLES["lamp-sutra"], EXAMPLES["lamp-translation"]
WISDOM = "智慧亦爾，一念若起，久遠愚癡，即時消滅。"
SHERAB = "ཤེས་རབ་ཀྱང་དེ་བཞིན་ཏེ། སེམས་སྐད་ཅིག་གཅིག་སྐྱེས་ན། ཡུན་རིང་པོའི་གཏི་མུག་དེ་མ་ཐག་ཏུ་མེད་པར་འགྱུར་རོ"


def search(library, text="", to="bo", **options):
    return list(library.search(Query(text=text, to=to, **options)))


@pytest.mark.parametrize("read_whole", [10**6, 0], ids=["read", "indexed"])
def test_a_sentence_finds_its_translation_and_is_found_by_it(wired, monkeypatch, read_whole):
    monkeypatch.setattr(translations, "READ_WHOLE", read_whole)
    wired.ingest(Book(id=work, text=text, passes=["vectors"]) for work, text in EXAMPLES.items())
    for exhaustive in (False, True):
        best, *others = search(wired, WISDOM, exhaustive=exhaustive)
        assert best.target.text == SHERAB == TIBETAN[best.target.start : best.target.end]
        assert best.score > 0.5 > 0.2 > others[0].score
    assert ("智慧", "ཤེས་རབ") in {(pair.source.text, pair.target.text) for pair in best.pairs}
    assert best.before + best.target.text + best.after in TIBETAN
    assert search(wired, SHERAB, "zh", include=["lamp-sutra"])[0].target.text == WISDOM[:-1]


def test_hits_keep_to_their_scope_and_number_and_do_not_overlap(examples):
    hits = search(examples, WISDOM, top=4, include_category=["translation"])
    spans = sorted((hit.target.start, hit.target.end) for hit in hits)
    assert [(hit.rank, hit.target.work) for hit in hits] == [(n, "lamp-translation") for n in (1, 2, 3, 4)]
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))


def test_a_sentence_that_no_work_has_convinces_nobody(examples):
    best = search(examples, "其王即敕群臣，備辦象馬車乘，出城遊獵。")[0]
    assert (best.score < 0.1, best.convincing, search(examples, WISDOM)[0].convincing) == (True, False, True)


@pytest.mark.parametrize(
    "typed", ["智慧亦尔,一念若起,久远愚痴,即时消灭", "智慧亦爾一念若起\n久遠愚癡即時消滅"]
)
def test_a_query_may_be_simplified_or_lack_punctuation(examples, typed):
    assert search(examples, typed)[0].target.text == SHERAB


def test_a_page_is_found_whole(examples):
    best = search(examples, SUTRA)[0]
    assert (best.target.work, len(best.target.text) > 0.9 * len(TIBETAN)) == ("lamp-translation", True)
    assert (best.convincing, any(it.convincing for it in search(examples, prose(200, 0)))) == (True, False)


def test_the_neighbours_of_a_stored_span_choose_between_equal_sentences(library):
    stock = "དེ་ནས་བཅོམ་ལྡན་འདས་ཀྱིས་ཚིགས་སུ་བཅད་པ་འདི་བཀའ་སྩལ་ཏོ། །"
    tibetan = EXAMPLES["ferry-commentary"][:150] + "། " + stock + SHERAB + "། །" + TIBETAN
    library.ingest([literal_book("zh", SUTRA), literal_book("bo", tibetan)])
    start = SUTRA.index("爾時世尊")
    best = search(library, span={"work": "zh", "start": start, "end": start + 8})[0]
    assert (best.source.text, best.source.start) == ("爾時世尊而說偈言", start)
    assert "འབྲུ་མར" in best.after


def test_a_term_gets_its_equivalents_with_places(examples):
    hits = search(examples, "燈", top=10)
    assert (hits[0].target.text, hits[0].equivalent) == ("མར་མེ", 1)
    assert {hit.kind for hit in hits} == {"equivalent"}
    assert search(examples, "ཤེས་རབ", "zh")[0].target.text in ("智慧", "慧")
    assert search(examples, "燈", term=False)[0].kind == "translation"


def test_an_equivalent_is_listed_once_and_without_the_particles_around_it(library):
    term = "བྱང་ཆུབ་སེམས་དཔའ"
    clauses = [f"འདི་ནི་{term}་དང་ལྷན་ཅིག", f"དེ་ནས་{term[:-1]}ས་སྨྲས་པ", f"དགེ་སློང་དང་{term}ི་ཚོགས", f"{term}་ལ་གསོལ་ཏོ"]
    library.ingest([literal_book("bo", "། །".join(clauses))])
    hits = search(library, "菩薩")
    assert ({hit.equivalent for hit in hits}, hits[0].target.text) == ({1}, term)


def test_the_papers_method_finds_the_sentence_with_its_window_settings(wired):
    query, aggregates = "色受想行識", "གཟུགས་དང་ཚོར་བ་དང་འདུ་ཤེས་དང་འདུ་བྱེད་དང་རྣམ་པར་ཤེས་པ།"
    wired.ingest([literal_book("bo", TIBETAN + aggregates + EXAMPLES["ferry-verses"])])

    def best(**windows):
        return search(wired, query, method="projection", windows=windows)[0]

    assert best().model.startswith("projection-")
    assert "ཚོར་བ་དང་འདུ་ཤེས" in best().target.text
    assert len(best(short_stretch=2, cluster=0).target.text) > len(
        best(short_stretch=0, cluster=0).target.text
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"text": "\U00030001\U00030002"}, BadInputError, "knows none"),
        ({"text": "\U00030001\U00030002", "method": "projection"}, BadInputError, "knows none"),
        ({"text": "perfect wisdom", "to": "zh"}, BadInputError, "no Chinese or Tibetan"),
        ({"text": WISDOM, "exact": True}, BadInputError, "No translation is exact"),
        ({"text": SHERAB, "method": "projection"}, BadInputError, "other language"),
        (
            {"text": WISDOM, "include": ["lamp-sutra"]},
            NotFoundError,
            "None of the works chosen is in Tibetan",
        ),
        ({"text": "燈", "method": "projection", "term": True}, BadInputError, "Only the encoder"),
        ({"text": WISDOM, "windows": {"cluster": 9}}, BadInputError, "Only the projection"),
        ({"text": prose(5001, 0)}, TooLargeError, "limit across languages"),
        ({"span": {"work": "lamp-sutra", "start": 5, "end": 9999}}, BadInputError, "no range"),
    ],
)
def test_a_query_that_cannot_be_answered_is_told_why(examples, options, error, message):
    with pytest.raises(error, match=message):
        search(examples, **options)


def test_a_language_without_works_is_named(library):
    library.ingest([literal_book("zh", SUTRA)])
    with pytest.raises(NotFoundError, match="no Tibetan works"):
        search(library, WISDOM)
