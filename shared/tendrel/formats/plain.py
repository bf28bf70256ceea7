"""Plain text files: books, and lists with one entry a line."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from tendrel.errors import BadInputError
from tendrel.formats.foreign import check_readable
from tendrel.language import FIRST_PAIR, has_letters, listed_languages
from tendrel.runtime import notices
from tendrel.text.limits import SIZE_LIMIT, check_text


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise BadInputError(f"{encoding!r} is no text encoding. Try big5, gb18030 or utf-16.") from error


def undecodable(path: Path, encoding: str | None) -> BadInputError:
    return BadInputError(
        f"{path} is not {encoding or 'UTF-8'} text: it is binary, or in an encoding such as Big5 (on Windows "
        "cp950), GB18030 or UTF-16. Save it as UTF-8, or name its encoding with --encoding."
    )


def read_file(path: Path, limit: int = SIZE_LIMIT, encoding: str | None = None) -> str:
    """A file's text without its byte-order mark, with LF line ends, and cut at the size limit."""
    check_encoding(encoding)
    try:
        with path.open(encoding=encoding or "utf-8") as file:
            return file.read(limit + 1).removeprefix("\ufeff")[:limit]
    except UnicodeError as error:
        if path.is_file():
            check_readable(path)
        raise undecodable(path, encoding) from error
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Every line, blank ones included, so that a line's index is the one that an editor shows, less one."""
    if not (text := read_file(path, encoding=encoding)).strip() or "\0" in text:
        check_text(text, str(path))
    return text.removesuffix("\n").split("\n")


def read_terms(path: Path, encoding: str | None = None) -> list[str]:
    """One term a line. Further columns of a TSV or CSV are ignored, and so are lines in neither language."""
    check_encoding(encoding)
    if encoding and codecs.lookup(encoding).name != "utf-8" and path.is_file():
        # Release 0.1.0 took only UTF-8 terms, whatever the books' encoding, and its callers still give them.
        with suppress(BadInputError):
            terms = read_terms(path)
            notices.tell(f"{path} is UTF-8, and so is not read as {encoding}.")
            return terms
    cells = (re.split("[\t,;]", line)[0].strip('" ') for line in read_lines(path, encoding))
    terms = sorted({cell for cell in cells if has_letters(cell)})
    if not terms:
        raise BadInputError(
            f"{path} has no {listed_languages(FIRST_PAIR)} in its first column. Put one term a line."
        )
    return terms
