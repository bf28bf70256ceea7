"""What the compact network reads of a text.

Users keep the models that they trained, so a feature never changes. A new one is added after the last sign,
where an earlier model has no weights and so ignores it.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tendrel.language import tagged_language
from tendrel.runtime.arrays import Array, Columns
from tendrel.runtime.kernels import hash_spans
from tendrel.text.words import LONGEST_GAP, Words, spellings

FORMATS = ("tendrel-tagger-1", "tendrel-tagger-2")
"""The first has 64 signs. Models are written in the last."""

PARTS = 2048
"""Rows of the embedding for the hashed beginnings and endings of words, which survive a misread letter."""
LONGEST_CLAUSE = 24
PLACES = np.array([1, 2, 3, 4, 6, 8, 12, 20, 40])
"""Bounds for the number of clauses since the beginning of the book, where its title and author stand."""
RECURRENCE_LENGTHS = (1, 2, 4)
RECURRENCE_DISTANCES = np.array([12, 60, 300, 1500, 10**9])
"""Root text recurs word by word in the gloss after it, and a heading repeats its announcement."""

_QUOTATIVES = ("ཞེས", "ཅེས")
_NUMBERS = str.maketrans(dict.fromkeys("0123456789", "0") | dict.fromkeys("༠༡༢༣༤༥༦༧༨༩", "༠"))
_PLAIN = str.maketrans(
    {"༌": "་", "\xa0": " ", "\t": " ", "\r": None, "\ufeff": None, "\u200b": None, "༎": "།།"}
)
_GAP_SIGNS = [
    re.compile(sign)
    for sign in (
        *("^་?$", "^་", "་་", " ", "\n", "\n *\n", "[།༑]", "[།༑].*[།༑]", "([།༑].*){3}", "༑", "༔", "༴"),
        *("[༁-༅]", "༈", "༼", "༽", r"\(", r"\)", r"[\[〔]", r"[\]〕]", "{", "}", "[«“]", "[»”]", "[?.,;:-]"),
    )
]
_WORD_SIGNS = [re.compile(sign) for sign in ("༷", "༵", "[0-9༠-༩]", "[^ༀ-࿚0-9]", "[ཊཋཌཎཥཱཾཿྃྜྚྞྵ]")]
BREAK_COUNTS = np.array([2, 6])
BREAK_SHARES = np.array([0.005, 0.03, 0.15, 0.4])
"""A heading has a line to itself only in a text that has lines. These bounds tell how many it has."""
VERSE_SHARES = np.array([0.1, 0.3, 0.5, 0.75])
QUOTATIVE_SHARES = np.array([0.01, 0.03, 0.07])
"""Bounds for the share of such clauses in the whole text, which tell a liturgy from a commentary."""
LINE_LENGTHS = np.array([12, 30, 100, 1000])
SIGNS = 96


@dataclass(frozen=True, eq=False)
class Features(Columns):
    """A row for each word."""

    rows: Array
    """int32[n, 4]: rows of the embedding for the word, its beginning, its ending and the gap after it."""
    signs: Array
    """uint8[n, SIGNS / 8]: bits for punctuation, emphasis, and how soon the wording recurs either way."""
    opens_clause: Array
    places: Array
    """uint8: how many of the bounds in `PLACES` the word's clause has passed."""

    def clauses(self) -> tuple[Array, Array]:
        firsts = np.flatnonzero(self.opens_clause)
        return firsts, np.diff(firsts, append=len(self))


class FeatureVocabulary:
    """The words and gaps that have an embedding of their own. All others share row `PARTS`."""

    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = list(entries)
        self._rows = {entry: row for row, entry in enumerate(entries, PARTS + 1)}

    def __len__(self) -> int:
        return PARTS + 1 + len(self.entries)

    def read(self, text: str, words: Words, *, opens_book: bool) -> Features:
        (spelt, word_of), (gaps, gap_of) = forms(text, words)
        rows = np.array([(self._rows.get(word.form, PARTS), *word.parts) for word in spelt])[word_of]
        gap_rows = np.array([self._rows.get(gap.form, PARTS) for gap in gaps])[gap_of]
        gap_signs = np.array([gap.signs for gap in gaps])[gap_of]
        ids = np.array([zlib.crc32(word.form.encode()) for word in spelt], np.uint32)[word_of]
        signs = np.hstack([gap_signs, np.array([word.signs for word in spelt])[word_of], *_recurrences(ids)])

        # A bare line break after a tsheg is a wrapped line, and does not end a clause.
        is_seam = np.array([gap.form.strip("\n") != "་" and gap.form != "" for gap in gaps])[gap_of]
        is_quotative = np.array([word.form in _QUOTATIVES for word in spelt])[word_of]
        opens = np.append(True, is_seam[:-1]) | is_quotative
        positions = np.arange(len(opens))
        opens = (positions - np.maximum.accumulate(positions * opens)) % LONGEST_CLAUSE == 0
        places = np.searchsorted(PLACES, np.cumsum(opens) + (0 if opens_book else PLACES[-1]))
        breaks = is_seam & np.array(["\n" in gap.form for gap in gaps])[gap_of]
        signs = np.hstack([signs, _layout(opens, breaks, is_quotative)])
        rows = np.column_stack([rows, gap_rows]).astype(np.int32)
        return Features(rows, np.packbits(signs, axis=1), opens, places.astype(np.uint8))


