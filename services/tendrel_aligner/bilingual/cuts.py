"""Where a text may be cut: at its punctuation, and where it has none, between words."""

import numpy as np

from tendrel.encoder import Encoder, term_keys
from tendrel.language import Language
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import CONTINUES_COMPOUND, ENDS_CLAUSE

# Lengths are in Chinese characters, and grow with a language's `RELATIVE_LENGTH`.
LONG_CLAUSE = 6
"""A hit may also begin or end inside a clause of this length, where an editor might well have ended one."""
LIKELY_PAUSE = -1.7
"""In log odds."""
LONGEST_PIECE = 16
"""A longer run without such a place is cut at the likeliest place in each `STEP` tokens."""
STEP = 4
UNPUNCTUATED = 64
"""A run of this length without a mark has not been punctuated. Only such a run is cut in an alignment."""
SURE_PAUSE = -0.5
LONGEST_TERM = 6
_NEVER = -100.0


def clause_cuts(encoder: Encoder, language: Language, rows: Array, flags: Array) -> Array:
    """The positions where a hit may begin or end."""
    scale, odds = language.rules.traits.RELATIVE_LENGTH, _pause_odds(encoder, rows, flags)
    is_cut = flags & ENDS_CLAUSE > 0
    is_cut |= (odds >= LIKELY_PAUSE) & (run_lengths(is_cut) >= LONG_CLAUSE * scale)
    is_cut |= _likeliest(odds, STEP) & (run_lengths(is_cut) >= LONGEST_PIECE * scale)
    return np.flatnonzero(is_cut) + 1


def guessed_clause_ends(encoder: Encoder, language: Language, rows: Array, flags: Array) -> Array:
    """bool[n]: the tokens after which a clause seems to end, in the runs that have no punctuation."""
    scale, is_end = language.rules.traits.RELATIVE_LENGTH, flags & ENDS_CLAUSE > 0
    if not (is_bare := (run_lengths(is_end) >= UNPUNCTUATED * scale) & ~is_end).any():
        return is_bare
    odds = _pause_odds(encoder, rows, flags)
    for size in range(2, LONGEST_TERM + 1):
        starts = np.flatnonzero(is_bare[: len(rows) - size + 1])
        starts = starts[encoder.are_terms(term_keys(rows, starts, starts + size))]
        odds[ranges(starts, starts + size - 1)] -= 1
    is_guess = is_bare & (odds >= SURE_PAUSE)
    longest = round(LONGEST_PIECE * scale)
    return np.asarray(
        is_guess | _likeliest(odds, longest) & (run_lengths(is_end | is_guess) > 2 * longest) & is_bare
    )


def run_lengths(is_end: Array) -> Array:
    """For each token, the length of the run that it lies in."""
    lengths = np.diff(np.flatnonzero(np.append(is_end[:-1], True)), prepend=-1)
    return np.repeat(lengths, lengths)[: len(is_end)]


def _pause_odds(encoder: Encoder, rows: Array, flags: Array) -> Array:
    odds = encoder.pause_odds(rows)
    odds[:-1][flags[1:] & CONTINUES_COMPOUND > 0] += _NEVER
    return odds


def _likeliest(odds: Array, step: int) -> Array:
    """bool[n]: the best place in each so many tokens, unless all of them are inside one word."""
    padded = np.append(odds, np.full(-len(odds) % step, -np.inf, np.float32)).reshape(-1, step)
    is_best = np.zeros(len(odds), bool)
    is_best[step * np.arange(len(padded)) + padded.argmax(axis=1)] = True
    return np.asarray(is_best & (odds > _NEVER / 2))
