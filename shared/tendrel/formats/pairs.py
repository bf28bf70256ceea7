"""Tables of one language with another: glossaries, and sentence pairs.

Each column is known by what it holds.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from tendrel.errors import BadInputError
from tendrel.formats.cells import read_rows
from tendrel.formats.plain import read_file
from tendrel.language import FIRST_PAIR, Language, LanguagePair, declared_by, has_letters, listed_languages

SIZE_LIMIT = 400_000_000
SAMPLE_ROWS = 500
SAMPLE_CHARACTERS = 1 << 16
_GAP = re.compile(r"--|\.\.\.|…")
_MARKED = re.compile("[āīūṛṝṃṁḥṅñṭḍṇśṣḷ\u0304\u0323]")
"""The letters that tell a column of Sanskrit from one of English, of Wylie or of ids."""
_LATIN = re.compile("[a-zāīūṛ]", re.IGNORECASE)
LEAST_SPELT = 0.5
"""The share of a romanised term's words that must be spelt right."""


class TextPair(NamedTuple):
    first: str
    second: str


@dataclass(frozen=True)
class Table:
    pairs: list[TextPair]
    unusable: dict[str, list[int]]
    """For each cause, its lines. Blank rows are not counted, nor titles and the header."""
    columns: tuple[int, int] = field(compare=False)
    """The columns in which the two languages were found, counted from 0."""


def languages_in(path: Path, *, is_glossary: bool) -> list[LanguagePair]:
    """The pairs of languages that a file has columns for. A glossary of three languages has three."""
    text, pairs = (
        read_file(path, 2 * SAMPLE_CHARACTERS),
        [LanguagePair(*it) for it in combinations(Language, 2)],
    )
    found = [it for it in pairs if it.first not in it.second.family and _layout(path, text, it, is_glossary)]
    if not found:
        raise BadInputError(
            f"{path} needs a column of Chinese and one of Tibetan{' or Wylie' * is_glossary}, or of "
            "any two of "
            f"{listed_languages()}, separated by tabs, commas or semicolons."
        )
    return found


def read_pairs(path: Path, *, is_glossary: bool, languages: LanguagePair = FIRST_PAIR) -> Table:
    """A CSV or TSV file, with its columns in any order. A glossary may be romanised, and has no gaps."""
    text = read_file(path, SIZE_LIMIT)
    if len(text) == SIZE_LIMIT:
        raise BadInputError(f"{path} has {SIZE_LIMIT:,} code points or more. Split it into several files.")
    if not (layout := _layout(path, text, languages, is_glossary)):
        raise BadInputError(
            f"{path} needs a column of {languages.first.english_name} and one of "
            f"{languages.second.english_name}"
            f"{' or Wylie' * is_glossary}, separated by tabs, commas or semicolons."
        )
    delimiter, columns = layout
    pairs: list[TextPair] = []
    unusable: dict[str, list[int]] = {}
    is_past_header, header = False, None
    for line, cells in read_rows(path, text, delimiter):
        pair = written = TextPair(*(cells[column] if column < len(cells) else "" for column in columns))
        if is_glossary:
            pair = TextPair(*map(_in_script, written, languages))
        fault = (
            "a gap in a term" if is_glossary and _GAP.search("".join(written)) else _fault(pair, languages)
        )
        if not is_past_header and all(written):
            is_past_header = True
            header = written if fault or any(map(_is_heading, pair, languages)) else None
        if not is_past_header or written == header:
            continue
        if fault:
            unusable.setdefault(fault, []).append(line)
        else:
            pairs.append(pair)
    return Table(pairs, unusable, columns)


def _layout(
    path: Path, text: str, languages: LanguagePair, is_glossary: bool
) -> tuple[str, tuple[int, int]] | None:
    """The delimiter that sets the two languages apart, and their columns."""
    lines = text[:SAMPLE_CHARACTERS].split("\n")
    for delimiter in sorted("\t;,", key=lambda mark: -sum(mark in line for line in lines)):
        sample = [cells for _, cells in islice(read_rows(path, text, delimiter, strict=False), SAMPLE_ROWS)]
        first, second = (_column(sample, language, is_glossary) for language in languages)
        if first is not None and second is not None and first != second:
            return delimiter, (first, second)
    return None


def _column(rows: list[list[str]], language: Language, may_be_romanised: bool) -> int | None:
    """Over half of a romanised column must be faultless, since some English words pass too."""
    if language.is_declared:
        return _declared_column(rows, language)
    column = _likeliest(rows, lambda cell: has_letters(cell, language), len(rows) / 4)
    if column is None and may_be_romanised:
        return _likeliest(rows, lambda cell: bool(_in_script(cell, language, least=1)), len(rows) / 2)
    return column


def _declared_column(rows: list[list[str]], language: Language) -> int | None:
    """The column that the first row names. If it names none, one with diacritics is in the family's first."""
    named = {declared_by(cell): place for row in rows[:1] for place, cell in enumerate(row)}
    if not named.keys().isdisjoint(language.family) or language is not language.family[0]:
        return named.get(language)
    return _likeliest(
        rows, lambda cell: has_letters(cell, language) or bool(_MARKED.search(cell)), len(rows) / 2
    )


def _is_in(cell: str, language: Language) -> bool:
    return has_letters(cell, language) or (language.is_declared and bool(_LATIN.search(cell)))


def _likeliest(rows: list[list[str]], fits: Callable[[str], bool], least: float) -> int | None:
    """The most varied of the columns that mostly fit, so that a part of speech is not chosen."""
    cells = [(place, cell) for row in rows for place, cell in enumerate(row) if fits(cell)]
    filled, variety = (Counter(place for place, _ in it) for it in (cells, set(cells)))
    columns = [place for place in sorted(filled) if filled[place] > max(least, 0.8 * max(filled.values()))]
    return next((it for it in columns if 2 * variety[it] > max(map(variety.__getitem__, columns))), None)


def _in_script(cell: str, language: Language, least: float = LEAST_SPELT) -> str:
    """Empty if the cell is neither in the language's script nor in its romanisation."""
    return cell if _is_in(cell, language) else language.rules.romanisation.term_in_script(cell, least) or ""


def _is_heading(cell: str, language: Language) -> bool:
    pattern = language.rules.traits.COLUMN_HEADING
    return bool(pattern and re.fullmatch(pattern, cell))


def _fault(pair: TextPair, languages: LanguagePair) -> str | None:
    lacking = (language for cell, language in zip(pair, languages, strict=True) if not _is_in(cell, language))
    return next((f"no {language.english_name}" for language in lacking), None)