@dataclass(frozen=True)
class Form:
    form: str
    signs: list[bool]
    parts: tuple[int, ...] = ()


def forms(text: str, words: Words) -> tuple[tuple[list[Form], Array], tuple[list[Form], Array]]:
    """Return the distinct words and each word's index among them, and the same for the gaps."""
    spelt, word_of = spellings(text, words.starts, words.ends)
    gap_ends = np.minimum(np.append(words.starts[1:], len(text)), words.ends + LONGEST_GAP)
    gaps, gap_of = spellings(text, words.ends, gap_ends)
    return (list(map(_word, spelt)), word_of), (list(map(_gap, gaps)), gap_of)


@lru_cache(1 << 15)
def _word(written: str) -> Form:
    form = tagged_language().rules.folding.normalize(written).translate(_NUMBERS)
    parts = tuple(zlib.crc32(part.encode()) % PARTS for part in (f"<{form[:2]}", f"{form[-2:]}>"))
    return Form(form, [bool(sign.search(written) or sign.search(form)) for sign in _WORD_SIGNS], parts)


@lru_cache(1 << 12)
def _gap(written: str) -> Form:
    form = re.sub(r"(.)\1{3,}", r"\1\1\1", written.translate(_PLAIN))
    return Form(form, [bool(sign.search(form)) for sign in _GAP_SIGNS])


def _layout(opens: Array, breaks: Array, is_quotative: Array) -> Array:
    """Return bool[n, 32]: the metre of each word's clause, the length of its line, and the kind of text."""
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(opens))
    around = np.pad(lengths, 3)
    alike = [around[3 + step : len(around) - 3 + step] == lengths for step in (-3, -2, -1, 1, 2, 3)]
    is_verse = (lengths >= 5) & (np.sum(alike, axis=0) >= 2) & (alike[2] | alike[3])
    quotes = np.flatnonzero(is_quotative[firsts])
    clauses = np.arange(len(firsts))
    to_quotative = np.append(quotes, 10**9)[np.searchsorted(quotes, clauses, "right")] - clauses
    verse_ends = np.flatnonzero(np.append(~is_verse, True))
    ends_verse_quoted = is_verse & np.isin(verse_ends[np.searchsorted(verse_ends, clauses)], quotes)
    of_clause = np.column_stack(
        [*alike, is_verse, lengths % 2 == 1, ends_verse_quoted, to_quotative[:, None] <= [1, 2, 4, 8, 16, 40]]
    )
    line_of = np.append(0, np.cumsum(breaks[:-1]))
    of_text = np.concatenate(
        [
            breaks.sum() >= BREAK_COUNTS,
            breaks.sum() / len(firsts) >= BREAK_SHARES,
            is_verse.mean() >= VERSE_SHARES,
            len(quotes) / len(firsts) >= QUOTATIVE_SHARES,
        ]
    )
    return np.hstack(
        [
            np.repeat(of_clause, lengths, axis=0),
            np.bincount(line_of)[line_of, None] < LINE_LENGTHS,
            np.broadcast_to(of_text, (len(opens), len(of_text))),
        ]
    )


def _recurrences(ids: Array) -> list[Array]:
    """Return bool[n, distances] for each length and direction: whether the wording recurs so near."""
    recurrences = []
    for length in RECURRENCE_LENGTHS:
        starts = np.arange(len(ids))
        hashes = hash_spans(ids, starts, np.minimum(starts + length, len(ids)))
        order = np.argsort(hashes, kind="stable")
        is_repeat = hashes[order[1:]] == hashes[order[:-1]]
        earlier, later = order[:-1][is_repeat], order[1:][is_repeat]
        for places in (earlier, later):
            distances = np.full(len(ids), RECURRENCE_DISTANCES[-1])
            distances[places] = later - earlier
            recurrences.append(distances[:, None] < RECURRENCE_DISTANCES)
    return recurrences
