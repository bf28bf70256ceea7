"""Plain text, and JSON Lines with a book on each line."""

import lzma
from collections.abc import Iterator

from pydantic import ValidationError

from tendrel.errors import BadInputError
from tendrel.formats.markup import parse_json
from tendrel.formats.parts import FILE_LIMIT, Part, SourceFile
from tendrel.formats.plain import read_file, undecodable
from tendrel.language import declared_by
from tendrel.requests import Book, Details
from tendrel.text.ids import is_iri


def read_plain(source: SourceFile) -> Iterator[Part]:
    part = Part(source.path.stem.strip())
    part.write(read_file(source.path, encoding=source.encoding))
    yield part


def read_jsonl(source: SourceFile) -> Iterator[Part]:
    """The fields of `POST /v2/works`. Any other that is a string or a number is metadata."""
    budget = source.unpack_budget() if source.path.suffix.lower() == ".xz" else None
    longest = min(budget.bytes_left + 1, FILE_LIMIT) if budget else FILE_LIMIT
    try:
        with (lzma.open if budget else open)(source.path, "rt", encoding=source.encoding or "utf-8") as file:
            for number, line in enumerate(iter(lambda: file.readline(longest), ""), 1):
                if budget:
                    budget.spend(len(line))
                if line := line.removeprefix("\ufeff").strip():
                    yield _part(line, f"{source.path}, line {number}")
    except UnicodeError as error:
        raise undecodable(source.path, source.encoding) from error
    except (lzma.LZMAError, EOFError) as error:
        raise BadInputError(f"{source.path} cannot be unpacked ({error}). Is it whole?") from error


def _part(line: str, name: str) -> Part:
    if not isinstance(record := parse_json(line, name), dict):
        raise BadInputError(f'{name} is not a book. Give each a line: {{"id": …, "text": …}}.')
    fields = {key: _as_label(it) for key, it in record.items() if key in Book.model_fields}
    language = declared_by(fields.pop("language", None))  # which is metadata too, whatever it says
    others = {
        key: it for key, it in record.items() if key not in fields and isinstance(it, str | int | float)
    }
    if not is_iri(external_id := fields.get("external_id")):
        fields.pop("external_id", None)
    if isinstance(external_id, str | int | float):  # which has always been metadata too
        others["external_id"] = record["external_id"]
    if others and isinstance(metadata := fields.get("metadata", {}), dict):
        fields["metadata"] = others | metadata
    try:
        book = Book.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{it}: " for it in fault["loc"][:2])
        raise BadInputError(f"{name}: {where}{fault['msg'].removeprefix('Value error, ')}.") from error
    part = Part(book.id, marks=[(mark.offset, mark.ref) for mark in book.marks], layers=book.layers)
    part.details = book.model_dump(include={*Details.model_fields, "passes"}, exclude_unset=True)
    part.language = language
    part.write(book.text)
    return part


def _as_label(value: object) -> object:
    """A data frame writes the year 649 as 649.0 where its column has gaps."""
    return str(int(value)) if isinstance(value, int | float) and value % 1 == 0 else value
