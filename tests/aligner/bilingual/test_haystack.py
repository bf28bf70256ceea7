import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.contracts.vectors import unit
from tendrel.encoder import NONE, load_encoder
from tendrel.language import Language
from tendrel_aligner.bilingual.joined_text import LENGTH_PRIOR, LENGTH_RANGE, JoinedText
from tendrel_embedder.model import BUNDLED

TEXTS = st.text("佛法僧眾生心，。", min_size=1, max_size=40).map("佛".__add__)


class Dequantised:
    def __init__(self, encoder):
        self.rows = encoder.vectors

    def __getitem__(self, rows):
        return self.rows[rows][..., :-4] * self.rows[rows].view(np.float32)[..., -1:]


@pytest.fixture(scope="module")
def encoder():
    return load_encoder(BUNDLED / "encoder.safetensors")


@given(text=TEXTS)
def test_a_feature_is_found_where_a_binary_search_finds_it(encoder, tokenize, text):
    tokens, keys = tokenize(text + "\U00030001"), encoder.vocabulary.keys
    hashes = encoder.vocabulary.features(tokens.ids, tokens.flags)
    expected = np.where(np.isin(hashes, keys), np.searchsorted(keys, hashes), NONE)
    assert (encoder.vocabulary.rows(tokens.ids, tokens.flags) == expected).all()


@given(texts=st.lists(TEXTS, min_size=1, max_size=3), expected=st.integers(2, 12))
def test_the_nearest_span_is_the_best_of_all_that_stay_in_one_stretch(encoder, tokenize, texts, expected):
    haystack = JoinedText.of(
        encoder, Language.CHINESE, [(it.ids, it.flags, True) for it in map(tokenize, texts)]
    )
    query, cuts = encoder.commonplaces[1, 0], haystack.cuts.tolist()

    vectors = Dequantised(encoder)

    def score(start, end):
        vector = unit(vectors[haystack.rows[start:end]].sum(axis=(0, 1))[None])[0]
        return vector @ query - LENGTH_PRIOR * np.log((end - start) / expected) ** 2

    scores = [
        score(start, end)
        for first, start in enumerate(cuts)
        for end in cuts[first + 1 :]
        if end <= haystack.limits(start)[1]
        and (end - start <= LENGTH_RANGE * expected or end == cuts[first + 1])
    ]
    found = [score(*span) for span in zip(*haystack.nearest(query, expected, 1, 1), strict=True)]
    assert found == pytest.approx(sorted(scores)[-1:], abs=1e-4)
