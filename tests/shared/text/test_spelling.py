from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tendrel.store.text import StoredText
from tendrel.text.spelling import Spelling, confirm, fine_ids

TEXT = st.text("雲云裏裡，\n", min_size=1, max_size=12)


def confirmed(tokenize, text, query, *, strict):
    """Each place that has the query's ids, as it is written, and whether it is confirmed."""
    tokens, sought = tokenize(text), Spelling.of(query, tokenize(query))
    size, ids = len(sought.tokens), sought.tokens.ids.tolist()
    starts = np.array([at for at in range(len(tokens)) if tokens.ids[at : at + size].tolist() == ids], int)
    texts = SimpleNamespace(tokens=lambda _: tokens, text=lambda _: StoredText.of(text, []))
    mask = confirm(sought, texts, np.ones_like(starts), starts, starts + size, strict=strict)
    return zip(
        (text[a:b] for a, b in zip(*tokens.offsets(starts, starts + size), strict=True)), mask, strict=True
    )


@given(TEXT, st.sampled_from(["雲", "云", "云云", "云裡", "裏，雲"]))
def test_both_modes_agree_with_the_obvious_comparison(tokenize, text, query):
    for written, is_confirmed in confirmed(tokenize, text, query, strict=True):
        assert is_confirmed == (written.replace("\n", "") == query)
    plain = str.maketrans("裡", "裏", "，\n")
    for written, is_confirmed in confirmed(tokenize, text, query, strict=False):
        assert is_confirmed == (set(query) == {"云"} or written.translate(plain) == query.translate(plain))


def test_fine_ids_are_equal_only_for_true_variants(tokenize):
    ids = fine_ids(tokenize("裏裡里後后說説")).tolist()
    assert [ids.index(it) for it in ids] == [0, 0, 2, 3, 4, 5, 5]
