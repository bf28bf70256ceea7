"""The one place where errors become HTTP answers, as RFC 9457 problems."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from tendrel.api.problems import MEDIA_TYPE, Problem, status_of
from tendrel.errors import TendrelError
from tendrel.requests import ACCESS_LABEL
from tendrel.runtime import logs

log = logging.getLogger(__name__)

SHOWN_FAULTS = 10
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}
_PATTERNS = {
    ACCESS_LABEL: "a label has up to 64 Latin letters, digits and the signs . _ : -, and begins with no sign"
}


def _documented(description: str, status: int, detail: str) -> dict[str, Any]:
    example = Problem.of(status, detail).model_dump() | {"request_id": "9c4d7a105f0c3a52"}
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema(), "example": example}}
    return {"description": description, "content": content}


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": _documented("The request cannot be met, and `detail` says why.", 404, "There is no job 'a1'."),
    503: _documented("A part that this route needs is down.", 503, "The index is down or busy."),
}


def install(app: FastAPI) -> None:
    @app.exception_handler(TendrelError)
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: Exception) -> Response:
        return answer_to(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        """Without the input that FastAPI would echo, which may be a whole book."""
        faults = [(it["loc"], _plainly(it)) for it in error.errors()[:SHOWN_FAULTS]]
        detail = "; ".join(f"{'.'.join(map(str, place))}: {message}" for place, message in faults)
        return problem(422, detail, faults=[{"field": _field(it), "detail": words} for it, words in faults])


def _plainly(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "string_pattern_mismatch":
        return _PATTERNS.get(fault["ctx"]["pattern"], "it has a character that is not allowed there")
    return str(fault["msg"]).removeprefix("Value error, ")


def _field(place: Sequence[str | int]) -> str | None:
    """A place begins with the part of the request, such as its body."""
    return next((part for part in reversed(place[1:]) if isinstance(part, str)), None)


def answer_to(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    if isinstance(error, TendrelError):
        return problem(status_of(error), str(error))
    log.error("A request failed", exc_info=error)
    return problem(
        HTTPStatus.INTERNAL_SERVER_ERROR, "The server's log has the cause, under this request's id."
    )


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: object) -> Response:
    # `detail` may quote half of a surrogate pair, which only the standard library's encoder escapes.
    body = json.dumps(vars(Problem.of(status, detail, logs.request_id.get())) | more)
    return Response(body, status, HEADERS.get(status, {}) | dict(headers or {}), MEDIA_TYPE)
