"""Cutting a text into the tokens of each language, with their folded forms."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tendrel.language import LETTERS, Language
from tendrel.runtime.arrays import Array, Columns, ranges
from tendrel.text.tokens import (
    ENDS_CLAUSE,
    ENDS_SENTENCE,
    IN_NOTE,
    SENSE,
    SENSE_SHIFT,
    STOP_WORD,
    code_points,
    token_id,
)
from tendrel_tokenizer.line_ends import find_parted
from tendrel_tokenizer.signs import are_in_notes, find_repeated, find_unreadable
from tendrel_tokenizer.wordings import distinct_spans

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


def split(text: str, declared: Language | None = None) -> tuple[Pieces, dict[int, str]]:
    """The tokens of all languages in the order of the text, and the folded form of each id among them."""
    languages = [it for it in Language if it is declared or not it.is_declared]
    points = code_points(text)
    forms: dict[int, str] = {}
    pieces = _merged([_split_language(text, points, language, forms) for language in languages])
    pieces = _merged([pieces, _unreadable(points, pieces, forms)])
    flags = pieces.flags | are_in_notes(points, pieces.starts) * np.uint8(IN_NOTE)
    for language in languages:
        if len(ours := np.flatnonzero(pieces.languages == language.number)):
            flags[ours] |= _clause_flags(points, pieces.starts[ours], language)
    return replace(pieces, flags=flags), forms


def _merged(parts: list[Pieces]) -> Pieces:
    if len(filled := [part for part in parts if len(part)] or parts[:1]) == 1:
        return filled[0]
    pieces = Pieces.concatenate(filled)
    return pieces[np.argsort(pieces.starts, kind="stable")]


def _split_language(text: str, points: Array, language: Language, forms: dict[int, str]) -> Pieces:
    starts, ends = language.rules.splitting.split(text, points, _tables(language)[0][points])
    if cut := language.rules.sandhi.recut(points, starts, ends):
        sounds = cut.sounds.tobytes().decode("utf-32-le")
        pieces = _fold(sounds, cut.sounds, cut.firsts, cut.lasts, language, forms)
        return replace(pieces, starts=cut.starts.astype(np.int32), ends=cut.ends.astype(np.int32))
    pieces = _fold(text, points, starts, ends, language, forms)
    more_ends, more_starts = find_parted(text, points, language.rules, pieces.starts, pieces.ends, pieces.ids)
    if not len(more_starts):
        return pieces
    starts, ends = np.sort(np.append(starts, more_starts)), np.sort(np.append(ends, more_ends))
    return _fold(text, points, starts, ends, language, forms)


def _fold(
    text: str, points: Array, starts: Array, ends: Array, language: Language, forms: dict[int, str]
) -> Pieces:
    """The tokens of these words. Only distinct spellings are folded, so no Python runs for each token."""
    rules, stop_words = language.rules, _tables(language)[2]
    spellings, spelling_of = distinct_spans(points, starts, ends)
    words = [rules.folding.fold(text[s:e]) for s, e in zip(starts[spellings], ends[spellings], strict=True)]
    folded = [token for word in words for token in word]
    ids = np.array([token_id(token.form) for token in folded], np.uint32)
    forms.update(zip(ids.tolist(), (token.form for token in folded), strict=True))
    flags = np.array([token.sense << SENSE_SHIFT for token in folded], np.uint8)
    flags |= np.isin(ids, stop_words) * np.uint8(STOP_WORD)

    rows = spelling_of.copy()  # of `folded`, for each token
    if len(folded) > len(words):
        bounds = np.cumsum([0, *map(len, words)])
        sizes, rows = np.diff(bounds)[rows], ranges(bounds[rows], bounds[rows + 1])
        offsets = np.array([token.offset for token in folded])[rows]
        starts, ends = np.repeat(starts, sizes) + offsets, np.repeat(ends, sizes)
        ends[:-1] = np.minimum(ends[:-1], starts[1:])
    letters = points[starts]
    copies, originals = find_repeated(letters, rules.folding.REPETITION_MARKS)
    rows[copies], letters[copies] = rows[originals], letters[originals]
    flags = flags[rows]
    flags[rules.folding.open_senses(letters, False)] &= ~np.uint8(SENSE)
    languages = np.full(len(starts), language.number, np.uint8)
    return Pieces(ids[rows], starts.astype(np.int32), ends.astype(np.int32), languages, flags)


def _unreadable(points: Array, letters: Pieces, forms: dict[int, str]) -> Pieces:
    """Each counts as a token of the language before it, unless it is a part of a described character."""
    starts, ends, ids = find_unreadable(points)
    if not (len(letters) and len(starts)):
        return letters[:0]
    before = np.searchsorted(letters.starts, starts) - 1
    forms.update((it, chr(it)) for it in np.unique(ids).tolist())
    languages, flags = letters.languages[before.clip(0)], np.zeros(len(ids), np.uint8)
    pieces = Pieces(ids, starts.astype(np.int32), ends.astype(np.int32), languages, flags)
    return pieces[(before < 0) | (letters.ends[before] <= starts)]


def _clause_flags(points: Array, starts: Array, language: Language) -> Array:
    flags, marks = np.zeros(len(starts), np.uint8), np.flatnonzero(_tables(language)[1][points])
    before = np.searchsorted(starts, marks) - 1
    flags[before[before >= 0]] |= ENDS_CLAUSE
    flags[before[(before >= 0) & language.rules.clauses.close_sentences(points, marks)]] |= ENDS_SENTENCE
    return flags


@cache
def _tables(language: Language) -> tuple[Array, Array, Array]:
    """Return masks by code point for letters and for clause marks, and the ids of the stop words."""
    rules = language.rules
    is_letter, is_mark = np.zeros((2, _CODE_POINTS), bool)
    for low, high in LETTERS[language] + rules.letters.IF_DECLARED:
        is_letter[low : high + 1] = True
    is_mark[code_points(rules.clauses.MARKS)] = True
    return (
        is_letter,
        is_mark,
        np.array([token_id(rules.folding.fold(word)[0].form) for word in rules.particles.STOP_WORDS]),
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
