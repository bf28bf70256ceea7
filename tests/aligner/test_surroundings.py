import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tendrel.text.tokens import STEPS_PER_BIT
from tendrel_aligner.pairs import Pairs
from tendrel_aligner.paths import points_at
from tendrel_aligner.surroundings import DRIFT, REACH, shared_bits

TEXT = st.text("山川草木", min_size=1, max_size=90)


@given(TEXT, TEXT)
def test_a_point_has_the_bits_of_the_pairs_of_tokens_that_both_texts_have_near_it(tokenize, a, b):
    surprisal = tokenize(b).surprisal.astype(int)

    def expected(i, j):
        last = {a[at : at + 2]: at - i for at in range(max(0, i - REACH), min(i + REACH, len(a) - 1))}
        near = range(max(0, j - REACH), min(j + REACH, len(b) - 1))
        shared = {at for at in near if abs(last.get(b[at : at + 2], 999) - (at - j)) <= DRIFT}
        return sum(surprisal[at + 1, 1] + (at - 1 not in shared) * surprisal[at, 0] for at in shared)

    places = [(i, j) for i in range(0, len(a), 13) for j in range(0, len(b), 17)]
    points = points_at(np.zeros(len(places), int), *np.array(places).T)
    found = shared_bits(Pairs.of(tokenize(a), None, [tokenize(b)], np.arange(1)), points)
    assert (STEPS_PER_BIT * found).tolist() == [expected(*place) for place in places]
