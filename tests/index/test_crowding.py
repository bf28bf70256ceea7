"""Neither works that were not asked for, nor one work's repeats, cost two other works their parallel."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tendrel.contracts.vectors import unit
from tendrel.language import letters_only
from tendrel.queries.compare import REWORDED
from tendrel_index import repeats
from tendrel_index.edge import EdgeGraphs
from tendrel_index.seed_index import SeedIndexService
from tendrel_index.vector_index import VectorIndexService
from tests.index.test_vectors import passages
from tests.texts import prose

SYLLABLES = [letter + vowel + final for letter in "ཀཁགངཅཆཇཉཏཐདནཔཕབམ" for vowel in "ིེོུ" for final in "གངདནབམརལས"]


def chinese(length, seed):
    return letters_only(prose(length, seed))


def tibetan(length, seed):
    return "".join(f"{syllable}་" for syllable in random.Random(seed).choices(SYLLABLES, k=length))


def rows(found):
    return sorted(zip(*(column.tolist() for column in found.arrays().values()), strict=True))


@pytest.fixture
def seeds(tmp_path):
    return SeedIndexService(tmp_path)


@pytest.fixture
def vectors(tmp_path):
    return VectorIndexService(tmp_path, EdgeGraphs())


@pytest.mark.parametrize("words", [chinese, tibetan])
@pytest.mark.parametrize("length", [16, 60, 150])
def test_one_books_repeats_leave_others_their_chain_in_every_order(seeds, tokenize, words, length):
    passage = words(length, "passage")
    texts = {n: tokenize(words(80, n) + passage + words(80, 10 + n)) for n in (1, 2)}
    texts[3] = tokenize("".join(passage + words(5, 100 + n) for n in range(300)))
    for order in permutations(texts):
        seeds.clear()
        for revision in order:
            seeds.add({revision: texts[revision]})
        for source, target in ((1, 2), (2, 1)):
            chains = seeds.candidates(texts[source], source, order)
            chains = chains[chains.target == target]
            assert rows(chains) == rows(seeds.candidates(texts[source], source, [target]))
            assert (chains.source_end - chains.source_start >= length).all()
            assert chains.frequent.tolist() == [False]


def test_wording_is_frequent_only_through_works_that_are_asked_for(seeds, tokenize):
    texts = {n: tokenize(chinese(50, n) + chinese(40, "passage")) for n in range(1, 73)}
    seeds.add(texts)
    assert seeds.candidates(texts[1], 1, [1, 2]).frequent.tolist() == [False]
    assert seeds.candidates(texts[1], 1, list(texts)).frequent.tolist() == [True] * 71
    assert seeds.candidates(texts[1], 1, [1, 2], [*texts, 99]).frequent.tolist() == [True]


@settings(max_examples=15)
@given(
    st.lists(st.lists(st.sampled_from([0, 1, 5, 14, 40, 70]), min_size=3, max_size=3), min_size=6, max_size=6)
)
def test_an_answer_is_that_of_an_index_with_only_the_works_asked_for(tokenize, tmp_path_factory, counts):
    def book(number, times):
        pieces = [
            chinese(size, size)
            for size, count in zip((12, 40, 110), times, strict=True)
            for _ in range(count)
        ]
        return tokenize(
            chinese(9, number) + "".join(p + chinese(4, f"{number} {n}") for n, p in enumerate(pieces))
        )

    texts, among = {n: book(n, times) for n, times in enumerate(counts, 1)}, [1, 3, 4, 6]
    alone, mixed = (SeedIndexService(tmp_path_factory.mktemp("seeds")) for _ in range(2))
    alone.add({revision: texts[revision] for revision in among})
    for revision in sorted(texts, key=lambda revision: -len(texts[revision])):
        mixed.add({revision: texts[revision]})
    for revision in (1, None):
        assert rows(mixed.candidates(texts[1], revision, among)) == rows(
            alone.candidates(texts[1], revision, among)
        )
    assert rows(mixed.formulas(texts[1], among, 13)) == rows(alone.formulas(texts[1], among, 13))


def test_one_books_repeats_hide_no_part_of_a_short_query(seeds, tokenize, monkeypatch):
    monkeypatch.setattr(repeats, "COMMON_PART", 100)
    seeds.add({1: tokenize("甲甲是故誤知"), 2: tokenize("是故乙" * 300)})
    assert seeds.candidates(tokenize("是故當知"), None, [1, 2]).target.tolist() == [1]


def test_one_books_repeats_cut_no_formula_short(seeds, tokenize):
    formula = chinese(20, "formula")
    texts = {n: tokenize(chinese(30, n) + formula + chinese(30, 50 + n)) for n in range(1, 16)}
    texts[16] = tokenize("".join(formula[:9] + chinese(6, 100 + n) for n in range(300)))
    seeds.add(texts)
    assert rows(seeds.formulas(texts[1], list(texts), 13)) == [(30, 50, 15)]


def near_copies(original, count, noise):
    copies = passages(count, count * len(original))
    return replace(
        copies,
        vectors=unit(np.tile(original.vectors, (count, 1)) + noise * copies.vectors).astype(np.float16),
    )


@pytest.mark.parametrize("revision", [1, None])
def test_repeats_and_near_copies_leave_others_their_neighbours(vectors, revision):
    passage, rule = passages(0, 5), replace(REWORDED, needs_support=False)
    repeated = type(passage).concatenate([passage] * 300)
    texts = {
        1: passage,
        2: passage,
        3: near_copies(passage, 1, 0.6),
        4: repeated,
        5: near_copies(passage, 300, 0.3),
    }
    vectors.add("c", texts | dict.fromkeys(range(10, 80), passage) | {6: passages(6, 2000)})
    for among in ([1, 2, 3], [1, 2, 3, 4, 5, 6]):
        found = np.bincount(vectors.neighbours("c", passage, revision, among, rule).target, minlength=5)
        assert found[2:5].tolist() == [5, 5, 0]


def test_neighbours_are_the_same_however_the_works_are_parted(vectors):
    passage, rule = passages(0, 1), replace(REWORDED, needs_support=False, limit=4, max_occurrences=5)
    texts = {n: near_copies(passage, n, 0.1 * n)[:1] for n in range(1, 9)} | dict.fromkeys(
        range(9, 15), passage
    )
    vectors.add("whole", texts)
    vectors.add("parted", {n: texts[n] for n in texts if n % 2} | {20: passages(20, 500)})
    vectors.add("parted", {n: texts[n] for n in texts if not n % 2})
    for collection in ("whole", "parted"):
        assert sorted(vectors.neighbours(collection, passage, None, list(texts), rule).target) == [1, 2, 3]
