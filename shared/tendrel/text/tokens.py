"""A text as tokens: Chinese characters and Tibetan syllables."""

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
        """Spans of tokens as spans of the text."""
        return self.starts[starts], self.ends[ends - 1]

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
