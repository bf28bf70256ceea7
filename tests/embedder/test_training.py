import random

import pytest

from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel_embedder.model import BUNDLED, TokenVectors
from tendrel_embedder.training import train_vectors
from tests.texts import CHARACTERS


def test_tokens_that_keep_the_same_company_get_near_vectors(tmp_path):
    rng, topics = random.Random(0), [CHARACTERS[first : first + 10] for first in range(0, 40, 10)]
    works = [rng.choices(topic, k=500) for topic in topics * 20]
    assert train_vectors(works, Language.CHINESE, tmp_path / "v", epochs=20, min_count=5) == 40

    lexicon = TokenVectors.load(Language.CHINESE, tmp_path / "v").trained
    vectors = lexicon.vectors[:-1] - lexicon.vectors[:-1].mean(0)
    topic_of = [CHARACTERS.index(chr(token)) // 10 for token in lexicon.ids]
    assert vectors.shape == (40, 100)
    assert [topic_of[row] for row in (vectors @ vectors.T).argsort()[:, -2]] == topic_of


def test_too_little_text_is_refused(tmp_path):
    with pytest.raises(BadInputError, match="Only 1 Chinese tokens"):
        train_vectors([["山"] * 9], Language.CHINESE, tmp_path / "v", epochs=1, min_count=5)


def test_a_file_of_the_wrong_kind_or_language_is_refused(tmp_path):
    (tmp_path / "v").write_text("山 0.1 0.2")
    with pytest.raises(BadInputError, match="not a file of token vectors"):
        TokenVectors.load(Language.CHINESE, tmp_path / "v")
    with pytest.raises(BadInputError, match="holds vectors for bo, not for zh"):
        TokenVectors.load(Language.CHINESE, BUNDLED / "vectors-bo.safetensors")
