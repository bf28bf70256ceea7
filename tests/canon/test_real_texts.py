import random

import pytest

from benchmarks import reference
from benchmarks.bilingual import DEVELOPMENT
from benchmarks.planted import is_found, plant
from tendrel.evaluation.bilingual import BilingualScorer
from tendrel.evaluation.renderings import read_renderings
from tendrel.language import letters_only
from tendrel.requests import Book, ParallelFilter, Query
from tendrel_tokenizer.service import TokenizerService
from tests.processes import rows
from tests.texts import literal_book, partners

pytestmark = pytest.mark.slow


def ingest(library, texts):
    library.ingest(literal_book(work, text) for work, text in texts.items())


def test_the_papers_example_5_is_one_parallel_with_sensible_ends(library, canon):
    ingest(library, canon("T1585", "T1830"))
    [hit] = library.search(Query(text="又無心位此類定無", exact=True, include=["T1585"]))
    where = ParallelFilter(include=["T1830"], start=hit.target.start, end=hit.target.end)
    [found] = [p for p in library.all_parallels("T1585", where) if "此類定無" in letters_only(p.target.text)]
    for span, opening in ((found.source, "無心位此類定無"), (found.target, "無心時此類定無")):
        assert letters_only(span.text).removeprefix("又").startswith(opening)
        assert letters_only(span.text).endswith("受熏")


def test_candrakirti_is_found_quoting_the_root_verses(library, canon):
    ingest(library, canon("D3824", "D3860"))
    [relative] = library.related("D3824")
    assert (relative.work, relative.share > 0.8) == ("D3860", True)
    [hit] = library.search(
        Query(text="བདག་ལས་མ་ཡིན་གཞན་ལས་མིན། །གཉིས་ལས་མ་ཡིན་རྒྱུ་མེད་མིན", exact=True, include=["D3824"])
    )
    first_verse = library.all_parallels("D3824", ParallelFilter(start=hit.target.start, end=hit.target.end))
    assert any("གཉིས་ལས་མ་ཡིན་རྒྱུ་མེད་མིན" in parallel.target.text for parallel in first_verse)


def test_a_passage_of_3000_characters_is_one_parallel(library, canon):
    texts = canon("T1558", "T0475")
    passage = letters_only(texts["T1558"])[50_000:53_000]
    edited = "".join(c if n % 50 != 25 else "" if n % 100 == 25 else "誤誤" for n, c in enumerate(passage))
    ingest(library, texts | {"T0475": texts["T0475"][:9000] + edited + texts["T0475"][9000:]})
    [found] = library.parallels("T0475", ParallelFilter(include=["T1558"], min_length=100)).items
    assert found.length == pytest.approx(3000, abs=10)


@pytest.mark.parametrize("at_once", [True, False])
def test_fifty_copies_of_a_sutra_all_find_each_other(library, canon, at_once):
    rng, sutra = random.Random(0), canon("T0251")["T0251"]
    books = [
        literal_book(f"copy-{n}", "".join(rng.choice(sutra) if rng.random() < 0.02 else c for c in sutra))
        for n in range(50)
    ]
    for batch in [books] if at_once else [[book] for book in books]:
        library.ingest(batch)
    for book in books:
        shares = {relative.work: relative.share for relative in library.related(book.id)}
        assert len(shares) == 49
        assert min(shares.values()) > 0.9


def test_thus_have_i_heard_does_not_drown_the_results(library, canon):
    ingest(library, canon("T0099"))
    assert len(library.search(Query(text="如是我聞"))) > 1000
    opening = "如是我聞一時佛住舍衛國祇樹給孤獨園"
    [formula] = [f for f in library.formulas("T0099") if letters_only(f.source.text).startswith(opening)]
    assert formula.count > 500
    found = [letters_only(parallel.source.text) for parallel in library.all_parallels("T0099")]
    assert sum("如是我聞" in text and len(text) < 30 for text in found) < 0.02 * len(found)


@pytest.mark.parametrize(("donor", "host"), [("T1585", "T0475"), ("D3862", "D176")])
def test_passages_corrupted_as_by_ocr_are_found(library, canon, donor, host):
    texts = canon(donor)
    grown, plants = plant(texts, canon(host)[host], 100, seed=1)
    ingest(library, texts | {host: grown})
    assert sum(is_found(library, host, planted) for planted in plants) >= 95


def test_two_translations_of_the_vimalakirti_are_aligned(library, canon, tmp_path):
    library.ingest(Book(id=work, text=text) for work, text in canon("T0474", "T0475").items())
    assert "T0475" in partners(library, "T0474")
    [row] = rows(
        "evaluate", "reworded", reference.GOLD / "translation_pairs.tsv", "--data", tmp_path / "library"
    )
    # This pair's recall is 86.9%, with no decoy. The bench set's 90.7% takes in T1558 with T1559 too.
    assert row["gold"] == 951
    assert row["recall"] >= 0.85
    assert row["decoy_rate"] <= 0.01


@pytest.mark.usefixtures("canon")
def test_the_papers_tables_are_reproduced():
    f1 = {(r["method"], r["threshold"]): r["f1"] for r in rows("evaluate", "phrases", cwd=reference.ROOT)}
    assert f1["SWEM hierarchical", "test set"] == pytest.approx(0.889, abs=0.03)
    assert f1["Tendrel semantic alignment", "cross-validated"] >= 0.91
    table = {
        (r["pooling"], r["window"]): r["precision"]
        for r in rows("evaluate", "translations", cwd=reference.ROOT)
    }
    assert table["average", 6] == pytest.approx(0.308, abs=0.03)
    assert table["average", 10] == pytest.approx(0.445, abs=0.03)


def test_a_sutra_is_aligned_with_its_own_section_of_a_collection(library, canon):
    ingest(library, texts := canon("T0310", "D75"))
    library.finish([library.align("T0310", "D75")])
    first, last = map(texts["T0310"].index, ("恒河上優婆夷會第三十一", "無畏德菩薩會第三十二"))
    pairs = [pair for pair in library.sentences("T0310", "D75") if pair.chinese and pair.tibetan]
    inside = sum(len(pair.tibetan.text) for pair in pairs if first <= pair.chinese.start < last)
    assert inside > 0.7 * len(texts["D75"])


def test_the_projection_finds_many_development_pairs(library, canon):
    library.ingest(
        Book(id=work, text=text, passes=["literal"]) for work, text in canon("T0329", "D71").items()
    )
    asking, gold = Query(to="bo", method="projection"), read_renderings(DEVELOPMENT)
    ranks = BilingualScorer(library, TokenizerService()).ranks(gold, asking, anywhere=False)[1]
    assert (ranks.rule, ranks.top_15 > 0.6) == ("covers", True)
