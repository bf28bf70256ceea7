"""Records as an Arrow table, which pandas and Polars both take."""

import json
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any, get_args, get_origin

import pyarrow as pa
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from tendrel.records import Page
from tendrel.runtime import notices


def table(results: Page[Any] | BaseModel | Iterable[BaseModel]) -> pa.Table:
    """One row a record. A nested record's fields become columns, such as `target_work`; a mapping is JSON."""
    kinds: list[type[BaseModel]] = []
    if isinstance(results, Page):
        if results.next_cursor:
            notices.tell(f"This table has one page: {len(results.items):,} of {results.total:,} rows.")
        records, kinds = results.items, _records_in(type(results).model_fields["items"].annotation)
    else:
        records = [results] if isinstance(results, BaseModel) else list(results)
    paths = dict.fromkeys(
        path for kind in dict.fromkeys([*kinds, *map(type, records)]) for path in _paths(kind)
    )
    return pa.table({"_".join(path): [_value(record, path) for record in records] for path in paths})


def _paths(kind: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, field in kind.model_fields.items():
        is_list = any(get_origin(it) is list for it in (field.annotation, *get_args(field.annotation)))
        if not is_list and (nested := _records_in(field.annotation)):
            yield from ((name, *path) for path in _paths(nested[0]))
        else:
            yield (name,)


def _records_in(annotation: Any) -> list[type[BaseModel]]:
    kinds = get_args(annotation) or [annotation]
    return [
        it for it in kinds if get_origin(it) is None and isinstance(it, type) and issubclass(it, BaseModel)
    ]


def _value(value: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        value = getattr(value, name, None)
    if isinstance(value, dict):
        return json.dumps(to_jsonable_python(value), ensure_ascii=False)
    return to_jsonable_python(value) if isinstance(value, Enum | list) else value
