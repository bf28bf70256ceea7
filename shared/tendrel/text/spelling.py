"""Telling apart what token ids fold together.

An id is coarse: 云 and 雲 have the same one, so that a simplified book meets its traditional twin. What is
shown or counted as exact is confirmed here, by each token's sense, or in strict mode by the stored text.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from tendrel.lang import ANY_SENSE, Closeness, Sought
from tendrel.runtime.arrays import Array, groups, ranges
from tendrel.text.tokens import IN_NOTE, SENSE, SENSE_SHIFT, Tokens, code_points


class HasPoints(Protocol):
    @property
    def points(self) -> Array: ...


class StoredTexts(Protocol):
    """`context.files` is one."""

    def tokens(self, revision: int) -> Tokens: ...

    def text(self, revision: int) -> HasPoints: ...


@dataclass(frozen=True)
class Spelling:
    """Some tokens of a query, with the text from the start of the first to the end of the last."""

    tokens: Tokens
    written: str

    @classmethod
    def of(cls, text: str, tokens: Tokens) -> Self:
        """Take the tokens that the tokeniser made of a typed query.

        A query gets the benefit of the doubt that a book does not: 云 alone may be simplified, and so may
        stand for 雲, whereas in 經云 it is traditional.
        """
        return cls.of_span(lambda start, end: text[start:end], tokens)

    @classmethod
    def of_span(cls, cut: Callable[[int, int], str], tokens: Tokens) -> Self:
        """The same for some tokens of a longer text, from which `cut` gives a span."""
        if not len(tokens):
            return cls(tokens, "")
        written = cut(int(tokens.starts[0]), int(tokens.ends[-1]))
        letters, flags = code_points(written)[tokens.starts - tokens.starts[0]], tokens.flags.copy()
        for language in tokens.languages_used():
            ours = np.flatnonzero(tokens.languages == language.number)
            flags[ours[language.rules.folding.open_senses(letters[ours], True)]] &= ~np.uint8(SENSE)
        return cls(replace(tokens, flags=flags), written)

    def joined(self, closeness: Closeness) -> Sought | None:
        """How to find it, if it is wholly in a language whose tokens depend on their neighbours."""
        sought = self.tokens.language.rules.sandhi.sought(self.written, closeness)
        return sought if sought and sought.length == len(self.tokens) else None

    @cached_property
    def points(self) -> Array:
        return code_points(self.written.replace("\r", "").replace("\n", ""))


def confirm(
    sought: Spelling,
    texts: StoredTexts,
    revisions: Array,
    starts: Array,
    ends: Array,
    *,
    strict: bool = False,
) -> Array:
    """Which of the places that have the token ids of `sought` have its spelling too, as a mask.

    A place is the tokens from `starts` to `ends` of one of the `revisions`, as `SeedIndex.places` gives them.
    If it has more tokens than `sought`, the rest are inline notes, which are passed over. To check one token
    of a pattern, give a `Spelling` of that token alone, with `ends = starts + 1`.

    A strict match has the very characters of `sought`, with the same punctuation or none, and may only break
    its lines elsewhere. Otherwise no file is read unless a token of `sought` shares its id with another
    character. Reading may raise `DamagedError`.
    """
    confirmed = np.ones(len(starts), bool)
    if not strict and not (sought.tokens.flags & SENSE).any():
        return confirmed
    starts, ends = starts.astype(np.int32), ends.astype(np.int32)
    for revision, rows in groups(revisions):
        tokens = texts.tokens(revision)
        if strict:
            offsets = tokens.starts[starts[rows]], tokens.ends[ends[rows] - 1]
            confirmed[rows] = _are_written(sought.points, texts.text(revision).points, *offsets)
        else:
            confirmed[rows] = _have_senses(sought.tokens.flags, tokens.flags, starts[rows], ends[rows])
    return confirmed


def senses_agree(ours: Array, theirs: Array) -> Array:
    """Given the flags of tokens that have equal ids, which of them can be the same character."""
    ours, theirs = ours & SENSE, theirs & SENSE
    return np.asarray((ours == theirs) | (ours == ANY_SENSE) | (theirs == ANY_SENSE))


def fine_ids(tokens: Tokens) -> Array:
    """uint32: ids that are equal only for true variants, by which the wordings of books can be counted.

    A simplified character that stands for several, such as 发, differs from each of them.
    """
    return np.asarray(tokens.ids ^ (tokens.flags >> SENSE_SHIFT).astype(np.uint32) << 24)


# These two are NumPy and no kernels, since the gateway has no Numba.


def _have_senses(sought: Array, flags: Array, starts: Array, ends: Array) -> Array:
    """Return bool[n]: whether each of n spans of a text's `flags` agrees in sense with the `sought` flags."""
    agree = np.ones(len(starts), bool)
    for step in np.flatnonzero(sought & SENSE).tolist():
        agree &= senses_agree(sought[step], flags.take(starts + step, mode="clip"))
    if len(noted := np.flatnonzero(ends - starts > len(sought))):
        row, place, found = _kept(flags, starts[noted], ends[noted], lambda it: it & IN_NOTE == 0)
        differs = (place < len(sought)) & ~senses_agree(sought.take(place, mode="clip"), found)
        agree[noted] = np.bincount(row[differs], minlength=len(noted)) == 0
    return agree


def _are_written(sought: Array, points: Array, starts: Array, ends: Array) -> Array:
    """Return bool[n]: whether each of n spans of a text's code points is `sought`, but for line breaks."""
    row, place, found = _kept(points, starts, ends, lambda it: (it != ord("\n")) & (it != ord("\r")))
    lengths = np.bincount(row, minlength=len(starts))
    equal = np.bincount(row[found == sought.take(place, mode="clip")], minlength=len(starts))
    return np.asarray((lengths == len(sought)) & (equal == len(sought)))


def _kept(
    values: Array, starts: Array, ends: Array, is_kept: Callable[[Array], Array]
) -> tuple[Array, Array, Array]:
    """For each kept value of some spans: its span's row, its place among those kept there, and itself."""
    found, row = values[ranges(starts, ends)], np.repeat(np.arange(len(starts)), ends - starts)
    found, row = found[kept := is_kept(found)], row[kept]
    return row, np.arange(len(row)) - np.searchsorted(row, row), found
