"""Sanskrit and Pāli as tokens: scripts, word division, spelling and what editors add."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from indic_transliteration import sanscript

from tendrel.formats.schemes import to_iast
from tendrel.language import Language
from tendrel.options import Scheme
from tendrel.text.spelling import fine_ids
from tendrel_tokenizer.service import TokenizerService

VERSE = "yaḥ pratītyasamutpādaḥ śūnyatāṃ tāṃ pracakṣmahe / so 'pi kṛṣṇair auṣadhaiḥ pitṝn kḷptaḥ"
SYLLABLES = st.tuples(
    st.sampled_from(
        ["k", "kṣ", "dh", "ṅg", "ṣṭ", "ty", "rm", "ś", "jñ", "bhr", "ṃs", "ḥk", "cch", "ṇḍ", "h"]
    ),
    st.sampled_from(["a", "ā", "i", "ī", "u", "ū", "ṛ", "e", "ai", "o", "au"]),
).map("".join)


def tokens(text, language=Language.SANSKRIT):
    return TokenizerService().tokenize([text], (), language)[0]


def spelt(text):
    return fine_ids(tokens(text)).tolist()


@pytest.mark.parametrize(
    "other",
    [
        unicodedata.normalize("NFD", VERSE),
        VERSE.upper(),
        sanscript.transliterate(VERSE, "iast", "iso"),
        unicodedata.normalize("NFD", sanscript.transliterate(VERSE, "iast", "iso")),
        sanscript.transliterate(VERSE, "iast", "devanagari"),
        *(to_iast(sanscript.transliterate(VERSE, "iast", it.value), it) for it in Scheme),
    ],
)
def test_every_script_gives_the_same_tokens(other):
    assert spelt(other) == spelt(VERSE)


@given(st.lists(SYLLABLES, min_size=1, max_size=12), st.data())
def test_spaces_and_devanagari_change_no_token(syllables, data):
    whole = "a" + "".join(syllables)
    spaced = "a" + "".join(data.draw(st.sampled_from(["", " ", "-", " /\n"])) + it for it in syllables)
    assert len(spelt(whole)) == len(syllables) + 1
    assert spelt(spaced) == spelt(whole) == spelt(sanscript.transliterate(whole, "iast", "devanagari"))


@pytest.mark.parametrize(
    "editions",
    [
        "tac ca, tacca, tat ca",
        "saṃgha, saṁgha, saṅgha",
        "dharma, dharmma",
        "sarva, sarvva",
        "sattva, satva",
        "gacchati, gachati",
        "so 'pi, so’pi, sopi, so api, saḥ api",
        "cāpi, ca api",
        "ity evam, iti evam, ityevaṃ",
        "ceti, ca iti",
        "hetur api, hetuḥ api",
        "tatas tam, tataḥ taṃ",
        "padam iti, padaṃ // iti",
    ],
)
def test_the_spellings_of_editions_are_equal(editions):
    assert len({tuple(spelt(it)) for it in editions.split(", ")}) == 1


@pytest.mark.parametrize(
    ("sanskrit", "pali"),
    [
        ("pratītyasamutpāda", "paṭiccasamuppāda"),
        ("śūnyatā", "suññatā"),
        ("bhikṣuḥ prajñāvān", "bhikkhu paññavā"),
        ("sarve dharmāḥ", "sabbe dhammā"),
        ("amṛtasya", "amatassa"),
        ("dhyānaṃ nirvāṇam", "jhānaṁ nibbānaṁ"),
    ],
)
def test_cognates_share_their_ids_and_differ_in_sense(sanskrit, pali):
    assert tokens(sanskrit).ids.tolist() == tokens(pali, Language.PALI).ids.tolist()
    assert spelt(sanskrit) != spelt(pali)


@pytest.mark.parametrize(
    "apparatus",
    [
        "// MMK_2.17 //",
        "[003/11]",
        "(Pp_76)",
        "$ & %",
        "(Vaidya 311)",
        "(vi. va. 1225-1227; pe. va. 204)",
        "\nVkn 1.1",
        "30r3",
        "12ab a1 3va",
        "\nPāy.12",
        "\nNidSa 1",
        "; Du 1.1",
        "// Manu 1.2 //",
        "Page 12",
        "<b></b>",
        "॥ १२ ॥",
        "\nThe story of Devadatta\n",
        "{the leaf is torn}",
    ],
)
def test_what_editors_add_is_no_text(apparatus):
    assert spelt(f"na svato nāpi parataḥ {apparatus} iti bhāvāḥ") == spelt("na svato nāpi parata iti bhāvāḥ")


@pytest.mark.parametrize(
    "text",
    ["Sādhu. 12. sati", "āyasmā Rādho. 12.", "āyasmā Rādho 1.2", "Evaṃ1 me2 sutaṃ", "Āsīt 3", "एवं मे२ सुतं"],
)
def test_a_word_beside_a_number_is_text(text):
    assert spelt(text) == spelt("".join(it for it in text if not it.isdigit()))


@given(st.text("aiṛḥṃrkh '’_1(\n/\u0304\u0323कि्ंॐऐऽ〓法", max_size=30))
def test_any_text_gives_tokens_in_order_that_do_not_overlap(text):
    found = tokens(text)
    edges = np.column_stack([found.starts, found.ends]).ravel()
    assert (np.diff(edges) >= 0).all()
    assert (found.starts < found.ends).all()
    starts = np.arange(len(found))
    assert list(zip(*found.offsets(starts, starts + 1), strict=True)) == [
        found.span(it, it + 1) for it in starts
    ]


def test_latin_letters_and_devanagari_stay_passed_over_in_other_books():
    assert len(tokens("法 dharma धर्म ཆོས", None)) == 2


def test_chinese_in_a_sanskrit_book_has_its_usual_tokens():
    mixed, alone = tokens("dharma 諸行無常"), tokens("諸行無常", None)
    assert mixed.languages.tolist() == [2, 2, 0, 0, 0, 0]
    assert (mixed.surprisal[2:] == alone.surprisal).all()
