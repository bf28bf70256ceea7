"""A text as tokens: Chinese characters, and the syllables of the other languages."""

import zlib
from dataclasses import dataclass

import numpy as np

from tendrel.language import Language
from tendrel.runtime.arrays import Array, Columns

# The bits of `Tokens.flags`.
STOP_WORD = 1
ENDS_CLAUSE = 2
CONTINUES_COMPOUND = 4
ENDS_SENTENCE = 8
IN_NOTE = 16
SENSE_SHIFT = 5
SENSE = 7 << SENSE_SHIFT
"""Three bits that tell apart the different characters which share an id; see `text.spelling`."""

LACUNA = "〓"
"""The folded form of every sign for letters that are lost, or that could not be encoded."""

CONTEXTS = 4
"""A token's surprisal is known after 0, 1, 2 and 3 of the tokens before it."""
STEPS_PER_BIT = 8
STOCK = 255
"""The most `recurrences`. During a comparison, wording that the library has again and again gets it too."""

LONGEST_WORD = 40
"""A span grows by at most so many tokens to reach the end of a word. Some editions have hardly any spaces."""
_SHOWN_IN_WORDS = np.array([language.rules.letters.JOINER == " " for language in Language])


@dataclass(frozen=True, eq=False)
class Tokens(Columns):
    ids: Array
    """uint32: equal for tokens that some edition spells alike; see `token_id`."""
    starts: Array
    """int32: offset into the text, in code points."""
    ends: Array
    languages: Array
    """uint8: `Language.number`."""
    flags: Array
    surprisal: Array
    """uint8[n, CONTEXTS]: how unexpected the token is in Buddhist writing, in `STEPS_PER_BIT`."""
    recurrences: Array
    """uint8: how often this text has the wording around the token, up to 255."""

    @property
    def language(self) -> Language:
        """The language of most tokens."""
        return list(Language)[int(np.bincount(self.languages, minlength=1).argmax())]

    def languages_used(self) -> list[Language]:
        return [language for language in Language if (self.languages == language.number).any()]

    def offsets(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Spans of tokens as spans of the text: of whole words, in a language that has spaces."""
        return self.starts[self._word_edges(starts, -1)], self.ends[self._word_edges(ends - 1, 1)]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The `offsets` of one span."""
        if not (_SHOWN_IN_WORDS[self.languages[start]] or _SHOWN_IN_WORDS[self.languages[end - 1]]):
            return int(self.starts[start]), int(self.ends[end - 1])
        first, last = max(0, start - LONGEST_WORD), end + LONGEST_WORD
        before = np.flatnonzero(self.starts[first + 1 : start + 1] > self.ends[first:start])
        later = self.starts[end:last]
        after = np.flatnonzero(later > self.ends[end - 1 : end - 1 + len(later)])
        return (
            int(self.starts[first + before[-1] + 1 if len(before) else first]),
            int(self.ends[end - 1 + (after[0] if len(after) else len(later))]),
        )

    def flags_of_passage(self) -> Array:
        """Where words are joined by sandhi, the senses at a passage's ends are its neighbours' doing."""
        flags = self.flags.copy()
        for end in (0, -1) if len(flags) else ():
            flags[end] &= ~np.uint8(SENSE * _SHOWN_IN_WORDS[self.languages[end]])
        return flags

    def _word_edges(self, tokens: Array, step: int) -> Array:
        if not len(rows := np.flatnonzero(_SHOWN_IN_WORDS[self.languages[tokens]])):
            return tokens
        edges = np.array(tokens).reshape(-1)
        for _ in range(LONGEST_WORD):
            left = edges[rows] + min(step, 0)
            touches = self.ends.take(left, mode="clip") == self.starts.take(left + 1, mode="clip")
            if not len(rows := rows[touches & (left >= 0) & (left + 1 < len(self))]):
                break
            edges[rows] += step
        return edges.reshape(np.shape(tokens))

    def within(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Spans of the text as spans of the tokens that they touch."""
        firsts, lasts = np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)
        return firsts.astype(np.int32), lasts.astype(np.int32)

    def words(self) -> tuple[Array, Array]:
        """The start and end, in tokens, of each word: a compound of the term list, or else one token."""
        starts = np.flatnonzero(self.flags & CONTINUES_COMPOUND == 0)
        return starts, np.append(starts, len(self))[1:]


def token_id(form: str) -> int:
    """The id of a folded form. It needs no vocabulary, so every process arrives at the same one."""
    return ord(form) if len(form) == 1 else zlib.crc32(form.encode()) | 1 << 31


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)
