"""The passages of a root text that a commentary's lemmas name by their first and last words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tendrel.lang import Lemma
from tendrel.layers.ordering import longest_rising
from tendrel.store.files import Files, ServedRevision
from tendrel.text.tokens import Tokens

LONGEST_PASSAGE = 1500
"""In tokens."""
MOST_PLACES = 300
"""Words that the root text has more often are too common to place a lemma."""
SAMPLE = 60
LEAST_SHARE = 0.3
"""A work is the root text if this share of the lemmas are in it, in their order."""


class Explained(NamedTuple):
    """A lemma, and the passage that it names."""

    start: int
    end: int
    root: ServedRevision
    root_start: int
    root_end: int


def likeliest_root(
    files: Files, work: ServedRevision, lemmas: Sequence[Lemma], candidates: Sequence[ServedRevision]
) -> ServedRevision | None:
    """Of works that have as many lemmas, the shortest: a longer one is another commentary."""
    sample = lemmas[:: len(lemmas) // SAMPLE + 1]
    shares = {it: len(place_lemmas(files, work, sample, it)) / len(sample) for it in candidates}
    least = max(LEAST_SHARE, 0.9 * max(shares.values(), default=0))
    return min((it for it in shares if shares[it] >= least), key=lambda it: it.tokens, default=None)


def place_lemmas(
    files: Files, work: ServedRevision, lemmas: Sequence[Lemma], root: ServedRevision
) -> list[Explained]:
    """A commentary goes through its root text in order, which tells apart places with the same words."""
    own, theirs = files.tokens(work.revision), files.tokens(root.revision)
    ours, text = _spelt(own), _spelt(theirs)
    firsts, stops = own.within(*np.array([it[:2] for it in lemmas], np.int32).reshape(-1, 2).T)
    ends = [
        (ours[first : first + len(it.first)], ours[stop - len(it.last) : stop])
        for it, first, stop in zip(lemmas, firsts.tolist(), stops.tolist(), strict=True)
    ]
    places = [_places(text, *it) for it in ends]
    options = [(number, start) for number, starts in enumerate(places) for start in reversed(starts)]
    chain = [options[at] for at in longest_rising([start for _, start in options])]
    explained, reached = [], 0
    for (number, chosen), (_, limit) in zip(chain, [*chain[1:], (0, len(text))], strict=False):
        first, last = ends[number]
        # A passage most likely begins where the one before it ends, and runs on to the next.
        start = next((it for it in places[number] if reached <= it < limit), chosen)
        after = start + len(first)
        found = text.find(last, after)
        if last and text.endswith(last, after, limit):
            found = limit - len(last)
        reached = found + len(last)
        explained.append(Explained(*lemmas[number][:2], root, *theirs.span(start, reached)))
    return explained


def _spelt(tokens: Tokens) -> str:
    """A character for each token, so that a search passes over punctuation and variant forms."""
    ids = np.where(tokens.ids < 0xF0000, tokens.ids, 0xF0000 + tokens.ids % 0xFFFE)
    return ids.astype("<u4").tobytes().decode("utf-32-le")


def _places(text: str, first: str, last: str) -> list[int]:
    start = -1
    starts: list[int] = []
    while (start := text.find(first, start + 1)) >= 0 and len(starts) <= MOST_PLACES:
        starts.append(start)
    if len(starts) > MOST_PLACES:
        return []
    return [it for it in starts if text.find(last, it + len(first), it + LONGEST_PASSAGE) >= 0]
