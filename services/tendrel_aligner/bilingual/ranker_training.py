"""Training the ranker on sentence pairs that the encoder has not seen, joined into texts again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tendrel.contracts.bilingual import CONTEXT_TOKENS
from tendrel.contracts.vectors import unit
from tendrel.encoder import Bitext, Encoder, TokenizedSentences, direction_name, term_keys
from tendrel.language import Language, LanguagePair
from tendrel.runtime.arrays import Array, ranges
from tendrel.runtime.progress import Progress
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE
from tendrel_aligner.bilingual import ranker
from tendrel_aligner.bilingual.chains import nearest_rows
from tendrel_aligner.bilingual.evidence import Passage, evidence
from tendrel_aligner.bilingual.joined_text import JoinedText, non_overlapping
from tendrel_aligner.bilingual.ranker import SPANS_PER_PLACE, RankerNetwork

TEXT_SENTENCES = 500
EXAMPLES = 8000
LENGTHS = range(4, 97)
JOINED = 0.25
"""The share of the examples that are two pairs together. A query is often a whole verse or a long period."""
OWN_SPANS = 84
RIVAL_SPANS = 36
"""From the sentences in all the other works that are nearest to the query, as in a search of a canon."""
CANON_SENTENCES = 200_000
RIVALS = 12
RIVAL_COST = 0.4
"""In fitting the curves, the odds of the rivals fall with this power of the text that they come from."""
SAME = 0.85
"""A sentence whose cosine with the right one is above this says the same, and is no rival."""
LOST_MARKS = 0.05
"""The share of clause marks that are taken out, since editions differ and a translation may end anywhere."""
BARE_QUERIES = 0.1
"""The share of the queries that lose their punctuation."""
EXACTNESS = 6
"""The larger this is, the more the training prefers a span with exactly the right ends."""
HIDDEN = 32
STEPS = 1200
BATCH = 64
LEARNING_RATE = 0.02
DECAY = 0.1
JUDGED = 8
"""The curves are fitted on this many of the best spans in each text."""
ABSENT = 0.25
"""The weight of the searches that have no right answer, against 1 for those that have."""

_MARKS = np.uint8(ENDS_CLAUSE | ENDS_SENTENCE)


class Example(NamedTuple):
    passage: Passage
    """The passage to translate, with its context."""
    text: JoinedText
    start: int
    end: int
    rivals: JoinedText
    rival_tokens: int
    """How many tokens the `rivals` were the best of."""


class Candidates(NamedTuple):
    """The spans of an example, first those of its own text and then its rivals."""

    starts: Array
    ends: Array
    figures: Array
    overlap: Array
    """Of each span with the right one, as a share of their union."""


def with_ranker(
    encoder: Encoder, bitexts: Sequence[Bitext], held_out: Sequence[Bitext], progress: Progress
) -> Encoder:
    """The examples are `held_out` from the `bitexts`, which give them their rivals."""
    weights: dict[str, Array] = {}
    encoder, rng = replace(encoder, ranker=weights), np.random.default_rng(0)
    for number, (bitext, held) in enumerate(zip(bitexts, held_out, strict=True)):
        for side, languages in enumerate((held.languages, held.languages.swapped())):
            progress("ranker", 2 * number + side, 2 * len(bitexts))
            canon = bitext.sides[1 - side]._replace(
                bounds=bitext.sides[1 - side].bounds[: bitext.sentences + 1]
            )
            examples = _examples(encoder, languages, held.sides[side], held.sides[1 - side], canon, rng)
            candidates = parallel_map(_candidates, examples)
            network = _fit_network(candidates, rng)
            weights |= {f"{direction_name(languages)}.{name}": it for name, it in network._asdict().items()}
            searches = defaultdict(list)
            for example, spans in zip(examples[::3], candidates[::3], strict=True):
                for name, search in _searches(example, spans, network):
                    searches[name].append(search)
            weights |= {name: _fit_curve(np.stack(rows)) for name, rows in searches.items()}
    return encoder


def _examples(
    encoder: Encoder,
    languages: LanguagePair,
    source: TokenizedSentences,
    target: TokenizedSentences,
    canon: TokenizedSentences,
    rng: np.random.Generator,
) -> list[Example]:
    count, rows = len(source.bounds) - 1, encoder.vocabulary.rows(source.ids, source.flags, languages.first)
    edges = np.linspace(0, count, max(2, count // TEXT_SENTENCES) + 1).astype(int)
    flags = target.flags & ~((rng.random(len(target.flags)) < LOST_MARKS) * _MARKS)
    parts = [slice(*ends) for ends in pairwise(target.bounds[edges])]
    texts = [JoinedText.of(encoder, languages.second, [(target.ids[at], flags[at], True)]) for at in parts]
    firsts = rng.permutation(count)
    lasts = firsts + 1 + ((rng.random(count) < JOINED) & ~np.isin(firsts + 1, edges))
    is_fit = np.isin(source.bounds[lasts] - source.bounds[firsts], LENGTHS) & (
        target.bounds[lasts] > target.bounds[firsts]
    )
    firsts, lasts = firsts[is_fit][:EXAMPLES], lasts[is_fit][:EXAMPLES]
    their_rows = encoder.vocabulary.rows(target.ids, target.flags, languages.second)
    queries, answers = (
        unit(encoder.sums(own, side.bounds[firsts], side.bounds[lasts]))
        for own, side in ((rows, source), (their_rows, target))
    )
    rivals, rival_tokens = _rivals(encoder, languages.second, canon, queries, answers, rng)
    examples = []
    for first, last, own_rivals in zip(firsts, lasts, rivals, strict=True):
        (start, end), text = source.bounds[[first, last]], np.searchsorted(edges, first, "right") - 1
        around = slice(max(0, start - CONTEXT_TOKENS), end + CONTEXT_TOKENS)
        marks = source.flags[around] & ~(_MARKS * (rng.random() < BARE_QUERIES))
        own = encoder.vocabulary.rows(source.ids[around], marks, languages.first)
        passage = Passage(encoder, languages, own, marks, start - around.start, end - around.start)
        gold = target.bounds[[first, last]] - parts[text].start + 1
        examples.append(Example(passage, texts[text], gold[0], gold[1], own_rivals, rival_tokens))
    return examples


def _rivals(
    encoder: Encoder,
    language: Language,
    canon: TokenizedSentences,
    queries: Array,
    answers: Array,
    rng: np.random.Generator,
) -> tuple[list[JoinedText], int]:
    """For each query, the nearest sentences that are not its answer, each between its neighbours."""
    chosen = np.sort(rng.permutation(len(canon.bounds) - 3)[:CANON_SENTENCES]) + 1
    starts, ends = canon.bounds[chosen], canon.bounds[chosen + 1]
    tokens, bounds = ranges(starts, ends), np.append(0, np.cumsum(ends - starts))
    rows = encoder.vocabulary.rows(canon.ids[tokens], canon.flags[tokens], language)
    vectors, texts = unit(encoder.sums(rows, bounds[:-1], bounds[1:])), []
    for nearest, answer in zip(nearest_rows(queries, vectors, RIVALS)[0], answers, strict=True):
        likeness = vectors[nearest] @ answer
        sentences = chosen[nearest[likeness <= max(SAME, likeness.min())]]
        parts = map(slice, canon.bounds[sentences - 1], canon.bounds[sentences + 2])
        texts.append(
            JoinedText.of(encoder, language, [(canon.ids[at], canon.flags[at], True) for at in parts])
        )
    return texts, len(tokens)


def _candidates(example: Example) -> Candidates:
    passage, found = example.passage, []
    for text, count in ((example.text, OWN_SPANS), (example.rivals, RIVAL_SPANS)):
        spans = text.nearest(
            passage.vector, passage.expected, count, SPANS_PER_PLACE // (1 + (text is example.rivals))
        )
        starts, ends = (np.resize(edges if len(edges) else text.firsts[:1] - 1, count) for edges in spans)
        ends = np.maximum(ends, starts + 1)
        shared = np.minimum(ends, example.end) - np.maximum(starts, example.start)
        overlap = shared / (np.maximum(ends, example.end) - np.minimum(starts, example.start))
        found.append((starts, ends, evidence(passage, text, starts, ends), overlap * (text is example.text)))
    example.rivals.forget()
    return Candidates(*map(np.concatenate, zip(*found, strict=True)))


def _searches(example: Example, spans: Candidates, network: RankerNetwork) -> list[tuple[str, Array]]:
    """Return for each curve float[2, JUDGED, n]: the best spans of the example's text, and its best rivals.

    A span has the curve's inputs, the log odds that are added to them, and whether it is right.
    """
    merits, around, found = network(spans.figures), example.passage, []
    for passage in (around, around.alone()):
        both = []
        for text, part in ((example.text, slice(OWN_SPANS)), (example.rivals, slice(OWN_SPANS, None))):
            starts, ends, own = spans.starts[part], spans.ends[part], merits[part]
            best = non_overlapping(starts, ends, own, JUDGED)
            is_new = np.isin(
                range(len(best)),
                np.unique(term_keys(text.rows, starts[best], ends[best]), return_index=True)[1],
            )
            inputs = ranker.curve_inputs(passage, text, starts[best], ends[best], own[best])
            rows = np.column_stack([inputs, np.zeros(len(best)), spans.overlap[part][best] >= 0.5])[is_new]
            both.append(np.pad(rows, ((0, JUDGED - len(rows)), (0, 0))))
            both[-1][len(rows) :, -2] = -np.inf
        both[1][:, -2] += -RIVAL_COST * np.log(max(example.rival_tokens / ranker.USUAL_WORK, 1))
        found.append((ranker.curve_name(passage), np.stack(both)))
    return found


def _fit_network(candidates: Sequence[Candidates], rng: np.random.Generator) -> RankerNetwork:
    """AdamW on the softmax loss over each example's spans."""
    overlap = np.stack([it.overlap for it in candidates])
    wanted = ((overlap >= 0.5) * np.exp(EXACTNESS * overlap)).astype(np.float32)
    usable = np.flatnonzero(wanted.any(axis=1)) if wanted.any() else np.arange(len(wanted))
    figures, wanted = (
        np.stack([candidates[it].figures for it in usable.tolist()]),
        wanted[usable] + np.float32(1e-9),
    )
    mean, spread = figures.mean(axis=(0, 1), dtype=float), figures.std(axis=(0, 1), dtype=float) + 1e-4
    figures -= mean.astype(np.float32)
    figures /= spread.astype(np.float32)
    size, wanted = len(mean), wanted / wanted.sum(axis=1, keepdims=True)
    weights = [
        np.zeros(size, np.float32),
        0.1 * rng.standard_normal((size, HIDDEN), np.float32),
        *np.zeros((2, HIDDEN), np.float32),
    ]
    direct, inner, bias, outer = weights
    moments = [np.zeros((2, *array.shape), np.float32) for array in weights]
    for step in range(STEPS):
        batch = rng.integers(len(figures), size=BATCH)
        scaled = figures[batch].reshape(-1, size)
        hidden = np.tanh(scaled @ inner + bias)
        merits = (scaled @ direct + hidden @ outer).reshape(BATCH, -1)
        odds = np.exp(merits - merits.max(axis=1, keepdims=True))
        error = (odds / odds.sum(axis=1, keepdims=True) - wanted[batch]).ravel()
        back = error[:, None] * outer * (1 - hidden**2)
        gradients = error @ scaled, scaled.T @ back, back.sum(axis=0), error @ hidden
        for array, (first, second), gradient in zip(weights, moments, gradients, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            array -= LEARNING_RATE * (1 - step / STEPS) * (first / (np.sqrt(second) + 1e-8) + DECAY * array)
    return RankerNetwork(*(array.astype(np.float32) for array in (mean, spread, *weights)))


def _fit_curve(searches: Array) -> Array:
    """Fit the weights of `ranker.log_odds` by Newton's method, as a choice among spans or none of them.

    Each example is a search of its own text, and a search of the other works, which has no right answer.
    """
    inputs, offsets, truth = (
        searches.reshape(-1, *searches.shape[2:])[..., it] for it in (slice(-2), -2, -1)
    )
    truth = truth / np.maximum(truth.sum(axis=1, keepdims=True), 1)
    counts = np.tile([1, ABSENT], len(searches))[:, None]
    weights, ridge = np.zeros(inputs.shape[2]), 0.1 * np.eye(inputs.shape[2])
    for step in range(20):
        odds = inputs @ weights + offsets
        chances = np.exp(odds - np.logaddexp.reduce(odds, axis=1, initial=0, keepdims=True))
        means = np.einsum("sj,sjk->sk", chances, inputs)
        curvature = (
            np.einsum("sj,sjk,sjl->kl", counts * chances, inputs, inputs, optimize=True)
            - (counts * means).T @ means
        )
        slope = np.einsum("sj,sjk->k", counts * (chances - truth), inputs) + ridge @ weights
        weights -= min(1, 0.2 * (step + 1)) * np.linalg.solve(curvature + ridge, slope)
    return weights.astype(np.float32)
