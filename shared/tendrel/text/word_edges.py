"""How firmly each token is joined to the next, so that a reading can be made of whole words."""

from enum import IntEnum
from itertools import pairwise

import numpy as np

from tendrel.language import Language
from tendrel.runtime.arrays import Array, distinct
from tendrel.text.tokens import (
    CONTINUES_COMPOUND,
    ENDS_CLAUSE,
    ENDS_SENTENCE,
    LONGEST_WORD,
    STEPS_PER_BIT,
    Tokens,
)

LONGEST_GUESS = 3
"""A reading grows by at most so many tokens on each side to take in a likely word."""
# Set by reading the words that they make of T0374 and D176.
EXPECTED_BITS, GAINED_BITS = 4, 4
"""In a likely word, a token has at most this surprisal after the token before it, which saves it so much."""
LEAST_USES, LEAST_SHARE = 3, 0.4
"""Or the text has the two tokens together so often, in this share of the uses of the rarer token."""

_IS_WRITTEN_APART = np.array([bool(language.rules.letters.JOINER) for language in Language])

Gap = tuple[int, int, int, int]
"""Where two texts differ: the start and end in the tokens of one, and then of the other."""


class Edge(IntEnum):
    """What lies between two tokens."""

    NONE = 0
    """They are in one written word, or in one of the library's terms."""
    UNLIKELY = 1
    """The script does not show words, and these two tokens mostly go together, as 菩 and 薩 do."""
    WORD = 2
    CLAUSE = 3
    SENTENCE = 4


def edges_after(tokens: Tokens) -> Array:
    """uint8: the `Edge` after each token."""
    edges = np.full(len(tokens), Edge.WORD, np.uint8)
    if len(tokens) < 2:
        return edges
    inner = edges[:-1]
    if not tokens.language.is_declared:
        inner[_go_together(tokens)] = Edge.UNLIKELY
    edges[tokens.flags & ENDS_CLAUSE > 0] = Edge.CLAUSE
    edges[tokens.flags & ENDS_SENTENCE > 0] = Edge.SENTENCE
    is_joined = (tokens.ends[:-1] >= tokens.starts[1:]) & _IS_WRITTEN_APART[tokens.languages[1:]]
    is_joined |= tokens.flags[1:] & CONTINUES_COMPOUND > 0
    # Some editions have hardly any spaces. Their runs of letters are no words.
    word = np.cumsum(~is_joined)
    inner[is_joined & (np.bincount(word)[word] <= LONGEST_WORD)] = Edge.NONE
    return edges


def word_start(edges: Array, token: int) -> int:
    """The first token of the word that has this one."""
    while token and edges[token - 1] == Edge.NONE:
        token -= 1
    return token


def whole_words(gaps: list[Gap], ours: Array, theirs: Array) -> list[Gap]:
    """Widen the gaps until they part no word of either text, nor a likely word of both."""

    def parts_a_word(a: int, b: int, guesses: int) -> bool:
        if not (0 < a < len(ours) and 0 < b < len(theirs)):
            return False
        firmer, looser = sorted((ours[a - 1], theirs[b - 1]))
        return bool(firmer == Edge.NONE or (looser == Edge.UNLIKELY and guesses < LONGEST_GUESS))

    widened: list[Gap] = []
    for (a, next_a, b, next_b), following in pairwise([*gaps, (len(ours),) * 4]):
        start, end, floor = a, next_a, widened[-1][1] if widened else 0
        while a > floor and parts_a_word(a, b, start - a):
            a, b = a - 1, b - 1
        while next_a < following[0] and parts_a_word(next_a, next_b, next_a - end):
            next_a, next_b = next_a + 1, next_b + 1
        if widened and a == floor:
            a, _, b, _ = widened.pop()
        widened.append((a, next_a, b, next_b))
    return widened


def _go_together(tokens: Tokens) -> Array:
    alone, after = tokens.surprisal[1:, :2].T.astype(np.int32)
    is_known = (after <= EXPECTED_BITS * STEPS_PER_BIT) & (alone - after >= GAINED_BITS * STEPS_PER_BIT)
    ids = tokens.ids.astype(np.uint64)
    singly, together = _counts(ids), _counts(ids[:-1] << np.uint64(32) | ids[1:])
    rarer = np.minimum(singly[:-1], singly[1:])
    return np.asarray(is_known | ((together >= LEAST_USES) & (together >= LEAST_SHARE * rarer)))


def _counts(keys: Array) -> Array:
    labels = distinct(keys)[1]
    return np.asarray(np.bincount(labels)[labels])
