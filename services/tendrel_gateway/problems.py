"""The one place where errors become HTTP answers, as RFC 9457 problems."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from tendrel.errors import BadInputError, ConflictError, NotFoundError, TooLargeError

MEDIA_TYPE = "application/problem+json"
STATUSES = {TooLargeError: 413, BadInputError: 422, NotFoundError: 404, ConflictError: 409}
SHOWN_FAULTS = 10


class Problem(BaseModel):
    title: str
    status: int
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "description": "The request cannot be met, and `detail` says why.",
        "content": {
            MEDIA_TYPE: {
                "schema": Problem.model_json_schema(),
                "example": {
                    "title": "Not Found",
                    "status": 404,
                    "detail": "The library has no work 'T1586'.",
                },
            }
        },
    }
}


def install(app: FastAPI) -> None:
    for kind, status in STATUSES.items():
        app.add_exception_handler(kind, lambda _, error, status=status: _problem(status, str(error)))

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Response:
        return _problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        """Without the input that FastAPI would echo, which may be a whole book."""
        faults = error.errors()[:SHOWN_FAULTS]
        return _problem(
            422, "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)
        )


def _problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    problem = Problem.model_construct(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(json.dumps(vars(problem)), status, headers, MEDIA_TYPE)
