"""What an exact search takes for the same wording. Each case is a book of one library."""

import pytest

from tendrel.errors import BadInputError
from tendrel.requests import Query
from tests.texts import literal_book

# A text, a query, and the hit's text, or None if there must be no hit.
EXACT = [
    ("論云何為道", "雲何", None),
    ("如浮雲無根", "浮云", "浮雲"),
    ("如浮雲無根", "浮云無根", None),
    ("剃除鬚髮已", "须发", "鬚髮"),
    ("剃除鬚髮已", "須發", None),
    ("王與皇后俱", "皇後", None),
    ("于时剃除须发", "鬚髮", "须发"),
    ("观天上白云飘过", "白雲", "白云"),
    ("置衣裏寶珠", "衣裡", "衣裏"),
    ("去城三里許", "三裏", None),
    ("反覆思之", "反复", "反覆"),
    ("憑藉佛力", "借佛說", None),
    ("辯中邊論", "弁中辺論", "辯中邊論"),
    ("辨其真偽", "辯其", None),
    ("辨其真偽", "弁其", "辨其"),
    ("仏教の伝来と弁才天", "辯才天", "弁才天"),
    ("高僧傳卷一", "高僧伝", "高僧傳"),
    ("見⻝⾁者", "食肉", "⻝⾁"),
    ("見⻝⾁者", "見者", None),
    ("念々不住", "念念不住", "念々不住"),
    ("念々不住", "念不", "々不"),
    ("佛言善哉々々", "善哉善哉", "善哉々々"),
    ("處處經行", "處々", "處處"),
    ("若□□人問", "若人", None),
    ("若□□人問", "若〓人", "若□□人"),
    ("唵◇吽", "唵吽", None),
    ("得\U000f0a01果", "得果", None),
    ("食[麩-夫+少]蜜", "夫", None),
    ("食[麩-夫+少]蜜", "食蜜", None),
    ("食[麩-夫+少]蜜", "[麩-夫+少]蜜", "[麩-夫+少]蜜"),
    ("持⿰金⿱大十行", "大十", None),
    ("持&KR0123;行", "持行", None),
    ("怛儞也(二合)\n(引)他（去）唵", "儞也他唵", "儞也(二合)\n(引)他（去）唵"),
    ("怛儞也(二合)他", "也二合他", "也(二合)他"),
    ("怛儞也(二合)他", "二合", "二合"),
    ("怛儞也(引)他", "儞也(二合)他", "儞也(引)他"),
    ("怛儞也(引)他", "儞也(二合)", None),
    ("此(注)云何", "此雲", None),
    ("དེ་ནས་ཤཱ་རིའི་བུས", "ཤ་རིའི", "ཤཱ་རིའི"),
    ("དེ་ནས་ཤཱ་རིའི་བུས", "ཤ", None),
    ("ཆུ་ལ་པདྨའི་ལོ་མ", "Padma'i lo-ma", "པདྨའི་ལོ་མ"),
    ("ཆུ་ལ་པདྨའི་ལོ་མ", "མའི", None),
    ("ན་མོ་བུ་དྡྷཱ་ཡ", "བུདྡྷཱཡ", "བུ་དྡྷཱ་ཡ"),
    ("ན་མོ་ཤུདྡྷེ", "ཤུ་དྡྷེ", "ཤུདྡྷེ"),
    ("ཙནྡན་དམར་པོ", "ཙན་དན་དམར", "ཙནྡན་དམར"),
    ("བློན་ཆེད་པོ་ཞིག", "ཆེན་པོ་ཞིག", "ཆེད་པོ་ཞིག"),
    ("ཆོས་〓ཉིད", "ཆོས་ཉིད", None),
    ("ཆོས་༼མཆན་༽ཉིད", "ཆོས་ཉིད", "ཆོས་༼མཆན་༽ཉིད"),
]
STRICT = [
    ("為眾生說\n法", "生說法", "生說\n法"),
    ("為眾生說\n法", "衆生", None),
    ("如浮雲無根", "浮云", None),
    ("諸行無常，是生滅法", "常是", None),
    ("諸行無常，是生滅法", "無常，是生", "無常，是生"),
    ("諸行無常，是生滅法", "無常。是生", None),
    ("念々不住", "念念", None),
    ("怛儞也(二合)他", "也他", None),
    ("ཆོས་ཉིད། །དེ་ལ", "ཆོས་ཉིད་", "ཆོས་ཉིད"),
    ("ཆོས་ཉིད། །དེ་ལ", "ཉིད་དེ", None),
    ("ཆུ་ལ་པདྨའི་ལོ་མ", "པདྨའི", "པདྨའི"),
    ("ཆུ་ལ་པདྨའི་ལོ་མ", "པད་མའི", None),
]
WORKS = {text: f"w{number}" for number, text in enumerate(dict.fromkeys(it[0] for it in EXACT + STRICT))}


@pytest.fixture(scope="module")
def spelt(shared_library):
    return shared_library(literal_book(work, text) for text, work in WORKS.items())


def misses(library, cases, **options):
    found = [
        [hit.target.text for hit in library.search(Query(text=query, include=[WORKS[text]], **options))]
        for text, query, _ in cases
    ]
    return [
        (*case, hits) for case, hits in zip(cases, found, strict=True) if hits != [*filter(None, case[2:])]
    ]


def test_an_exact_search_finds_other_spellings_and_no_other_words(spelt):
    assert misses(spelt, EXACT, exact=True) == []


def test_a_strict_search_folds_nothing_and_crosses_only_line_breaks(spelt):
    assert misses(spelt, STRICT, strict=True) == []


def test_a_strict_search_has_no_translations(examples):
    with pytest.raises(BadInputError, match="strict"):
        examples.search(Query(text="持燈", strict=True, to="bo"))


def test_a_term_is_a_near_hit_with_the_other_nominaliser(examples):
    assert not examples.search(Query(text="མུན་བ", exact=True))
    hits = examples.search(Query(text="མུན་བ", include=["ferry-verses", "ferry-commentary"]))
    assert {(hit.target.text, hit.score) for hit in hits} == {("མུན་པའི", 0.99), ("མུན་པས", 0.99)}


def test_a_simplified_book_meets_its_twin_and_only_other_characters_differ(library):
    twin = "爾時長者剃除鬚髮，後於山中見白雲起，即發道心，餘無所願，願度眾生"
    library.ingest(
        [
            literal_book("traditional", twin),
            literal_book("simplified", "尔时长者剃除须发，后于山中见白云起，即发道心，余无所愿，愿度众生"),
            literal_book("misprinted", twin.replace("雲", "云").replace("眾", "衆")),
        ]
    )
    found = {
        it.target.work: (it.source.text, [(one.source.text, one.target.text) for one in it.differences])
        for it in library.parallels("traditional", differences=True).items
    }
    assert found == {"simplified": (twin, []), "misprinted": (twin, [("雲", "云")])}
