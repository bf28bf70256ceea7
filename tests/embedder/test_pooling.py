import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.contracts.vectors import SWEM, Pooling
from tendrel.language import Language
from tendrel.options import Profile
from tendrel.runtime.model_copies import ENCODER
from tendrel.text.tokens import STOP_WORD
from tendrel_embedder.model import SYNONYMS, UNRELATED, TokenVectors
from tendrel_embedder.passages import LONGEST_CLAUSE, PASSAGE_TOKENS
from tests.texts import EXAMPLES, prose


@pytest.fixture(scope="module")
def model():
    return TokenVectors.load(Language.CHINESE)


@pytest.mark.parametrize("pooling", SWEM)
@given(text=st.text("菩薩之心也法", min_size=8, max_size=12))
def test_swem_pools_the_words_of_each_window(tokenize, embedder, model, pooling, text):
    tokens = tokenize(text, ["菩薩"])
    weighted = model.trained.vectors[model.trained.rows(tokens.ids)]
    weighted *= np.where(tokens.flags & STOP_WORD, 0.1, 1)[:, None]
    words = np.array([weighted[start:end].mean(0) for start, end in zip(*tokens.words(), strict=True)])
    [found] = embedder.windows([tokens], 4, pooling)

    assert len(found) == len(words) - 3
    for first, vector in enumerate(found):
        window = words[first : first + 4]
        expected = {
            Pooling.AVERAGE: window.mean(0),
            Pooling.MAX: window.max(0),
            Pooling.HIERARCHICAL: np.mean([window[:end].mean(0) for end in range(1, 5)], 0),
        }[pooling]
        np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-3)


@pytest.mark.parametrize(
    ("passage", "reworded", "unrelated"),
    [
        ("佛告阿難汝今諦聽", "世尊語阿難汝當善聽", "其城東門有大池水"),
        ("བཅོམ་ལྡན་འདས་ཀྱིས་བཀའ་སྩལ་པ", "སངས་རྒྱས་ཀྱིས་གསུངས་པ", "ཆུ་བོའི་འགྲམ་ན་ཤིང་ཡོད"),
    ],
)
def test_bundled_vectors_put_a_rewording_nearest(tokenize, embedder, passage, reworded, unrelated):
    texts = [tokenize(text) for text in (passage, reworded, unrelated)]
    a, b, c = (embedder.windows([text], len(text), Pooling.WHITENED)[0][0] for text in texts)
    assert a @ b > a @ c + 0.2


def test_passages_cover_a_text_without_punctuation(tokenize, embedder):
    tokens = tokenize(prose(500, 0).replace("，", ""))
    [passages] = embedder.passages([tokens], Language.CHINESE, embedder.models()[ENCODER], Profile.DEFAULT)
    assert (passages.start[0], passages.end[-1]) == (0, 500)
    assert (passages.start[1:] < passages.end[:-1]).all()
    assert (passages.end - passages.start).max() < PASSAGE_TOKENS + LONGEST_CLAUSE


def test_each_language_gets_its_own_passages(tokenize, embedder):
    tokens = tokenize(EXAMPLES["lamp-sutra"] + EXAMPLES["ferry-verses"])
    for language in Language:
        [passages] = embedder.passages([tokens], language, embedder.models()[ENCODER], Profile.DEFAULT)
        expected = {language.number} if language in (Language.CHINESE, Language.TIBETAN) else set()
        assert set(tokens.languages[(passages.start + passages.end) // 2]) == expected


def test_wording_with_no_known_token_gets_no_vector(tokenize, embedder):
    unknown = "".join(map(chr, range(0x30000, 0x30020)))
    [passages] = embedder.passages(
        [tokenize(unknown)], Language.CHINESE, embedder.models()[Language.CHINESE], Profile.PAPER
    )
    assert len(passages) == 0


def test_a_tokens_synonyms_are_its_nearest_other_tokens():
    model = TokenVectors.load(Language.CHINESE)
    synonyms, vectors = model.synonyms()[::97], model.whitened.vectors[:-1]
    cosines = vectors[::97] @ vectors.T
    expected = -np.sort(-cosines)[:, 1 : SYNONYMS + 1]
    found = np.take_along_axis(cosines, model.whitened.rows(synonyms.others), 1)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_allclose(synonyms.likeness, (expected - UNRELATED) / (1 - UNRELATED), atol=1e-5)
