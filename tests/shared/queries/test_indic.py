"""Parallels and search in Sanskrit and Pāli, and between them."""

import random
import warnings

import pytest
from starlette.testclient import TestClient

from tendrel.errors import BadInputError, IncompleteWarning
from tendrel.requests import Book, Query, StoredSpan
from tendrel_gateway.app import create_app
from tests.texts import EXAMPLE_FOLDER, EXAMPLES, literal_book

COMMENTARY = """Notes on the lamp
uktaṃ hi (Dst_12)
na dīpaḥ kṣīyate datvā dīpānāṃ śatam arcciṣā /
na puṇyaṁ kṣīyate datvā tasmād dadyād vicakṣaṇaḥ // Dv_1.1 //
sarvadharmaśūnyataiva tac chūnyatāyāḥ phalam /
rūpaṃ cānityaṃ so 'nityaḥ kāyo nityaḥ sa ca anityaḥ // Dv_1.2 //
bodhy api karma kāmaḥ damaḥ suñatā śūnyato gacchati /
atha buddho vadati buddhaḥ iti // Dv_1.3 //
"""


def found(library, text, **query):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", IncompleteWarning)
        hits = library.search(Query(text=text, **{"language": "sa"} | query))
    return [hit.target.text for hit in hits]


SEARCHES = [
    ("śūnyatā", {}, ["शून्यतां", "sarvadharmaśūnyataiva", "chūnyatāyāḥ"]),
    ("sunyata", {"exact": True}, ["शून्यतां", "sarvadharmaśūnyataiva", "chūnyatāyāḥ", "śūnyato"]),
    ("शून्यता", {"language": None}, ["शून्यतां", "sarvadharmaśūnyataiva", "chūnyatāyāḥ"]),
    ("zUnyatA", {"scheme": "hk"}, ["शून्यतां", "sarvadharmaśūnyataiva", "chūnyatāyāḥ"]),
    ("śunyata", {}, ["शून्यतां", "sarvadharmaśūnyataiva", "chūnyatāyāḥ", "śūnyato"]),
    ("śunyata", {"exact": True}, []),
    ("anitya", {}, ["cānityaṃ", "'nityaḥ", "anityaḥ"]),
    ("bodhi", {}, ["bodhy"]),
    ("gacchati", {}, ["gacchati"]),
    ("buddhaḥ", {}, ["buddho", "buddhaḥ"]),
    ("karma", {}, ["karma"]),
    ("śatamarciṣā", {}, ["शतमर्चिषा", "śatam arcciṣā"]),
    ("arcciṣā", {"strict": True}, ["arcciṣā"]),
    ("arciṣā", {"strict": True}, []),
    (
        "na (dīpaḥ|puṇyaṃ) kṣīyate",
        {"pattern": True, "include": ["notes"]},
        ["na dīpaḥ kṣīyate", "na puṇyaṁ kṣīyate"],
    ),
    ("karma ~2 damaḥ", {"pattern": True}, ["karma kāmaḥ damaḥ"]),
    ("prajñā", {"to": "pi"}, ["paññā"]),
    ("magga", {"language": "pi", "to": "sa"}, ["मार्गं"]),
    ("kamma", {"language": "pi", "to": "sa"}, ["karma"]),
    ("andhakare", {"language": None}, ["Andhakāre", "अन्धकारे"]),
    ("andhakare", {"language": "pi"}, ["Andhakāre"]),
]


@pytest.mark.slow_in_the_suite
def test_sanskrit_and_pali_have_what_the_first_languages_have(library, subtests):
    library.ingest(EXAMPLE_FOLDER / "indic")
    notes = Book(id="notes", text=COMMENTARY, language="sa")
    library.ingest([notes, literal_book("ferry", EXAMPLES["ferry-verses"] + "པདྨ།")])
    languages = {work.id: work.language for work in library.works()}
    assert languages == {"dipa-pali": "pi", "dipa-sanskrit": "sa", "ferry": "bo", "notes": "sa"}

    by_work = {it.target.work: it for it in library.parallels("dipa-sanskrit", differences=True).items}
    assert by_work["notes"].target.text.startswith("na dīpaḥ")
    assert (by_work["notes"].target.ref, by_work["notes"].source.ref) == ("notes Dv_1.1", "dipa-sanskrit 3")
    assert by_work["notes"].differences == []
    assert by_work["dipa-pali"].target.text.startswith("Andhakāre yathā dīpo,\nmaggaṁ")
    assert by_work["dipa-pali"].target.ref == "dipa-pali:2.1"
    assert (
        library.look_up("dipa-pali:2.2").text
        == library.look_up("dipa-pali 2.2").text
        == "maggaṁ dassayate nisi;\n"
    )

    for text, query, expected in SEARCHES:
        with subtests.test(text=text, query=str(query)):
            assert found(library, text, **query) == expected
    counts = library.count(Query(text="śūnyatā", language="sa", exact=True))
    assert [(it.work, it.count) for it in counts.by_work] == [("notes", 2), ("dipa-sanskrit", 1)]
    verse = "Evaṁ paññā manussānaṁ, dhammaṁ dassayate sadā"
    assert found(library, verse, language="pi", to="sa") == ["एवं प्रज्ञा मनुष्याणां धर्मं दर्शयते सदा"]
    start = COMMENTARY.index("dīpānāṃ")
    span = StoredSpan(work="notes", start=start, end=start + len("dīpānāṃ śatam"))
    assert found(library, "", span=span, language=None) == ["दीपानां शतमर्चिषा", "dīpānāṃ śatam"]

    with pytest.warns(IncompleteWarning, match="read as Wylie"):
        assert library.search("padma")[0].target.work == "ferry"
    with pytest.warns(IncompleteWarning, match="read as Sanskrit or Pāli"):
        assert library.search("na dipo khiyate")[0].target.work == "dipa-pali"
    assert library.search("andhakāra", language="sa", to="bo")[0].target.text.startswith("མུན")
    with pytest.raises(BadInputError, match="trained on Pāli"):
        library.align("ferry", "dipa-pali")
    with pytest.raises(BadInputError, match="literal parallels"):
        library.align("notes", "dipa-pali")

    assert library.ingest(notes)[0].effect.outcome == "unchanged"
    library.ingest(notes, language="pi")
    assert library.work("notes").language == "pi"
    library.finish([library.revert("notes")])
    assert (library.work("notes").language, library.verify()) == ("sa", [])

    client = TestClient(create_app(library), base_url="http://localhost")
    assert [client.get(f"/{it}/works").json()["total"] for it in ("v1", "v2")] == [1, 4]
    book = {"id": "new", "text": "धर्मचक्रप्रवर्तनम् 法"}
    assert client.post("/v1/works", json=book | {"language": "sa"}).status_code == 422
    assert client.post("/v1/works", json=book).status_code == 202
    spelt = client.post("/v2/romanisations", json={"texts": ["so 'pi MMK_1"], "into_script": "sa"})
    assert spelt.json()["texts"] == ["सो ऽपि MMK_1"]


