"""CORS: the other sites whose pages may call the gateway."""

from fastapi import FastAPI
from pydantic import HttpUrl, ValidationError
from starlette.middleware.cors import CORSMiddleware

from tendrel.errors import BadInputError
from tendrel.runtime import logs, notices


def allow_origins(app: FastAPI, listed: str) -> None:
    """A page must still send a key, or be a public reader. Cookies play no part."""
    if origins := list(map(_as_browsers_send, listed.replace(",", " ").split())):
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
            allow_headers=["authorization", "idempotency-key", "if-none-match", logs.HEADER],
            expose_headers=[
                "content-disposition",
                "etag",
                "location",
                "retry-after",
                logs.HEADER,
                notices.HEADER,
            ],
        )


def _as_browsers_send(written: str) -> str:
    """In lower case and Punycode, without a default port or a slash at the end."""
    problem = BadInputError(
        f"TENDREL_CORS_ORIGINS has {written!r}. Name each site by its scheme and host alone, as in "
        "https://library.example, and without a wildcard."
    )
    try:
        url = HttpUrl(written)
    except ValidationError as error:
        raise problem from error
    if "*" in written or url.path != "/" or url.query or url.fragment or url.username:
        raise problem
    return str(url).removesuffix("/")
