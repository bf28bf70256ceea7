"""Ranking spans. A small network gives each span a merit, and the merits of all rivals become chances."""

from typing import NamedTuple, Self

import numpy as np

from tendrel.encoder import direction_name
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.runtime.kernels import Vector, kernel
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual.evidence import Passage, context_evidence, evidence
from tendrel_aligner.bilingual.joined_text import JoinedText, non_overlapping
from tendrel_aligner.bilingual.texts import PADAS, lines_in_metre

USUAL_WORK = 15_000
"""About the number of tokens in each text on which the ranker is trained."""
# Chosen on the development pairs.
SEARCH_COST = 0.25
"""Any one place is less likely in a larger search, so its odds fall with this power of the size."""
LENGTH_COST = 0.8
"""A long work repeats itself, so a place in it loses odds with this power of its length."""
LONG_WORK = 100_000
SHARPNESS, SHARPNESS_OF_SOUNDS, PRESENCE = 1.5, 2.2, 2.0
"""The curves are fitted to pairs that a machine aligned, whose errors make them too cautious for a search. So
their log odds are multiplied, by the second number if a language is Sanskrit, and the third is added."""
OUT_OF_CONTEXT = 3.0
"""The log odds against a translation standing apart from its context, as a quotation does."""
POOLING = 4.0
"""The larger this is, the less a span with other ends adds to a span's odds."""
WHOLE_VERSE = 2.0
"""Added to a merit. Translators keep a verse's lines, even where they change what is in them."""
STUB = 2.0
"""Taken from a merit in Sanskrit, whose clauses are long, for under half a clause of another sentence."""
LOW_HALF = (1 << 32) - 1
SPANS_PER_PLACE = 12
SPARE_PLACES = 30
"""This many more places are ranked than were asked for, since vectors alone may not put the best first."""


class RankerNetwork(NamedTuple):
    mean: Array
    spread: Array
    direct: Array
    inner: Array
    bias: Array
    outer: Array

    @classmethod
    def of(cls, passage: Passage) -> Self:
        prefix = direction_name(passage.languages)
        return cls(*(passage.encoder.ranker[f"{prefix}.{name}"] for name in cls._fields))

    def __call__(self, figures: Array) -> Array:
        """An older network reads only the first features, which are all that there were."""
        scaled = (figures[:, : len(self.mean)] - self.mean) / self.spread
        return np.asarray(scaled @ self.direct + np.tanh(scaled @ self.inner + self.bias) @ self.outer)


def best_spans(passage: Passage, searched: JoinedText, top: int) -> tuple[Array, Array, Array]:
    """Return the starts, ends and merits of the `top + SPARE_PLACES` best spans that do not overlap."""
    places = top + SPARE_PLACES
    starts, ends = searched.nearest(
        passage.vector, passage.expected, places * SPANS_PER_PLACE, SPANS_PER_PLACE
    )
    starts, ends, is_verse = _with_verses(starts, ends, _verses_like(passage, searched))
    merits = RankerNetwork.of(passage)(evidence(passage, searched, starts, ends))
    merits += WHOLE_VERSE * is_verse
    if searched.language.has_spaces:
        merits -= STUB * _stubs(searched, starts, ends)
    merits = _pooled(starts, ends, merits.astype(np.float32))
    kept = non_overlapping(starts, ends, merits, places)
    return starts[kept], ends[kept], merits[kept]


@kernel
def _pooled(starts: Vector[np.int64], ends: Vector[np.int64], merits: Vector[np.float32]) -> Array:
    """Give each span the odds of those that nearly coincide with it, which speak for its place too."""
    pooled = np.empty(len(starts), np.float32)
    for span in range(len(starts)):
        odds = 0.0
        for other in range(len(starts)):
            shared = min(ends[span], ends[other]) - max(starts[span], starts[other])
            union = max(ends[span], ends[other]) - min(starts[span], starts[other])
            if 2 * shared >= union:
                odds += np.exp(POOLING * (shared / union - 1) + np.float64(merits[other] - merits[span]))
        pooled[span] = merits[span] + np.log(odds)
    return pooled


def _stubs(searched: JoinedText, starts: Array, ends: Array) -> Array:
    """How many of each span's two ends reach just a little into another sentence."""
    edges = np.concatenate([[0], searched.clause_ends, [len(searched.rows)]])
    first, last = np.searchsorted(edges, starts, "right"), np.searchsorted(edges, ends) - 1
    is_sentence_end = searched.flags[edges - 1] & ENDS_SENTENCE > 0
    heads = is_sentence_end[first] & (2 * (edges[first] - starts) < edges[first] - edges[first - 1])
    tails = is_sentence_end[last] & (2 * (ends - edges[last]) < edges[last + 1] - edges[last])
    return np.asarray((heads.astype(int) + tails) * (first <= last))


