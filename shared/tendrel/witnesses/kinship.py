"""Whether witnesses are of one text, and how closely. It is told before any is aligned."""

from enum import IntEnum

import numpy as np
from rapidfuzz.distance import LCSseq

from tendrel.runtime.arrays import distinct
from tendrel.text.anchors import ngram_hashes, ordered_matches
from tendrel.text.matching import common_runs
from tendrel.witnesses.witness import Witness

# Set on 25 pairs of works in four languages. Unrelated sūtras have up to 0.38 of the first measure, in stock
# phrases, and 0.05 of the second. The freest translations have 0.01 and 0.11.
SURE_WORDING, CLOSE_WORDING = 0.5, 0.3
"""The share of the shorter text that lies in phrases which the other has too."""
IN_STEP = 0.08
"""The share of the shorter text along which rare phrases follow each other in both."""
SHORT_TEXT = 1000
CLOSE_MATCH, LOOSE_MATCH = 0.6, 0.25
"""Shorter texts have too few phrases to judge by. They are matched, and these shares of the shorter count."""
IN_ORDER = 0.12
"""Of 300 random pairs of short works of the Taishō, none shares so much more forwards than backwards."""


class Kinship(IntEnum):
    NONE = 0
    RIVAL = 1
    """They say the same in other words, as two translations do."""
    COPY = 2


def kinship(one: Witness, other: Witness) -> Kinship:
    shorter, longer = sorted((one, other), key=lambda it: len(it.tokens))
    if (wording := _shared_wording(shorter, longer)) >= SURE_WORDING:
        return Kinship.COPY
    if len(longer.tokens) <= SHORT_TEXT:
        matched = sum(size for _, _, size in common_runs(shorter.version, longer.version)) / len(
            shorter.tokens
        )
        if matched >= CLOSE_MATCH:
            return Kinship.COPY
        return Kinship(matched >= LOOSE_MATCH or _in_order(shorter, longer) >= IN_ORDER)
    if _in_step(shorter, longer) < IN_STEP:
        return Kinship.NONE
    return Kinship.COPY if wording >= CLOSE_WORDING else Kinship.RIVAL


def _shared_wording(shorter: Witness, longer: Witness) -> float:
    size = shorter.ngram_size + 2
    ours, theirs = (ngram_hashes(it.tokens.ids, size) for it in (shorter, longer))
    examples, labels = distinct(np.concatenate([ours, theirs]))
    places = np.flatnonzero(np.bincount(labels[len(ours) :], minlength=len(examples))[labels[: len(ours)]])
    return float(np.diff(places, append=len(ours) + size).clip(max=size).sum() / len(shorter.tokens))


def _in_order(one: Witness, other: Witness) -> float:
    ours, theirs = one.version.listed, other.version.listed
    surplus = LCSseq.similarity(ours, theirs) - LCSseq.similarity(ours, theirs[::-1])
    return float(surplus / np.sqrt(len(ours) * len(theirs)))


def _in_step(shorter: Witness, longer: Witness) -> float:
    size = shorter.ngram_size
    steps = np.diff(ordered_matches(shorter.tokens.ids, longer.tokens.ids, size - 2)[:, :2], axis=0)
    is_even = (steps < 25 * size).all(axis=1) & (steps.max(axis=1) <= 2.5 * steps.min(axis=1) + size)
    return float(steps[is_even, 0].sum() / len(shorter.tokens))
