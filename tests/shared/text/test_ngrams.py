from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.text.ngrams import Corpus, count_elsewhere, count_runs, log_likelihood, without_nested
from tendrel.text.tokens import code_points

TEXTS = st.lists(st.text("甲乙丙", min_size=1, max_size=25), min_size=1, max_size=3)
LONGEST = 4


def corpus_of(texts):
    return Corpus.of([code_points(text) for text in texts])


def runs_of(text):
    return [text[at : at + size] for size in range(1, LONGEST + 1) for at in range(len(text) - size + 1)]


def written(corpus, runs, size):
    return ["".join(map(chr, corpus.ids[first : first + size])) for first in runs.first]


@given(TEXTS, TEXTS | st.just([]), TEXTS, st.integers(1, 3), st.integers(1, 2))
def test_runs_are_counted_as_a_counter_counts_them(ours, sharing, others, min_count, min_texts):
    first, second, third = (
        Counter(run for text in it for run in runs_of(text)) for it in (ours, sharing, others)
    )
    expected = {
        run: ([count, second[run]], [sum(run in text for text in it) for it in (ours, sharing)], third[run])
        for run, count in first.items()
        if count + second[run] >= min_count
        and (second[run] or not sharing)
        and sum(run in it for it in ours) >= min_texts
    }
    corpus = corpus_of(ours + sharing)
    levels = count_runs(corpus, len(ours), LONGEST, min_count, min_texts)
    found = {}
    for size, (runs, against) in enumerate(
        zip(levels, count_elsewhere(levels, corpus_of(others).ids), strict=True), 1
    ):
        figures = zip(runs.counts.tolist(), runs.texts.tolist(), against.tolist(), strict=True)
        found |= zip(written(corpus, runs, size), figures, strict=True)
    assert found == expected


@pytest.mark.parametrize(
    ("text", "shortest_only", "kept"),
    [
        ("甲補特伽羅乙補特伽羅丙", True, ["補特伽羅"]),
        ("甲一二三四五六七乙一二三四五六七丙", True, ["一二三四"]),
        ("有情一有情二諸有情三諸有情", True, ["有情"]),
        ("有情一有情二諸有情三諸有情", False, ["有情", "諸有情"]),
        ("南無佛" * 60, True, ["南無佛南"]),
    ],
    ids=["a term", "a long formula", "a longer one", "a longer one, kept", "a recited name"],
)
def test_a_wording_is_listed_once_and_not_in_all_its_pieces(text, shortest_only, kept):
    levels = count_runs(corpus := corpus_of([text]), 1, LONGEST + 1, 2, 1)
    chosen = [np.full(len(runs), size > 1) for size, runs in enumerate(levels[:-1], 1)]
    masks = without_nested(levels, chosen, shortest_only=shortest_only)
    assert [
        run for size, mask in enumerate(masks, 1) for run in written(corpus, levels[size - 1][mask], size)
    ] == kept


def test_keyness_is_the_log_likelihood_with_the_sign_of_the_difference():
    found = log_likelihood(np.array([10, 1, 2, 5]), 1000, np.array([0, 30, 6, 3]), 3000)
    more = 2 * (5 * np.log(5 / 2) + 3 * np.log(3 / 6))
    less = 2 * (np.log(1 / 7.75) + 30 * np.log(30 / 23.25))
    assert found == pytest.approx([20 * np.log(4), -less, 0, more])