def _with_verses(starts: Array, ends: Array, verses: Array) -> tuple[Array, Array, Array]:
    """Add the verses whose middle is in a span, which vectors may pass over. Also say which are verses."""
    middles = ((verses >> 32) + (verses & LOW_HALF)) // 2
    is_near = np.searchsorted(np.sort(starts), middles, "right") > np.searchsorted(np.sort(ends), middles)
    spans = starts.astype(np.int64) << 32 | ends
    spans = np.append(spans, np.setdiff1d(verses[is_near], spans))
    return spans >> 32, spans & LOW_HALF, np.isin(spans, verses)


def _verses_like(passage: Passage, searched: JoinedText) -> Array:
    """If the passage is half a verse or a whole one, the verses of as many pādas."""
    is_end = np.pad(passage.flags[passage.start : passage.end - 1] & ENDS_CLAUSE > 0, 1, constant_values=True)
    for padas in (PADAS, PADAS // 2):
        if len(passage.rows) in _verses(passage.language, is_end, padas):
            verses = _verses(searched.language, np.append(True, searched.flags & ENDS_CLAUSE > 0), padas)
            low, high = searched.limits(verses >> 32)
            return np.asarray(verses[(low <= verses >> 32) & (verses & LOW_HALF <= high)])
    return np.zeros(0, np.int64)


def _verses(language: Language, is_end: Array, padas: int) -> Array:
    """Each run of so many pādas, as its start in the high half of an integer and its end in the low."""
    metres = (
        (length, lines * padas // PADAS) for length, lines in language.rules.clauses.METRES if lines <= PADAS
    )
    runs = [lines_in_metre(language, is_end, length, lines) for length, lines in metres if lines > 1]
    return np.concatenate([it[:, 0] << 32 | it[:, -1] for it in runs])


def curve_inputs(passage: Passage, searched: JoinedText, starts: Array, ends: Array, merits: Array) -> Array:
    """What a span's log odds are a weighted sum of. Without context, only the merit differs between spans."""
    context = [context_evidence(passage, searched, starts, ends)] if passage.has_context else []
    return np.column_stack([merits, *context, np.tile(np.append(passage.traits, 1), (len(starts), 1))])


def log_odds(passage: Passage, searched: JoinedText, starts: Array, ends: Array, merits: Array) -> Array:
    """Of each span against there being no translation, in a search of one work of the usual size."""
    weights = passage.encoder.ranker[curve_name(passage)]
    return np.asarray(curve_inputs(passage, searched, starts, ends, merits) @ weights)


def search_odds(passage: Passage, searched: JoinedText, starts: Array, ends: Array, merits: Array) -> Array:
    """The `log_odds` as a search takes them."""
    has_sounds = any(language.has_spaces for language in passage.languages)
    odds = log_odds(passage, searched, starts, ends, merits) * (
        SHARPNESS_OF_SOUNDS if has_sounds else SHARPNESS
    )
    if not passage.has_context:
        return odds + PRESENCE
    alone = search_odds(passage.alone(), searched, starts, ends, merits)
    return np.asarray(np.logaddexp(odds + PRESENCE, alone - OUT_OF_CONTEXT))


def size_odds(works: Array, searched: int) -> Array:
    """What is added to the log odds of places in works of these sizes, if so many tokens were searched."""
    searched = max(searched, USUAL_WORK)
    among_others = np.log(np.maximum(works, USUAL_WORK) / min(searched, LONG_WORK)) * (works < searched)
    return np.asarray(-SEARCH_COST * np.log(searched / USUAL_WORK) - LENGTH_COST * among_others)


def chances(odds: Array, wordings: Array) -> Array:
    """Share out a chance of 1 among spans with these log odds, and there being no translation.

    Spans that have the same one of the `wordings` are equally right, and so are no rivals.
    """
    order = np.argsort(-odds, kind="stable")
    rivals = odds[order[np.unique(wordings[order], return_index=True)[1]]]
    return np.asarray(np.exp(odds - np.logaddexp.reduce(rivals, initial=0)))


def curve_name(passage: Passage) -> str:
    return f"{direction_name(passage.languages)}.{'in_context' if passage.has_context else 'alone'}"


def logistic(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
