"""Each kind of Tibetan spelling that is folded, and the neighbours of each that must stay apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.lang.bo.folding import folded_tokens
from tendrel.lang.bo.romanisation import query_in_script

SAME = {
    "order of marks": ("གིྲ་ཧཾུ་སྐུྱར་ཧཱུྂ", "གྲི་ཧུཾ་སྐྱུར་ཧཱུྃ"),
    "marks typed twice": ("ལུུས་ཀྱྱི་ཨོཾཾ་ཀོོ", "ལུས་ཀྱི་ཨོཾ་ཀཽ"),
    "fixed forms": ("སཱུཪྻ་ཀྼི་ཏྺ", "སཱུརྱ་ཀྲི་ཏྭ"),
    "reversed i": ("འདྀ་ནྀ་ཡྀན", "འདི་ནི་ཡིན"),
    "retroflexes and long vowels": ("ཊཱི་ཀཱ་མ་ཎི་དུཥྚ", "ཏི་ཀ་མ་ནི་དུཤྟ"),
    "doubling after r": ("སརྦྦ་མཱརྒྒ་ཀཱིརྟྟི་བརྡྡྷ", "སརྦ་མཱརྒ་ཀཱིརྟི་བརྡྷ"),
    "stacked or apart": ("སེངྒེའི་རཏྣ་པཎྜིཏ་ཤམྦྷ་ལ་མཎི་མཧཱ", "སེང་གེའི་རཏ་ན་པཎ་ཌི་ཏ་ཤམ་བྷ་ལ་མ་ཎི་མ་ཧཱ"),
    "side by side": ("པདམ་རཏན་སེངགེ་ལོཙཱ", "པདྨ་རཏྣ་སེངྒེ་ལོ་ཙཱ"),
    "palatal m": ("དམྱིགས་པ་མྱིང་མྱེ", "དམིགས་པ་མིང་མེ"),
    "da drag": ("ཀུནད་རྒྱལད་འབྱོརད", "ཀུན་རྒྱལ་འབྱོར"),
    "medial and final achung": ("པའར་དགའས་བཞིའ་པོེ", "པར་དགས་བཞི་པོའི"),
    "aspiration": ("མཀའ་འཙལ་གཆིག་སྠེ་པྱིར", "མཁའ་འཚལ་གཅིག་སྟེ་ཕྱིར"),
    "sts": ("ལསྩོགས་པ་གསྩན", "ལ་སོགས་པ་གསན"),
    "merged particles": ("དྲངསྟེ་གཅལྟོ་སྟགི་དུསུ་མཆིསྣ་གཤེགསའོ", "དྲངས་ཏེ་གཅལ་ཏོ་སྟག་གི་དུས་སུ་མཆིས་ན་གཤེགས་སོ"),
    "parted into words": ("བྱ་བ ར་ དགའ འི་ བློ -ས། ཡིན་པ འོ", "བྱ་བར་དགའི་བློས། ཡིན་པའོ"),
    "no tsheg at a line's end": ("ཆུ\nལ་འཇུག་པ\nམ་ཡིན", "ཆུ་ལ་འཇུག་པ་མ་ཡིན"),
    "a syllable over two lines": ("ཡུ\nལ་དེའི་མི\nང་ནི", "ཡུལ་དེའི་མིང་ནི"),
    "lines that never end in a tsheg": ("ཆོས\nཉིད\nསངས\nརྒྱས\nཡུ\nལ", "ཆོས་ཉིད་སངས་རྒྱས་ཡུ་ལ"),
}


@pytest.mark.parametrize(("one", "other"), SAME.values(), ids=SAME)
def test_spellings_of_one_wording_have_the_same_ids(tokenize, one, other):
    assert tokenize(one).ids.tolist() == tokenize(other).ids.tolist()


def test_classical_syllables_that_look_old_are_left_alone():
    syllables = "གནད མནད དགའ མདའ དགི མྱ མྱུར སྨྱིག སྤྱི དཔྱིད སྩལ བསུ ཕྱི ལེའུར ནའང བརྡ"
    assert folded_tokens(syllables) == syllables.split()


@pytest.mark.parametrize(("text", "count"), [("དེ ས་བོན", 3), ("ཤོག འོ་ན", 3), ("ཡིན་པ་འམ", 3), ("དེ་ ས་ ལ", 3)])
def test_a_word_that_looks_like_a_particle_stays_apart(tokenize, text, count):
    assert len(tokenize(text)) == count


def test_no_token_begins_inside_a_stack(tokenize):
    tokens = tokenize(text := "པདྨའི་དྲངསྟེ")
    assert [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)] == [
        "པ",
        "དྨའི",
        "དྲང",
        "སྟེ",
    ]


@given(st.text(st.sampled_from("ལསརའདཎྟྨྩྱཱིོཾཿ྄ༀ་ -\n\u200b(〓)々法[*]⿰"), max_size=30))
def test_any_jumble_gives_tokens_in_order(tokenize, text):
    tokens = tokenize(text)
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()


@pytest.mark.parametrize(
    ("printed", "script"),
    [
        ("Ngag dbang Blo bzang", "ངག་དབང་བློ་བཟང"),
        ("bsTan-'dzin rGya-mtsho", "བསྟན་འཛིན་རྒྱ་མཚོ"),
        ("ʼJam-dbyaṅs Gʹyas", "འཇམ་དབྱངས་གཡས"),
        ("bkaḥ ḥgyur gźi", "བཀའ་འགྱུར་གཞི"),
        ("O rgyan Rva", "ཨོ་རྒྱན་རྭ"),
        ("Karma Ratna", "ཀརྨ་རཏྣ"),
        ("Tāranātha", "ཏཱ་ར་ནཱ་ཐ"),
        ("oM ma Ni pad+me hUM", "ཨོཾ་མ་ཎི་པདྨེ་ཧཱུཾ"),
        ("lamp", None),
        ("wisdom of emptiness", None),
    ],
)
def test_wylie_as_bibliographies_print_it(printed, script):
    assert query_in_script(printed) == script
