import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.lang.bo.particles import inflections
from tendrel.language import Language
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE

LINE = "སངས་རྒྱས་ཆོས་དང་ཚོགས་ཀྱི་མཆོག་རྣམས་ལ། །བྱང་ཆུབ་བར་དུ་བདག་ནི་སྐྱབས་སུ་མཆི།"


def written(tokens, text):
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def test_a_token_is_a_syllable_without_its_tsheg(tokenize):
    text = "༄༅། །བཀྲ་ཤིས་ ༡༢ བདེ་ལེགས།"
    assert written(tokenize(text), text) == ["བཀྲ", "ཤིས", "བདེ", "ལེགས"]


@pytest.mark.parametrize(("old", "new"), [("་", "༌"), ("།", "༎"), ("།", "༔"), ("།", "༑"), ("་", "་\r\n")])
def test_the_kind_of_tsheg_or_shad_does_not_matter(tokenize, old, new):
    plain, changed = tokenize(LINE), tokenize(LINE.replace(old, new))
    assert changed.ids.tolist() == plain.ids.tolist()
    assert (changed.flags | ENDS_SENTENCE).tolist() == (plain.flags | ENDS_SENTENCE).tolist()


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKD"])
def test_unicode_normal_forms_do_not_matter(tokenize, form):
    mantra = "ཤྲ\u0f73་\u0f52རྨ་ཧ\u0f75ྃ་\u0f76་\u0f69"
    assert tokenize(unicodedata.normalize(form, mantra)).ids.tolist() == tokenize(mantra).ids.tolist()


@given(st.integers(1, len(LINE) - 1))
def test_a_line_may_break_anywhere(tokenize, place):
    assert tokenize(f"{LINE[:place]}\n{LINE[place:]}").ids.tolist() == tokenize(LINE).ids.tolist()


def test_a_line_break_in_place_of_a_tsheg_parts_syllables(tokenize):
    assert tokenize("སངས\nརྒྱས").ids.tolist() == tokenize("སངས་རྒྱས").ids.tolist()


def test_om_is_a_syllable_however_it_is_written(tokenize):
    assert tokenize("ༀམ་ཎི").ids.tolist() == tokenize("ཨོཾ་མ་ཎི").ids.tolist()


def test_a_space_ends_a_clause_where_the_shad_is_left_out(tokenize):
    assert (tokenize("བར་ཤོག དེ་ནས").flags & ENDS_CLAUSE > 0).tolist() == [False, True, False, False]


def test_language_is_told_run_by_run(tokenize):
    text = "ཆོས་ dharma 法界 ཉིད་དོ"
    tokens = tokenize(text)
    assert written(tokens, text) == ["ཆོས", "法", "界", "ཉིད", "དོ"]
    assert [list(Language)[number] for number in tokens.languages] == ["bo", "zh", "zh", "bo", "bo"]
    assert tokens.language is Language.TIBETAN


@given(st.text(st.sampled_from("ཀགསྐྱིོཿༀ་། \n\u200d法a"), max_size=30))
def test_tokens_are_in_order_and_never_overlap(tokenize, text):
    tokens = tokenize(text)
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()


@pytest.mark.parametrize("gap", [" \n", "\t\r\n  ", "\u200b", "\ufeff"])
def test_padding_and_invisible_marks_do_not_part_a_syllable(tokenize, gap):
    assert tokenize(f"སེ{gap}མས་ཅན").ids.tolist() == tokenize("སེམས་ཅན").ids.tolist()


@pytest.mark.parametrize("text", ["སེ མས", "ༀ\nམ"])
def test_a_space_parts_syllables_and_so_does_the_end_of_om(tokenize, text):
    assert len(tokenize(text)) == 2


@pytest.mark.parametrize(
    ("syllable", "genitive"),
    [("པ", "པའི"), ("དཔའ", "དཔའི"), ("བློ", "བློའི"), ("སྒྲ", "སྒྲའི"), ("ཆོས", None), ("དག", None)],
)
def test_only_an_open_syllable_takes_a_particle(syllable, genitive):
    assert inflections(syllable)[:1] == ([genitive] if genitive else [])
