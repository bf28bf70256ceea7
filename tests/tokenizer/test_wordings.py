from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tendrel_tokenizer.wordings import distinct_spans


@given(st.lists(st.integers(1, 6)))
def test_equal_spans_get_the_number_of_the_first(values):
    spans, starts = list(pairwise(values)), np.arange(len(values) - 1)
    firsts, labels = distinct_spans(np.array(values, np.uint32), starts, starts + 2)
    assert firsts[labels].tolist() == list(map(spans.index, spans))
    assert len(firsts) == len(set(spans))
