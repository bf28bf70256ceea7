"""Plain UTF-8 files: books, and lists with one entry a line."""

import re
from pathlib import Path

from tendrel.errors import BadInputError
from tendrel.language import has_letters
from tendrel.texts import SIZE_LIMIT, check_text


def find_books(path: Path) -> list[Path]:
    """The file itself, or a folder's `.txt` files at any depth, without hidden ones."""
    if not path.is_dir():
        return [path]
    books = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() == ".txt"
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not books:
        raise BadInputError(f"{path} holds no .txt file. Name the files themselves, or another folder.")
    return books


def read_file(path: Path, limit: int = SIZE_LIMIT) -> str:
    """A file's text without its byte-order mark, with LF line ends, and cut at the size limit."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(limit)
    except UnicodeDecodeError as error:
        raise BadInputError(
            f"{path} is not UTF-8 text ({error.reason}): it is binary, or in an encoding such as Big5, "
            "GB18030 or UTF-16. Save it as plain UTF-8 text."
        ) from error
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def read_book(path: Path) -> str:
    text = read_file(path)
    check_text(text, str(path))
    return text


def read_lines(path: Path) -> list[str]:
    """Every line, blank ones included, so that a line's index is the one that an editor shows, less one."""
    return read_book(path).removesuffix("\n").split("\n")


def read_terms(path: Path) -> list[str]:
    """One term a line. Further columns of a TSV or CSV are ignored, and so are lines in neither language."""
    cells = (re.split("[\t,;]", line)[0].strip('" ') for line in read_lines(path))
    terms = sorted({cell for cell in cells if has_letters(cell)})
    if not terms:
        raise BadInputError(f"{path} has no Chinese or Tibetan in its first column. Put one term a line.")
    return terms
