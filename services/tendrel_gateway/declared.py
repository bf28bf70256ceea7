"""A route for each query and change that `tendrel.api.interface` declares."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query
from pydantic import create_model
from pydantic.alias_generators import to_pascal

from tendrel.api.declaring import DeclaredQuery
from tendrel.api.interface import QUERIES
from tendrel.formats import tables
from tendrel.library import Library
from tendrel.options import TableFormat
from tendrel.queries.cursors import page_of
from tendrel.requests import Request
from tendrel_gateway import examples, lanes
from tendrel_gateway.exports import download, downloads
from tendrel_gateway.parameters import LibraryToRead, LibraryToWrite, Paging, WorkName

router = APIRouter()

_IN_PATH = {
    "work": WorkName,
    "other": Annotated[str, Path(description="Another work's id.", examples=["T1830"])],
}


def _endpoint(query: DeclaredQuery, *, is_export: bool = False) -> Callable[..., Any]:
    """The fields of a filter, and each other parameter, are all read from the query string or the body."""
    in_query = [it for it in query.parameters if it.name not in query.path_names]
    filters = [
        it for it in in_query if isinstance(it.annotation, type) and issubclass(it.annotation, Request)
    ]
    fields: dict[str, Any] = {
        it.name: (it.annotation, ... if it.default is it.empty else it.default)
        for it in in_query
        if it not in filters
    }
    bases = (*[Paging] * (query.is_list and not is_export), *(it.annotation for it in filters)) or (Request,)
    model = create_model(
        f"{to_pascal(query.operation)}{'Export' * is_export}Parameters", __base__=bases, **fields
    )

    def endpoint(library: Library, asked: Any = None, form: TableFormat | None = None, **in_path: str) -> Any:
        arguments = {it.name: asked if it in filters else getattr(asked, it.name) for it in in_query}
        result = getattr(library, query.method.__name__)(**in_path, **arguments)
        if form:
            content = tables.table(result, query.columns, form)
            return download(content, f"{query.path.rpartition('/')[2]}.{form}", tables.MEDIA_TYPES[form])
        return page_of(result, asked.limit, asked.cursor) if query.is_list else result

    annotations: dict[str, Any] = {"library": LibraryToWrite if query.writes else LibraryToRead} | {
        name: _IN_PATH[name] for name in query.path_names
    }
    if is_export:
        annotations["form"] = TableFormat
    if model.model_fields:
        annotations["asked"] = Annotated[model, Body() if query.has_body else Query()]
    vars(endpoint)["__signature__"] = inspect.Signature(
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=it)
            for name, it in annotations.items()
        ]
    )
    if is_export:
        return lanes.exporting(endpoint)
    if query.writes:
        return lanes.writing(endpoint)
    return lanes.searching(endpoint) if query.is_search else endpoint


def _answers(query: DeclaredQuery) -> dict[str, Any]:
    if query.record is None:
        return {"status_code": 204, "response_model": None}
    example = (examples.page if query.is_list else examples.answer)(examples.of_type(query.record))
    return {"response_model": query.answer, "responses": example}


for _query in QUERIES:
    router.add_api_route(
        f"/{_query.path}",
        _endpoint(_query),
        name=_query.operation,
        description=inspect.getdoc(_query.method),
        tags=[_query.tag],
        methods=[_query.verb],
        **_answers(_query),
    )
    if _query.columns:
        router.add_api_route(
            f"/{_query.path}/{{form}}",
            _endpoint(_query, is_export=True),
            name=f"{_query.operation}_as_file",
            description=f"{inspect.getdoc(_query.method)} All of them, as a file.",
            tags=["files"],
            methods=[_query.verb],
            **downloads(*tables.MEDIA_TYPES.values()),
        )
