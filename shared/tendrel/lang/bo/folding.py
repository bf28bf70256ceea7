"""Which spellings are the same syllables. The kinds are those that BDRC's lucene-bo documents."""

import re
from functools import lru_cache

import numpy as np

from tendrel.lang import Folded
from tendrel.lang.bo._old_spellings import modernize, part_merged
from tendrel.lang.bo._sanskrit import MEDIAL_CLUSTER, cut_sanskrit
from tendrel.lang.bo._stacks import HEADED, is_native, normalize, read_stacks
from tendrel.runtime.arrays import Array

__all__ = ["REPETITION_MARKS", "fold", "folded_tokens", "normalize", "open_senses", "respellings"]

REPETITION_MARKS = ""
TIBETAN, SANSKRIT = 1, 2
"""The senses of a syllable. ཤ is meat, and ཤཱ begins Śāriputra."""
LONGEST_WORD = 200
"""In code points. A longer run of letters is no word, and stays one token."""
LONGEST_MERGED = 12
"""Two Tibetan syllables have no more stacks than this."""

_WORD = re.compile("[\u0f00\u0f40-\u0f6c\u0f71-\u0f84\u0f86-\u0fbc]+")
_AND_SO_ON = re.compile("ལསྩ?ོགས")
_STRANDED_CLUSTER = re.compile(f"་(?!{HEADED})(?={MEDIAL_CLUSTER.pattern})")
# Spellings of one word that are told by two syllables, either of which is something else by itself.
_SAME_WORDS = """
    ཆེན་པོ ཆེད་པོ ཅེད་པོ ཅེན་པོ, ཕོ་ཉ པོ་ཉ, ཕོ་བྲང པོ་བྲང, ཕོག་པ པོག་པ, དམག་དཔོན དམག་ཕོན, བལ་པོ བལ་ཕོ, ཕལ་པོ ཕལ་ཕོ,
    རྩང་ཆེན རྩང་ཅེན, ལོ་པར ལོ་ཕར, བློན་ཆེ བློན་ཅེ, ཞལ་ཆེ ཞལ་ཅེ, མེར་ཀེ མེར་ཁེ, ལོ་གཅིག ལོ་ཆིག, ལྡེ་བཙན ལྡེའུ་བཙན,
    སོགས་ཏེ སོགས་སྟེ, ལོ་ཙ ལོ་ཙྭ ལོ་ཚ, པདྨ པ་དྨ, ཀརྨ ཀ་རྨ, དྷརྨ དྷ་རྨ, སརྦ ས་རྦ སརྭ, རཏྣ ར་ཏྣ, བཛྲ བཛ་ར,
    ཤཱཀྱ ཤཱཀ་ཡ, ཙནྡན ཙན་དན, ཨུཏྤལ ཨུཏ་པལ, མཎྜལ མཎ་ཌལ, ཀུཎྜ ཀུ་ཎྜ, ཀྲོདྷ ཀྲོདྡྷ, སཏྭ སཏྟྭ, ཊཱི་ཀཱ ཊཱིཀ
"""


def fold(written: str) -> list[Folded]:
    return _fold(written) if len(written) <= LONGEST_WORD else [Folded(0, normalize(written), SANSKRIT)]


@lru_cache(1 << 16)
def _fold(written: str) -> list[Folded]:
    stacks = read_stacks(written)
    form, is_marked = "".join(stack.form for stack in stacks), any(stack.is_marked for stack in stacks)
    if _AND_SO_ON.match(form):
        rest = stacks[1].offset
        return [*fold(written[:rest]), *(it._replace(offset=it.offset + rest) for it in fold(written[rest:]))]
    if stacks[0].is_marked and not any(stack.is_marked for stack in stacks[1:]) and is_native(form):
        return [Folded(0, modernize(form), SANSKRIT)]
    if not is_marked:
        if is_native(modern := modernize(form)):
            return [Folded(0, modern, SANSKRIT if "ཾ" in modern else TIBETAN)]
        if len(stacks) <= LONGEST_MERGED and (merged := part_merged(stacks)):
            return [Folded(0, merged[0], TIBETAN), Folded(stacks[merged[1]].offset, merged[2], TIBETAN)]
    return [Folded(offset, modernize(syllable), SANSKRIT) for offset, syllable in cut_sanskrit(stacks)]


def folded_tokens(text: str) -> list[str]:
    words = _WORD.findall(normalize(re.sub(r"\s", "་", text)).replace("ཿ", "ཿ་"))
    return [token.form for word in words for token in fold(word)]


def open_senses(letters: Array, is_query: bool) -> Array:
    """Among other syllables, a query's ཤ is plainly a part of ཤཱ་རིའི་བུ. Alone, it is taken as it is written."""
    return np.full(len(letters), is_query and len(letters) > 1)


def respellings(query: str) -> list[str]:
    """Each kind changes all the places that it fits, so there are few of them."""
    syllables = _joined(folded_tokens(query))
    stacks = [[stack.form for stack in read_stacks(word)] for word in _WORD.findall(normalize(query))]
    apart = ["་".join(word) if len(fold("".join(word))) > 1 else "".join(word) for word in stacks]
    found = [_STRANDED_CLUSTER.sub("", syllables)]
    if any(
        MEDIAL_CLUSTER.match(stack) for word in stacks for stack in word[1:] if not is_native("".join(word))
    ):
        found.append("་".join(apart))
    for spellings in _same_words():
        for ours in filter(syllables.__contains__, spellings):
            found += [syllables.replace(ours, theirs) for theirs in spellings]
    return [it for it in found if it != syllables]


def _joined(forms: list[str]) -> str:
    return "་".join(["", *forms, ""])


@lru_cache(1)
def _same_words() -> list[list[str]]:
    return [[_joined(folded_tokens(it)) for it in words.split()] for words in _SAME_WORDS.split(",")]
