import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tendrel.contracts.bilingual import Beads
from tendrel.encoder import load_encoder
from tendrel_aligner.bilingual.beads import align
from tendrel_aligner.bilingual.texts import text_of
from tendrel_embedder.model import BUNDLED
from tests.texts import EXAMPLES
from tests.translated import CHINESE_VERSES, COMMENTARY


@pytest.fixture(scope="module")
def text(tokenize):
    def read(written):
        return text_of(
            load_encoder(BUNDLED / "encoder.safetensors"), tokens := tokenize(written), tokens.language
        )

    return read


@pytest.mark.parametrize(
    ("written", "verse"),
    [
        (COMMENTARY, "".join(CHINESE_VERSES)),
        (
            "何以故？一切有為法，如夢、幻、泡、影，如露亦如電，應作如是觀。佛說是經已。",
            "一切有為法如夢幻泡影如露亦如電應作如是觀",
        ),
        (EXAMPLES["lamp-retranslation"], ""),
    ],
)
def test_verse_is_told_from_prose_that_repeats_it_or_has_a_rhythm(text, written, verse):
    letters = np.array(list(filter(str.isalpha, written)))
    assert "".join(letters[text(written).is_verse]) == "".join(filter(str.isalpha, verse))


@settings(max_examples=25)
@given(seed=st.integers(0, 10_000), count=st.integers(0, 4))
def test_whatever_is_fixed_each_token_is_in_one_row_and_sections_keep_both_orders(text, seed, count):
    rng, texts = (
        np.random.default_rng(seed),
        [text(EXAMPLES[it]) for it in ("lamp-sutra", "lamp-translation")],
    )
    spans = [
        rng.permutation(np.sort(rng.choice(len(it.rows) + 1, 2 * count, replace=False)).reshape(-1, 2))
        for it in texts
    ]
    edges = (
        np.hstack(spans)
        * np.array([[1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, 1]])[rng.integers(4, size=count)]
    )
    beads = align(
        *texts, Beads(*edges.T.astype(np.int32), np.ones(count, np.float32), np.zeros(count, np.int32))
    )

    rows = beads.edges.T * np.repeat(beads.edges[::2] < beads.edges[1::2], 2, axis=0).T
    assert set(map(tuple, edges)) <= set(map(tuple, rows))
    for side, own in zip((beads, beads.swapped()), texts, strict=True):
        filled = side[side.first_start < side.first_end]
        assert [0, *sorted(filled.first_end)] == [*sorted(filled.first_start), len(own.rows)]
        assert (np.diff(filled.first_start)[np.diff(filled.section) == 0] > 0).all()
