from hypothesis import given
from hypothesis import strategies as st


def words(tokens, text):
    return [text[start:end] for start, end in zip(*tokens.offsets(*tokens.words()), strict=True)]


def test_the_longest_term_is_merged_whatever_its_spelling(tokenize):
    text = "菩薩摩訶\n薩行般若，བྱང་ཆུབ་སེམས"
    tokens = tokenize(text, ["菩萨", "菩萨摩诃萨", "般若", "བྱང་ཆུབ་"])
    assert words(tokens, text) == ["菩薩摩訶\n薩", "行", "般若", "བྱང་ཆུབ", "སེམས"]


@given(st.text("山川草", max_size=20), st.lists(st.text("山川草", min_size=1, max_size=4), min_size=1))
def test_merging_is_greedy_from_the_left(tokenize, text, terms):
    expected, rest = [], text
    while rest:
        expected.append(max([term for term in terms if rest.startswith(term)] + [rest[0]], key=len))
        rest = rest[len(expected[-1]) :]
    assert words(tokenize(text, terms), text) == expected
