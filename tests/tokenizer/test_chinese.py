import pytest

from tendrel.text.tokens import ENDS_CLAUSE, STOP_WORD


def test_punctuation_and_line_breaks_are_skipped(tokenize):
    tokens = tokenize("「如是\n我聞：」\u3000一時(abc 12)")
    assert tokens.ids.tolist() == tokenize("如是我聞一時").ids.tolist()
    assert tokens.starts.tolist() == [1, 2, 4, 5, 9, 10]
    assert (tokens.ends - tokens.starts).tolist() == [1] * 6


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("觀自在菩薩行深般若波羅蜜多時", "观自在菩萨行深般若波罗蜜多时"),
        ("為眾生說", "爲衆生説"),
        ("不二", "\uf967二"),
        ("一人", "\u2f00\u2f08"),
    ],
    ids=["simplified", "variants", "compatibility", "radicals"],
)
def test_forms_of_one_character_are_folded(tokenize, one, other):
    assert tokenize(one).ids.tolist() == tokenize(other).ids.tolist()


def test_different_characters_stay_apart(tokenize):
    assert len(set(tokenize("佛法僧有無空色").ids.tolist())) == 7


def test_offsets_count_code_points_past_the_basic_plane(tokenize):
    assert tokenize("𠀀，😀佛").starts.tolist() == [0, 3]


def test_a_mark_ends_a_clause_and_a_line_break_does_not(tokenize):
    assert (tokenize("山\n川，草").flags & ENDS_CLAUSE > 0).tolist() == [False, True, False]


def test_stop_words_are_flagged(tokenize):
    assert (tokenize("道之本也").flags & STOP_WORD > 0).tolist() == [False, True, False, True]


def test_stock_wording_is_less_surprising_than_its_characters_alone(tokenize):
    *_, last = tokenize("菩薩摩訶薩").surprisal
    assert last[-1] < last[0] / 4
