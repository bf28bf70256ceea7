"""The words that introduce a Tibetan quotation, such as "in the ... it is said"."""

import re

from tendrel.lang.bo.clauses import STOPS
from tendrel.lang.bo.folding import folded_tokens
from tendrel.lang.bo.particles import STOP_WORDS

_FRAMING = {*STOP_WORDS, *folded_tokens("ཇི སྐད མདོ ཉིད གསུངས ཞལ སོགས ལའང དེའི འདིར ཡིན ཕྱིར ལྟར སྔ")}


def naming_tokens(before: str) -> frozenset[str]:
    """The telling syllables of the last clause that has any."""
    clauses = (
        frozenset(folded_tokens(clause)[-9:]) - _FRAMING for clause in re.split(f"[{STOPS}]", before)[:-4:-1]
    )
    return next(filter(None, clauses), frozenset())
