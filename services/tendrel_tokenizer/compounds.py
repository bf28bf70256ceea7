"""A user's list of terms, as words to merge."""

from collections.abc import Sequence

import numpy as np

from tendrel.text.word_lists import WordList
from tendrel_tokenizer.splitting import split


def compounds_of(terms: Sequence[str]) -> WordList:
    pieces, _ = split("。".join(terms))
    bounds = np.searchsorted(pieces.starts, np.cumsum([0, *(len(term) + 1 for term in terms)]))
    return WordList.of(pieces.ids, bounds[:-1], bounds[1:])
