"""Labelled books as JSON Lines, plain or in xz: one `LabelledBook` a line."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tendrel.errors import BadInputError
from tendrel.formats.archives import is_archive
from tendrel.formats.books import Delivery
from tendrel.options import Layer
from tendrel.text.labelled import LabelledBook
from tendrel.text.limits import check_taggable

CLEANED = (Layer.SABCHE, Layer.CHAPTER)


def read_gold_books(path: Path, *, raw: bool = False) -> Iterator[LabelledBook]:
    """The labelled books of a JSON Lines file, or of any format that has layers, such as OpenPecha's."""
    if not (path.is_dir() or is_archive(path) or path.suffix.lower() in (".epub", ".xhtml", ".xml")):
        yield from read_labelled(path, raw=raw)
        return
    with Delivery() as delivery:
        for book in delivery.read([path]).books():
            layers = {name: spans for name, spans in (book.layers or {}).items() if name in list(Layer)}
            yield LabelledBook(id=book.id, text=book.text, layers=layers, access=book.access)
    for refusal in delivery.refusals:
        raise refusal.error


def read_labelled(path: Path, *, raw: bool = False) -> Iterator[LabelledBook]:
    """Layers that the tagger does not have are left out.

    Unless `raw` is asked for, a line's `realigned` layers take the place of its `layers`, and for sabche and
    chapter its `cleaned` ones do.
    """
    number, count = 0, 0
    try:
        with (lzma.open if path.suffix.lower() == ".xz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    book = LabelledBook.model_validate(_chosen(json.loads(line), raw))
                    check_taggable(book.text, f"{path}, line {number}: the text")
                    count += 1
                    yield book
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{part}: " for part in fault["loc"][:2])
        raise BadInputError(
            f"{path}, line {number}: {where}{fault['msg'].removeprefix('Value error, ')}."
        ) from error
    except (json.JSONDecodeError, AttributeError, TypeError, RecursionError) as error:
        raise BadInputError(
            f'{path}, line {number} is not a book ({error}). Give each a line: {{"id", "text", "layers"}}.'
        ) from error
    except (OSError, UnicodeDecodeError, lzma.LZMAError, EOFError) as error:
        raise BadInputError(f"{path} cannot be read as UTF-8 JSON Lines: {error}.") from error
    if not count:
        raise BadInputError(f"{path} has no books.")


def _chosen(record: dict[str, Any], raw: bool) -> dict[str, Any]:
    if "layers" not in record:
        return record
    layers = {name.strip().lower(): spans for name, spans in record["layers"].items()}
    if not raw:
        cleaned = {name: spans for name, spans in record.get("cleaned", {}).items() if name in CLEANED}
        layers = (record.get("realigned") or layers) | cleaned
    # An inclusive end that was made exclusive may lie one past the text.
    past = len(record.get("text") or "") + 1
    known = {
        name: [[edge - (edge == past) if isinstance(edge, int) else edge for edge in span] for span in spans]
        for name, spans in layers.items()
        if name in list(Layer)
    }
    return record | {"layers": known}