REFUSED = [
    *("(ka|dha)rma", "dharm[aā]", "buddh[ae].", "(kar|dhar)ma", "(ka|dha)ma", "dh.rma", ".rma", "[kg]arma"),
    *("dharmaḥ?", "dharma(ḥ|ṃ)", "[karma dharma]", "a?nitya", "धर्म[ाो]", "(क|ध)र्म"),
]
ANSWERED = {
    "(karma|dharma) ca": ["karma ca", "dharmaś ca"],
    "dharma(kāya|dhātu)": ["dharmadhātuḥ"],
    "karma [ca tu] dharma": ["karma ca dharmaś"],
    "karma tu? ca": ["karma ca"],
    "dharma.tuḥ": ["dharmadhātuḥ"],
    "(karma) (ca|tu)": ["karma ca"],
}
JOINED = {
    "ṛṣi": ["maharṣiḥ", "rājarṣi", "ṛṣiḥ"],
    "maharṣi": ["maharṣiḥ", "mahā ṛṣiḥ"],
    "ṛddhi": ["maharddhikaḥ"],
    "pitṛ": ["pitrartham"],
}
WORDS = (
    "karma ca dharmaś ca dharmā maharṣiḥ / rājarṣi / mahā ṛṣiḥ / maharddhikaḥ pitrartham dharmadhātuḥ sati"
)


@pytest.mark.slow_in_the_suite
def test_signs_sandhi_and_wylie_in_a_library_of_both(library, subtests):
    tibetan = literal_book("lam", "བླ་མའི་ལམ་རིམ་གྱི་དོན། ས་ཏི། ཆོས་སྐུའི།")
    library.ingest([literal_book("words", WORDS, language="sa"), tibetan])
    for pattern in REFUSED:
        with subtests.test(pattern), pytest.raises(BadInputError, match=r"as in \(karma\|dharma\)"):
            found(library, pattern, pattern=True)
    with pytest.raises(BadInputError, match="between two vowels"):
        found(library, "ca (api|eva)", pattern=True)
    assert {it: found(library, it, pattern=True) for it in ANSWERED} == ANSWERED
    assert {it: found(library, it, exact=True) for it in JOINED} == JOINED

    for text, query, reading, works in [
        ("bla ma", {}, "read as Wylie", ["lam"]),
        ("chos sku", {}, "read as Wylie", ["lam"]),
        ("lam rim [gyi gi]", {"pattern": True}, "read as Wylie", ["lam"]),
        ("ca", {}, "read as Wylie", []),
        ("ca", {"include": ["words"]}, "read as Sanskrit", ["words"] * 2),
        ("sati", {"include": ["words"]}, "read as Sanskrit", ["words"]),
        ("dharmadhAtuH", {"language": "sa"}, "looks like Harvard-Kyoto", ["words"]),
    ]:
        with subtests.test(text), pytest.warns(IncompleteWarning, match=reading):
            assert [it.target.work for it in library.search(Query(text=text, **query))] == works


def syllables(count, seed):
    rng = random.Random(seed)
    return "".join(
        rng.choice("kgcjtdnpmyrvsh") + rng.choice("aiue") + " " * (rng.random() < 0.3) for _ in range(count)
    )


@pytest.mark.slow_in_the_suite
def test_a_pericope_is_a_formula_and_drowns_no_rare_passage(library):
    pericope, rare = syllables(40, "pericope"), syllables(40, "rare")

    def sutta(number):
        passages = [pericope] * 4 + [rare] * (number < 2)
        text = "".join(f"{syllables(60, f'{number} {at}')} {it} " for at, it in enumerate(passages))
        return literal_book(f"sutta-{number}", text, language="pi")

    library.ingest(map(sutta, range(4)))
    [parallel] = library.all_parallels("sutta-0")
    assert (parallel.target.work, rare.strip() in parallel.target.text) == ("sutta-1", True)
    [formula] = library.formulas("sutta-0")
    assert (formula.source.text, formula.count) == (pericope.strip(), 16)


def test_a_pali_phrase_is_never_taken_for_wylie(examples):
    with pytest.raises(BadInputError, match="sa for Sanskrit, pi for Pāli"):
        examples.search("na hi verena verāni")
    assert not examples.search("na hi verena verāni", language="bo", exact=True)
