"""Training the ranker on sentence pairs that the encoder has not seen, joined into texts again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from tendrel.contracts.bilingual import CONTEXT_TOKENS
from tendrel.encoder import Encoder, TokenizedSentences
from tendrel.language import LanguagePair
from tendrel.runtime.arrays import Array
from tendrel.runtime.progress import Progress
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual import ranker
from tendrel_aligner.bilingual.evidence import Passage, evidence
from tendrel_aligner.bilingual.joined_text import JoinedText
from tendrel_aligner.bilingual.ranker import SPANS_PER_PLACE, RankerNetwork

TEXT_SENTENCES = 500
EXAMPLES = 6000
LENGTHS = range(4, 97)
SPANS = 120
LOST_MARKS = 0.1
"""The share of clause marks that are taken out, since editions differ and a translation may end anywhere."""
EXACTNESS = 6
"""The larger this is, the more the training prefers a span with exactly the right ends."""
HIDDEN = 16
STEPS = 800
BATCH = 64
LEARNING_RATE = 0.03
JUDGED = 3
"""The curve is fitted on this many of the best spans of each search."""


class Example(NamedTuple):
    passage: Passage
    """The passage to translate, with its context."""
    text: JoinedText
    other_text: JoinedText
    start: int
    end: int

    def overlap(self, starts: Array, ends: Array) -> Array:
        shared = np.minimum(ends, self.end) - np.maximum(starts, self.start)
        return np.asarray(shared / (np.maximum(ends, self.end) - np.minimum(starts, self.start)))


def with_ranker(encoder: Encoder, sides: Sequence[TokenizedSentences], progress: Progress) -> Encoder:
    weights: dict[str, Array] = {}
    encoder, rng = replace(encoder, ranker=weights), np.random.default_rng(0)
    side_of, directions = (
        dict(zip(encoder.languages, sides, strict=True)),
        list(permutations(encoder.languages, 2)),
    )
    for done, (language, to) in enumerate(directions):
        progress("ranker", done, len(directions))
        examples = _examples(encoder, LanguagePair(language, to), side_of[language], side_of[to], rng)
        figures, wanted = map(np.stack, zip(*parallel_map(_candidates, examples), strict=True))
        network = _fit_network(figures[wanted.any(axis=1)], wanted[wanted.any(axis=1)], rng)
        weights |= {f"{language}.{name}": array for name, array in network._asdict().items()}
        outcomes = defaultdict(list)
        for judged in parallel_map(_outcomes, examples[::3]):
            for name, rows in judged:
                outcomes[name].append(rows)
        weights |= {name: _fit_curve(np.concatenate(rows)) for name, rows in outcomes.items()}
    return encoder


def _examples(
    encoder: Encoder,
    languages: LanguagePair,
    source: TokenizedSentences,
    target: TokenizedSentences,
    rng: np.random.Generator,
) -> list[Example]:
    count, rows = len(source.bounds) - 1, encoder.vocabulary.rows(source.ids, source.flags)
    edges = np.linspace(0, count, max(2, count // TEXT_SENTENCES) + 1).astype(int)
    lost = (rng.random(len(target.flags)) < LOST_MARKS) * np.uint8(ENDS_CLAUSE | ENDS_SENTENCE)
    parts = [slice(*ends) for ends in pairwise(target.bounds[edges])]
    texts = [JoinedText.of(encoder, [(target.ids[at], target.flags[at] & ~lost[at], True)]) for at in parts]
    examples = []
    for pair in rng.permutation(np.flatnonzero(np.isin(np.diff(source.bounds), LENGTHS)))[:EXAMPLES]:
        start, end = source.bounds[pair : pair + 2]
        first, text = max(0, start - CONTEXT_TOKENS), np.searchsorted(edges, pair, "right") - 1
        passage = Passage(encoder, languages, rows[first : end + CONTEXT_TOKENS], start - first, end - first)
        gold = target.bounds[pair : pair + 2] - parts[text].start + 1
        examples.append(Example(passage, texts[text], texts[text - len(texts) // 2], *gold))
    return examples


def _candidates(example: Example) -> tuple[Array, Array]:
    """Return the features of `SPANS` spans, and the target weight of each span."""
    passage, text = example.passage, example.text
    spans = text.nearest(passage.vector, passage.expected, SPANS, SPANS_PER_PLACE)
    starts, ends = (np.resize(edges if len(edges) else text.firsts, SPANS) for edges in spans)
    overlap = example.overlap(starts, ends)
    wanted = (overlap >= 0.5) * np.exp(EXACTNESS * overlap)
    return evidence(passage, text, starts, np.maximum(ends, starts + 1)), wanted


def _outcomes(example: Example) -> list[tuple[str, Array]]:
    """Return each curve's training rows: its inputs, and then whether the span is right.

    The rows come from the text that has the translation, and from another text.
    """
    found, around = [], example.passage
    for text in (example.text, example.other_text):
        starts, ends, merits = ranker.best_spans(around, text, 0)
        is_right = (example.overlap(starts, ends) >= 0.5) & (text is example.text)
        for passage in (around, replace(around, around=around.rows, start=0, end=len(around.rows))):
            rows = np.column_stack([ranker.curve_inputs(passage, text, starts, ends, merits), is_right])
            found.append((ranker.curve_name(passage), rows if passage.has_context else rows[:JUDGED]))
    return found


def _fit_network(figures: Array, wanted: Array, rng: np.random.Generator) -> RankerNetwork:
    """Adam on the softmax loss over each example's spans."""
    mean, spread = figures.mean(axis=(0, 1), dtype=float), figures.std(axis=(0, 1), dtype=float) + 1e-6
    size, wanted = len(mean), wanted / wanted.sum(axis=1, keepdims=True)
    weights = [np.zeros(size), 0.2 * rng.standard_normal((size, HIDDEN)), *np.zeros((2, HIDDEN))]
    direct, inner, bias, outer = weights
    moments = [np.zeros((2, *array.shape)) for array in weights]
    for step in range(STEPS):
        batch = rng.integers(len(figures), size=BATCH)
        scaled = ((figures[batch] - mean) / spread).reshape(-1, size)
        hidden = np.tanh(scaled @ inner + bias)
        merits = (scaled @ direct + hidden @ outer).reshape(BATCH, -1)
        odds = np.exp(merits - merits.max(axis=1, keepdims=True))
        error = (odds / odds.sum(axis=1, keepdims=True) - wanted[batch]).ravel()
        back = error[:, None] * outer * (1 - hidden**2)
        gradients = error @ scaled, scaled.T @ back, back.sum(axis=0), error @ hidden
        for array, (first, second), gradient in zip(weights, moments, gradients, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            array -= LEARNING_RATE * (1 - step / STEPS) * first / (np.sqrt(second) + 1e-8)
    return RankerNetwork(*(array.astype(np.float32) for array in (mean, spread, *weights)))


def _fit_curve(rows: Array) -> Array:
    """Logistic regression by Newton's method, with a slight ridge."""
    curve_inputs, truth = rows[:, :-1], rows[:, -1]
    weights, ridge = np.zeros(curve_inputs.shape[1]), 0.1 * np.eye(curve_inputs.shape[1])
    for _ in range(15):
        probabilities = ranker.logistic(curve_inputs @ weights)
        curvature = curve_inputs.T * (probabilities * (1 - probabilities)) @ curve_inputs + ridge
        weights -= np.linalg.solve(curvature, curve_inputs.T @ (probabilities - truth) + ridge @ weights)
    return weights.astype(np.float32)
