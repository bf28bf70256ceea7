"""A text as the encoder reads it, with its verses and the units in which it is aligned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.encoder import Encoder, with_words
from tendrel.language import Language
from tendrel.runtime.arrays import Array, ranges
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE, Tokens
from tendrel_aligner.bilingual.cuts import guessed_clause_ends, run_lengths

# Lengths are in Chinese characters.
ANCHOR_LENGTH = 16
LONG_SENTENCE = 20
"""A sentence of at least this length may be split at its clauses."""
PADAS = 4
"""In a verse."""


@dataclass(frozen=True, eq=False)
class Text:
    encoder: Encoder
    language: Language
    rows: Array
    flags: Array
    is_parted: Array
    """bool: whether more than one sign follows each token, as where a mark ends a printed line."""

    @property
    def scale(self) -> float:
        """Its tokens for one Chinese character."""
        return self.language.rules.traits.RELATIVE_LENGTH

    @property
    def characters(self) -> float:
        """The text's length, on a scale that all languages share."""
        return len(self.rows) / self.scale

    @cached_property
    def clause_ends(self) -> Array:
        """Where its marks are, or seem to be missing. Both of its ends are among them."""
        guessed = guessed_clause_ends(self.encoder, self.language, self.rows, self.flags)
        return np.union1d(np.flatnonzero((self.flags & ENDS_CLAUSE > 0) | guessed) + 1, [0, len(self.rows)])

    @cached_property
    def cuts(self) -> Array:
        """The ends of its units: sentences, or clauses if sentences are long or not marked."""
        if not self.language.rules.clauses.MARKS_SENTENCES:
            return self.clause_ends
        closes = self.flags & ENDS_SENTENCE > 0
        may_end = closes | (run_lengths(closes) >= LONG_SENTENCE * self.scale)
        inner = self.clause_ends[1:-1]
        return np.union1d(inner[may_end[inner - 1]], [0, len(self.rows)])

    @cached_property
    def padas(self) -> Array:
        """float32[tokens]: what part of a pāda each token is, or 0 in prose.

        A verse is some lines of one length in a row, of which an inner one may have marks inside. Prose that
        repeats a verse can look the same. So if the text sets most of its verses apart, only those count.
        """
        is_end, is_apart = np.append(True, self.flags & ENDS_CLAUSE > 0), np.append(True, self.is_parted)
        found, apart = np.zeros((2, len(self.rows)), np.float32)
        for length, lines in reversed(self.language.rules.clauses.METRES):
            edges = lines_in_metre(self.language, is_end, length, lines)
            for shares, own in ((found, edges), (apart, edges[is_apart[edges[:, [0, -1]]].all(axis=1)])):
                sizes = np.diff(own).ravel()
                shares[ranges(own[:, 0], own[:, -1])] = np.repeat(max(1, PADAS // lines) / sizes, sizes)
        return np.asarray(apart if 2 * np.count_nonzero(apart) >= np.count_nonzero(found) else found)

    @cached_property
    def is_verse(self) -> Array:
        return self.padas > 0

    def padas_before(self, cuts: Array) -> Array:
        """For each position, the pādas between it and the last prose before it."""
        totals = np.append(0, np.cumsum(self.padas, dtype=np.float64))
        return np.asarray(
            totals[cuts] - np.maximum.accumulate(totals * np.append(True, ~self.is_verse))[cuts]
        )

    def windows(self, most: int | None = None, *, of_verse: bool = False) -> tuple[Array, Array, Array]:
        """The starts, ends and vectors of runs of whole clauses, of similar length in all languages."""
        bounds, size = self.clause_ends, ANCHOR_LENGTH * self.scale
        stride = max(size / 3, len(self.rows) / most if most else 0)
        starts = bounds[:-1][np.diff(bounds[:-1] // stride, prepend=-1) > 0]
        starts = starts[self.is_verse[starts]] if of_verse else starts
        ends = bounds[np.searchsorted(bounds, np.minimum(starts + size, len(self.rows)))]
        return starts, ends, unit(self.encoder.sums(self.rows, starts, ends))

    def __getitem__(self, part: slice) -> "Text":
        return Text(self.encoder, self.language, self.rows[part], self.flags[part], self.is_parted[part])


def lines_in_metre(language: Language, is_end: Array, length: int, lines: int) -> Array:
    """int[n, lines + 1]: the edges of each run of so many lines. `is_end` has a value for each position."""
    ends = np.flatnonzero(is_end)
    if language.has_spaces:  # its folding joins some syllables, as in aya
        edges = ends[np.arange(len(ends) - lines)[:, None] + np.arange(lines + 1)]
        sizes = np.diff(edges)
        return np.asarray(edges[((sizes <= length) & (sizes >= length - length // 8)).all(axis=1)])
    edges = ends[ends < len(is_end) - lines * length][:, None] + length * np.arange(lines + 1)
    edges = edges[is_end[edges].all(axis=1)]
    is_broken = np.diff(np.cumsum(is_end)[edges]) > 1
    return np.asarray(edges[(is_broken.sum(axis=1) <= lines // PADAS) & ~is_broken[:, [0, -1]].any(axis=1)])


def tokens_in(tokens: Tokens, language: Language, part: slice) -> tuple[Array, Array]:
    """The ids and flags of a part.

    Tokens of other languages become unknown, and the text's last token ends a sentence.
    """
    ids = tokens.ids[part] * (tokens.languages[part] == language.number)
    flags = with_words(tokens.flags[part], tokens.starts[part], tokens.ends[part], language)
    if part.stop >= len(tokens):
        flags[-1:] |= ENDS_CLAUSE | ENDS_SENTENCE
    return ids, flags


def text_of(
    encoder: Encoder, tokens: Tokens, language: Language, start: int = 0, end: int | None = None
) -> Text:
    part = slice(start, len(tokens) if end is None else end)
    (ids, flags), starts, ends = tokens_in(tokens, language, part), tokens.starts[part], tokens.ends[part]
    is_parted = np.append(starts[1:] - ends[:-1] > 1, True)[: len(ids)]
    return Text(encoder, language, encoder.vocabulary.rows(ids, flags, language), flags, is_parted)
