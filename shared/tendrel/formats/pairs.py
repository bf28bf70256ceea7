"""Tables of Chinese with Tibetan: glossaries, and sentence pairs. Each column is known by what it holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tendrel.errors import BadInputError
from tendrel.formats.cells import read_rows
from tendrel.formats.plain import read_file
from tendrel.lang.bo.wylie import is_spelt_right, to_tibetan
from tendrel.language import Language, has_letters

SIZE_LIMIT = 400_000_000
SAMPLE_ROWS = 500
_GAP = re.compile(r"--|\.\.\.|…")
_WYLIE = re.compile(r"(?:[A-Za-z' +._~-]|/(?![A-Za-z]))+")
_AS_WYLIE = str.maketrans({"ā": "A", "ī": "I", "ū": "U"} | dict.fromkeys("’‘ʼ", "'"))
_CHINESE_HEADING = re.compile("[中漢汉華华][文語语譯译字]|[詞词術术][語语條条彙汇]?")


class TextPair(NamedTuple):
    chinese: str
    tibetan: str


@dataclass(frozen=True)
class Table:
    pairs: list[TextPair]
    unusable: dict[str, list[int]]
    """For each cause, its lines. Blank rows are not counted, nor titles and the header."""
    columns: tuple[int, int] = field(compare=False)
    """From 0: those in which the Chinese and the Tibetan were found."""


def read_pairs(path: Path, *, is_glossary: bool) -> Table:
    """A CSV or TSV file, with its columns in any order. A glossary may have Wylie, and no gaps."""
    text = read_file(path, SIZE_LIMIT)
    if len(text) == SIZE_LIMIT:
        raise BadInputError(f"{path} has {SIZE_LIMIT:,} code points or more. Split it into several files.")
    delimiter, columns = _layout(path, text, is_glossary)
    pairs: list[TextPair] = []
    unusable: dict[str, list[int]] = {}
    is_past_header, header = False, None
    for line, cells in read_rows(path, text, delimiter):
        pair = written = TextPair(*(cells[column] if column < len(cells) else "" for column in columns))
        if is_glossary and not has_letters(pair.tibetan, Language.TIBETAN):
            pair = pair._replace(tibetan=_from_wylie(pair.tibetan))
        fault = "a gap in a term" if is_glossary and _GAP.search("".join(written)) else _fault(pair)
        if not is_past_header and all(written):
            is_past_header = True
            header = written if fault or _CHINESE_HEADING.fullmatch(pair.chinese) else None
        if not is_past_header or written == header:
            continue
        if fault:
            unusable.setdefault(fault, []).append(line)
        else:
            pairs.append(pair)
    return Table(pairs, unusable, columns)


def _layout(path: Path, text: str, is_glossary: bool) -> tuple[str, tuple[int, int]]:
    """The delimiter that sets the Chinese apart from the Tibetan, and their columns."""
    lines = text[: 1 << 16].split("\n")
    for delimiter in sorted("\t;,", key=lambda mark: -sum(mark in line for line in lines)):
        sample = [cells for _, cells in islice(read_rows(path, text, delimiter, strict=False), SAMPLE_ROWS)]
        chinese, tibetan = (_column(sample, language) for language in Language)
        if tibetan is None and is_glossary:
            tibetan = _wylie_column(sample)
        if chinese is not None and tibetan is not None and chinese != tibetan:
            return delimiter, (chinese, tibetan)
    raise BadInputError(
        f"{path} needs a column of Chinese and one of Tibetan{' or Wylie' * is_glossary}, "
        "separated by tabs, commas or semicolons."
    )


def _column(rows: list[list[str]], language: Language) -> int | None:
    return _likeliest(rows, lambda cell: has_letters(cell, language), len(rows) / 4)


def _wylie_column(rows: list[list[str]]) -> int | None:
    """Over half of it must be faultless, since some English words are Wylie too."""

    def fits(cell: str) -> bool:
        return has_letters(cell, Language.TIBETAN) or bool(_from_wylie(cell, least=1))

    return _likeliest(rows, fits, len(rows) / 2)


def _likeliest(rows: list[list[str]], fits: Callable[[str], bool], least: float) -> int | None:
    """Of the columns that are more than a note here and there, the most varied: not a part of speech."""
    cells = [(place, cell) for row in rows for place, cell in enumerate(row) if fits(cell)]
    filled, variety = (Counter(place for place, _ in it) for it in (cells, set(cells)))
    columns = [place for place in sorted(filled) if filled[place] > max(least, 0.8 * max(filled.values()))]
    return next((it for it in columns if 2 * variety[it] > max(map(variety.__getitem__, columns))), None)


def _from_wylie(cell: str, least: float = 0.5) -> str:
    """Empty unless that share of its words spell Tibetan, as those of headings and of English seldom do."""
    if not _WYLIE.fullmatch(cell := cell.translate(_AS_WYLIE)):
        return ""
    if sum(map(is_spelt_right, words := cell.split())) < least * len(words):
        return ""
    converted = to_tibetan(cell)
    return "" if re.search("[A-Za-z]", converted) else converted


def _fault(pair: TextPair) -> str | None:
    if not has_letters(pair.chinese, Language.CHINESE):
        return "no Chinese"
    return None if has_letters(pair.tibetan, Language.TIBETAN) else "no Tibetan"
