"""Repairing offsets that have drifted, as they do when a text is edited after it was annotated.

All layers of a book drift together, by a shift that changes now and then. The shifts chosen are those that
put most edges where edges belong, at the ends of lines and clauses, for the fewest and smallest changes.
"""

import numpy as np

from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import code_points
from tendrel.text.words import Words

REACH = 4000
"""The largest shift that is sought: from none at first, and then from that of each `BLOCK` of spans."""
BLOCK = 2000
CHANGE, PER_CODE_POINT = 7.0, 0.01
"""What a change of the shift costs, in the natural logarithms in which edges are scored."""
SUSPECT = 0.05
"""A book has drifted if more than this share of its edges are inside a syllable, and shifting mends most."""

INSIDE_SYLLABLE, SYLLABLE, CLAUSE, LINE = range(4)
_USUAL = np.array([0.01, 0.14, 0.5, 0.35])
"""How often an edge that has not drifted is of each kind."""


def shifts(text: str, words: Words, spans: Array) -> Array:
    """What to add to each of the spans, which are int[n, 2] in the order of their starts."""
    kinds, found = _kinds(text, words), np.zeros(len(spans), np.int64)
    before = np.mean(kinds[spans] == INSIDE_SYLLABLE) if len(spans) else 0
    if before <= SUSPECT:
        return found
    chance = (np.bincount(kinds, minlength=len(_USUAL)) + 1) / len(kinds)
    scores = np.append(np.log(_USUAL / chance)[kinds], -100)
    for first in range(0, len(spans), BLOCK):
        base = found[first - 1] if first else 0
        found[first : first + BLOCK] = base + _best_shifts(scores, spans[first : first + BLOCK] + base)
    moved = spans + found[:, None]
    is_inside = moved.min() >= 0 and moved.max() <= len(text)
    is_mended = is_inside and np.mean(kinds[moved] == INSIDE_SYLLABLE) < before / 2
    return found if is_mended else np.zeros_like(found)


def _kinds(text: str, words: Words) -> Array:
    """The kind of edge that each offset would be. An offset before a tsheg is between syllables."""
    points, kinds = code_points(text), np.full(len(text) + 1, INSIDE_SYLLABLE)
    lows, highs = np.append(0, words.ends), np.append(words.starts, len(text))

    def have(marks: str) -> Array:
        return np.asarray(
            np.diff(np.append(0, np.cumsum(np.isin(points, code_points(marks))))[[lows, highs]], axis=0)[0]
            > 0
        )

    gaps = np.where(
        have("\n") | (lows == 0) | (highs == len(text)), LINE, np.where(have("།༎༑༔ "), CLAUSE, SYLLABLE)
    )
    kinds[ranges(lows, highs + 1)] = np.repeat(gaps, highs - lows + 1)
    return kinds


def _best_shifts(scores: Array, spans: Array) -> Array:
    """Viterbi, with a state for each shift. The last of the `scores` is for any offset outside the text."""
    states, outside = np.arange(2 * REACH + 1), len(scores) - 1
    slope, best = PER_CODE_POINT * states, np.where(states == REACH, 0, -np.inf)
    came_from = np.empty((len(spans), len(states)), np.int16)

    def best_below(values: Array) -> Array:
        return np.maximum.accumulate(
            np.where(values + slope >= np.maximum.accumulate(values + slope), states, 0)
        )

    for row, span in enumerate(spans):
        sources = np.stack([states, best_below(best), states[-1] - best_below(best[::-1])[::-1]])
        gains = best[sources] - (sources != states) * CHANGE - PER_CODE_POINT * np.abs(sources - states)
        came_from[row] = sources[gains.argmax(axis=0), states]
        best = gains.max(axis=0) + scores[np.clip(span[:, None] + states - REACH, -1, outside)].sum(axis=0)
    chosen, state = np.empty(len(spans), np.int64), best.argmax()
    for row in reversed(range(len(spans))):
        chosen[row], state = state - REACH, came_from[row, state]
    return chosen
