"""Cutting a text into the tokens of each language, with their folded forms."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tendrel.language import LETTERS, Language
from tendrel.runtime.arrays import Array, Columns, distinct
from tendrel.runtime.kernels import hash_spans
from tendrel.text.tokens import ENDS_CLAUSE, ENDS_SENTENCE, STOP_WORD, code_points, token_id

_CODE_POINTS = 0x110000
OWN_WORD = 5
"""A form that is this many times as frequent as its apparent stem is a word of its own, as ལུས is."""


@dataclass(frozen=True, eq=False)
class Pieces(Columns):
    """The fields of `Tokens` that follow from a language's rules alone."""

    ids: Array
    starts: Array
    ends: Array
    languages: Array
    flags: Array


def split(text: str) -> tuple[Pieces, dict[int, str]]:
    """The tokens of all languages in the order of the text, and the folded form of each id among them."""
    points = code_points(text)
    forms: dict[int, str] = {}
    parts = [_split_language(text, points, language, forms) for language in Language]
    pieces = Pieces.concatenate(parts)
    if all(len(part) < len(pieces) for part in parts):
        pieces = pieces[np.argsort(pieces.starts, kind="stable")]
    return pieces, forms


def _split_language(text: str, points: Array, language: Language, forms: dict[int, str]) -> Pieces:
    rules = language.rules
    is_letter, is_mark, stop_words = _tables(language)
    starts, ends = rules.splitting.split(text, points, is_letter[points])

    # Only distinct spellings are folded, so that no Python runs for each token.
    spellings, spelling_of = distinct(hash_spans(points, starts, ends))
    folded = [rules.folding.fold(text[s:e]) for s, e in zip(starts[spellings], ends[spellings], strict=True)]
    ids = np.array([token_id(form) for form in folded], np.uint32)
    forms.update(zip(ids.tolist(), folded, strict=True))

    flags = (np.isin(ids, stop_words) * np.uint8(STOP_WORD))[spelling_of]
    if len(starts):
        marks = np.flatnonzero(is_mark[points])
        before = np.searchsorted(starts, marks) - 1
        flags[before[before >= 0]] |= ENDS_CLAUSE
        flags[before[(before >= 0) & rules.clauses.close_sentences(points, marks)]] |= ENDS_SENTENCE
    languages = np.full(len(starts), language.number, np.uint8)
    return Pieces(ids[spelling_of], starts.astype(np.int32), ends.astype(np.int32), languages, flags)


@cache
def _tables(language: Language) -> tuple[Array, Array, Array]:
    """Return masks by code point for letters and for clause marks, and the ids of the stop words."""
    rules = language.rules
    is_letter, is_mark = np.zeros((2, _CODE_POINTS), bool)
    for low, high in LETTERS[language]:
        is_letter[low : high + 1] = True
    is_mark[code_points(rules.clauses.MARKS)] = True
    return (
        is_letter,
        is_mark,
        np.array([token_id(rules.folding.fold(word)) for word in rules.particles.STOP_WORDS]),
    )


def stems(ids: Array, forms: dict[int, str], language: Language) -> dict[int, int]:
    """Map the id of each token that is a stem with a particle attached to the id of its stem."""
    counts = dict(zip(*(column.tolist() for column in np.unique(ids, return_counts=True)), strict=True))
    return {
        inflected: stem
        for stem, count in counts.items()
        for inflected in map(token_id, language.rules.particles.inflections(forms[stem]))
        if 0 < counts.get(inflected, 0) < OWN_WORD * count
    }
