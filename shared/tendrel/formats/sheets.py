"""Telling a table by what is in it, whatever its name: a workbook's sheets, or text parted into cells."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tendrel.errors import BadInputError
from tendrel.formats.cells import Row, read_rows
from tendrel.formats.finding import HEAD, OTHER_WORKBOOKS, TABLES, WORKBOOKS, format_by_suffix
from tendrel.formats.headers import HEADER_ROWS, find_header, is_about_access
from tendrel.formats.parts import SourceFile
from tendrel.formats.plain import read_file, undecodable
from tendrel.formats.workbooks import is_workbook, read_sheets

EVEN_ROWS = 0.6
"""The share of a text's lines that have equally many cells, if it is a table. A title or a note has fewer."""
_DELIMITERS = "\t,;|"
_OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t\n]|"")*+$', re.MULTILINE)


class Sheet(NamedTuple):
    name: str
    rows: list[Row]
    may_be_book: bool = False
    """Whether it is text without a catalogue's header, whose lines merely look like rows."""


def sheets_of(source: SourceFile, *, is_table: bool = False) -> list[Sheet]:
    """The tables in a file. A file that may be a catalogue and cannot be read is refused."""
    path, suffix = source.path, source.path.suffix.lower()
    is_table |= suffix in TABLES
    if not is_table and (format_by_suffix(path) or not path.is_file()):
        return []
    if suffix in WORKBOOKS or is_workbook(path):
        if not any((sheets := read_sheets(path, source.unpack_budget())).values()):
            raise _empty(path)
        return [Sheet(f"{path}, sheet {name}", rows) for name, rows in sheets.items() if rows]
    try:
        if "\0" in (head := read_file(path, HEAD, source.encoding)):
            raise undecodable(path, source.encoding)
    except BadInputError as error:
        if suffix in OTHER_WORKBOOKS:
            raise BadInputError(
                f"{path} is a kind of spreadsheet that Tendrel does not read. Save it as .xlsx."
            ) from error
        if is_table or _may_be_table(source):
            raise
        return []
    if not head.strip() and (is_table or is_called_catalogue(path)):
        raise _empty(path)
    samples = _samples(source, head)
    for delimiter, rows in samples.items():
        if (header := find_header(rows)) and (is_table or not _heads_a_text(header[1])):
            return [Sheet(str(path), _all_rows(source, delimiter))]
    delimiter = max(samples, key=lambda it: _even_rows(samples[it]))
    if not is_table and not _is_even(samples[delimiter]):
        return []
    rows = samples[delimiter]
    with suppress(BadInputError):
        rows = list(read_rows(path, source.text() if is_table else head, delimiter, strict=False))
    return [Sheet(str(path), rows, may_be_book=not is_table)]


def is_called_catalogue(path: Path) -> bool:
    """The name counts only where the content tells nothing."""
    return path.name.lower().startswith("catalog")


def _empty(path: Path) -> BadInputError:
    return BadInputError(
        f"{path} is empty, as a failed export would leave it. Save it again, or leave it out."
    )


def _samples(source: SourceFile, head: str) -> dict[str, list[Row]]:
    """The first rows, as each delimiter would part them."""
    return {
        it: list(islice(read_rows(source.path, head, it, strict=False), HEADER_ROWS)) for it in _DELIMITERS
    }


def _even_rows(rows: list[Row]) -> int:
    """How many rows have the commonest number of cells, two or more."""
    return max(Counter(len(cells) for _, cells in rows if len(cells) > 1).values(), default=0)


def _is_even(rows: list[Row]) -> bool:
    return _even_rows(rows) >= max(2, EVEN_ROWS * len(rows))


def _heads_a_text(names: list[str]) -> bool:
    """Numbered segments under `id` and `text` are a book."""
    return "text" in names and not any(map(is_about_access, names))


def _may_be_table(source: SourceFile) -> bool:
    """Whether a file that cannot be decoded may be a table.

    Delimiters and English column names show in the bytes of any encoding.
    """
    try:
        raw = read_file(source.path, HEAD, "latin-1")
    except BadInputError:
        return is_called_catalogue(source.path)
    samples = _samples(source, re.sub(r"[^\t\n -~]", "", raw))
    if any(map(find_header, samples.values())):
        return True
    # Excel's "Unicode Text" has a zero byte after each tab.
    is_even = any(map(_is_even, samples.values()))
    return source.path.suffix.lower() == ".txt" and ("\t\0" in raw or is_even)


def _all_rows(source: SourceFile, delimiter: str) -> list[Row]:
    text = source.text()
    if delimiter == "\t" and (opened := _OPEN_QUOTE.search(text)):
        line = text.count("\n", 0, opened.end()) + 1
        raise BadInputError(f"{source.path}, line {line} leaves a quote open. Keep each row on one line.")
    return list(read_rows(source.path, text, delimiter))
