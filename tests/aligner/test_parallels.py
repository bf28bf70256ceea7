"""What counts as a parallel, and where it ends."""

import pytest

from tendrel.language import letters_only
from tendrel.options import Kind, Profile
from tendrel.requests import Book, ParallelFilter
from tests.texts import EXAMPLES, literal_book, misread, prose

PASSAGE = prose(40, "passage").strip("，")


def between(library, one, other):
    library.ingest([literal_book("one", one), literal_book("other", other)])
    return library.parallels("one").items


def test_a_quotation_ends_where_the_wording_parts(library):
    [found] = between(library, f"{prose(200, 1)}甲{PASSAGE}乙{prose(200, 2)}", f"丙丙{PASSAGE}丁丁")
    assert (found.source.text, found.target.text) == (PASSAGE, PASSAGE)
    assert (found.target.start, found.similarity, found.length, found.kind) == (2, 1, 40, Kind.LITERAL)


def test_slips_and_insertions_leave_one_parallel(library):
    bare = letters_only(PASSAGE)
    [found] = between(library, bare, f"{bare[:10]}誤{bare[11:25]}誤誤誤{bare[25:]}")
    assert (found.source.text, found.length) == (bare, 40)
    assert found.similarity == pytest.approx(1 - 4 / 43, abs=1e-4)


def test_unrelated_texts_share_nothing(library):
    assert between(library, prose(20_000, 1), prose(20_000, 2)) == []


def test_stock_wording_alone_is_no_parallel(library):
    stock = "得阿耨多羅三藐三菩提"
    assert between(library, prose(99, 1) + stock + prose(99, 2), prose(99, 3) + stock + prose(99, 4)) == []


def test_a_repeat_inside_one_work_shows_from_both_ends(library):
    library.ingest([literal_book("work", f"{PASSAGE}{prose(300, 1)}甲{PASSAGE}")])
    first, second = library.parallels("work").items
    assert (first.source, first.target) == (second.target, second.source)
    assert first.source.text == first.target.text == PASSAGE
    assert first.source.start < first.target.start


def test_a_paragraph_recited_many_times_is_linked_in_a_chain(library):
    library.ingest([Book(id="recital", text="".join(prose(150, 0) + prose(5, n) for n in range(1, 301)))])
    found = list(library.all_parallels("recital"))
    assert library.parallels("recital", ParallelFilter(start=found[-1].source.start)).total < 20
    assert 0 < len(found) < 300 * 20
    assert all(p.source.end <= p.target.start or p.target.end <= p.source.start for p in found)


def test_a_weak_lemma_counts_between_strong_ones(library):
    lemma, root = "亦復如是無有差別", [prose(30, n) for n in range(4)]
    gloss = [prose(50, f"gloss {n}") for n in range(4)]
    commentary = root[0] + gloss[0] + root[1] + gloss[1] + lemma + gloss[2] + root[2] + gloss[3] + root[3]
    library.ingest(
        [
            literal_book("root", root[0] + root[1] + prose(20, 8) + lemma + prose(20, 9) + root[2] + root[3]),
            literal_book("commentary", commentary),
            literal_book("stranger", prose(50, 10) + lemma + prose(50, 11)),
        ]
    )
    with_lemma = {p.target.work for p in library.all_parallels("root") if lemma in p.target.text}
    assert with_lemma == {"commentary"}


def test_a_compound_counts_as_one_word(library):
    library.choose_method(terms=[letters_only(PASSAGE)[5:10]])
    [found] = between(library, PASSAGE, PASSAGE)
    assert found.length == 36


def test_a_rival_translation_is_found_by_meaning_alone(examples):
    found = examples.parallels("lamp-sutra", ParallelFilter(include=["lamp-retranslation"])).items
    assert {parallel.kind for parallel in found} == {Kind.SEMANTIC}
    assert any("又如渡師" in p.source.text and "猶若船師" in p.target.text for p in found)
    assert all(parallel.model.startswith("encoder-") for parallel in found)


def test_the_semantic_pass_does_not_repeat_the_literal_one(library):
    text = EXAMPLES["lamp-sutra"]
    library.ingest([Book(id="one", text=text), Book(id="other", text=misread(text, 25))])
    assert [parallel.kind for parallel in library.all_parallels("one")] == [Kind.LITERAL]


def test_the_paper_profile_merges_windows_into_one_parallel(library):
    library.choose_method(profile=Profile.PAPER)
    library.ingest(
        [Book(id="one", text=f"{prose(99, 1)}甲{PASSAGE}乙"), Book(id="other", text=f"丙{PASSAGE}丁丁")]
    )
    [found] = library.parallels("one").items
    assert (found.source.text, found.target.text, found.kind) == (PASSAGE, PASSAGE, Kind.SEMANTIC)


@pytest.mark.parametrize(
    "verse", ["若以色見我，以音聲求我，是人行邪道，不能見如來", "諸行無常，是生滅法，生滅滅已，寂滅為樂"]
)
def test_a_famous_verse_is_a_parallel(library, verse):
    library.ingest(literal_book(work, prose(80, work) + verse + prose(80, 2 * work)) for work in "ab")
    assert [parallel.source.text for parallel in library.all_parallels("a")] == [verse]


def test_reworded_parallels_are_the_same_in_either_order_of_arrival(library):
    works, found = ["lamp-sutra", "lamp-retranslation"], []
    for order in (works, works[::-1]):
        for work in order:
            library.ingest([Book(id=work, text=EXAMPLES[work])])
        found.append([(it.source.text, it.target.text) for it in library.all_parallels(works[0])])
        for work in order:
            library.remove(work)
    assert found[0] == found[1] != []
