import math
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tendrel.text.tokens import CONTEXTS, STEPS_PER_BIT
from tendrel_tokenizer.phrasing import LEAST_BITS, MIN_WORKS, MOST_BITS, Phrasing, recurrences, train_phrasing


def ngrams(ids, length):
    return [tuple(ids[start : start + length]) for start in range(len(ids) - length + 1)]


def test_surprisal_is_that_of_the_longest_ngram_that_enough_works_have(tmp_path):
    rng = np.random.default_rng(0)
    works = [rng.zipf(1.6, 150).clip(max=30).astype(np.uint32) for _ in range(40)]
    train_phrasing([works], tmp_path / "model.safetensors")
    counts, spread = Counter({(): 40 * 150}), Counter()
    for work in works:
        for length in range(1, CONTEXTS + 1):
            counts.update(ngrams(work.tolist(), length))
            spread.update(set(ngrams(work.tolist(), length)))

    text = [*works[0].tolist(), 99, 1]
    found = Phrasing.load(tmp_path / "model.safetensors").surprisal(np.array(text, np.uint32))
    for position in range(len(text)):
        bits = MOST_BITS
        for context in range(CONTEXTS):
            ngram = tuple(text[position - context : position + 1]) if context <= position else None
            if ngram and spread[ngram] >= MIN_WORKS[context]:
                bits = max(LEAST_BITS, math.log2(counts[ngram[:-1]] / counts[ngram]))
            assert found[position, context] == round(bits * STEPS_PER_BIT)


@given(st.lists(st.integers(1, 2), max_size=40))
def test_recurrences_count_the_commonest_ngram_around_each_token(ids):
    runs = ngrams(ids, CONTEXTS)
    expected = [
        max((runs.count(run) for run in runs[max(0, place - CONTEXTS + 1) : place + 1]), default=1)
        for place in range(len(ids))
    ]
    assert recurrences(np.array(ids, np.uint32)).tolist() == expected
