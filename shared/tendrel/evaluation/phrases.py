"""Nehrdich 2020, Table 1: telling reuse from chance likeness in pairs of phrases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from tendrel.contracts import Services
from tendrel.contracts.vectors import SWEM
from tendrel.errors import BadInputError
from tendrel.evaluation.gold import PhrasePair
from tendrel.language import letters_only
from tendrel.runtime.arrays import Array

WINDOW = 6
FOLDS = 10


@dataclass(frozen=True)
class PhraseScores:
    method: str
    threshold: str
    """`test set`, as the paper chooses it, or `cross-validated`."""
    accuracy: float
    precision: float
    recall: float
    f1: float


def score_phrases(pairs: Sequence[PhrasePair], services: Services) -> list[PhraseScores]:
    labels = np.array([pair.label for pair in pairs])
    if min(labels.sum(), (~labels).sum()) < FOLDS:
        raise BadInputError(f"Cross-validation needs {FOLDS} pairs or more with each label.")
    firsts = services.tokenizer.tokenize([pair.phrase_a for pair in pairs])
    seconds = services.tokenizer.tokenize([pair.phrase_b for pair in pairs])

    scores = {"Levenshtein": np.array([_closest_spelling(pair) for pair in pairs])}
    for pooling in SWEM:
        windows = (services.embedder.windows(side, WINDOW, pooling) for side in (firsts, seconds))
        cosines = (a.astype(np.float32) @ b.T for a, b in zip(*windows, strict=True))
        scores[f"SWEM {pooling}"] = np.array([cosine.max(initial=-1) for cosine in cosines])
    own = services.aligner.score(firsts, seconds, services.embedder.synonyms(services.embedder.models()))
    scores |= {f"Tendrel {name}": score for name, score in own.items()}

    return [
        PhraseScores(method, threshold, *_figures(predicted, labels))
        for method, score in scores.items()
        for threshold, predicted in (
            ("test set", score >= best_threshold(score, labels)),
            ("cross-validated", cross_validated(score, labels)),
        )
    ]


def best_threshold(scores: Array, labels: Array) -> float:
    """The threshold with the highest F1, halfway between two scores."""
    levels = np.unique(scores)
    thresholds = np.append(levels[0], (levels[:-1] + levels[1:]) / 2)
    return float(max(thresholds, key=lambda threshold: _figures(scores >= threshold, labels)[-1]))


def cross_validated(scores: Array, labels: Array) -> Array:
    """Each pair's prediction, by a threshold chosen without its fold. Each label is dealt out in turn."""
    folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS
    thresholds = np.array(
        [best_threshold(scores[folds != fold], labels[folds != fold]) for fold in range(FOLDS)]
    )
    return np.asarray(scores >= thresholds[folds])


def _closest_spelling(pair: PhrasePair) -> float:
    a, b = letters_only(pair.phrase_a), letters_only(pair.phrase_b)
    windows = ([text[i : i + WINDOW] for i in range(max(1, len(text) - WINDOW + 1))] for text in (a, b))
    return float(cdist(*windows, scorer=Levenshtein.normalized_similarity).max())


def _figures(predicted: Array, labels: Array) -> tuple[float, float, float, float]:
    right, chosen, wanted = int((predicted & labels).sum()), int(predicted.sum()), int(labels.sum())
    return (
        float((predicted == labels).mean()),
        right / max(chosen, 1),
        right / wanted,
        2 * right / (chosen + wanted),
    )
