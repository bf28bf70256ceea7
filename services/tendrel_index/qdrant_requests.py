"""Reaching a Qdrant server: its clients, waiting when it is busy, and what its refusals mean."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import ApiException, ResponseHandlingException, UnexpectedResponse

from tendrel.errors import ConflictError, CutOffError, UnavailableError
from tendrel.runtime import deadlines
from tendrel_index.faults import UnreadableError

TIMEOUT_SECONDS = 120
PROBE_SECONDS = 3
BUSY_TRIES = 4
LONGEST_PAUSE = 30
"""After a 429, a request waits as long as the server asks, up to so many seconds, and is sent again."""
LOST = "has lost its vectors on the Qdrant server"

T = TypeVar("T")


def connect(url: str, key: str | None) -> QdrantClient:
    """The client warns if the server's version is more than one minor version from its own."""
    return QdrantClient(url, port=_default_port(url), api_key=key, timeout=TIMEOUT_SECONDS)


def server_probe(url: str, key: str | None) -> Callable[[], bool]:
    """A function that says whether the server answers, and takes the key."""
    client = QdrantClient(
        url, port=_default_port(url), api_key=key, timeout=PROBE_SECONDS, check_compatibility=False
    )

    def answers() -> bool:
        try:
            client.get_aliases()
        except (ApiException, QdrantException):
            return False
        return True

    return answers


def _default_port(url: str) -> int:
    """The client would add Qdrant's own port even to an https URL, which names a proxy or a cloud."""
    return 443 if url.startswith("https:") else 6333


def patiently(request: Callable[..., T], *arguments: object, **named: object) -> T:
    for _ in range(BUSY_TRIES - 1):
        try:
            return request(*arguments, **named)
        except ResourceExhaustedResponse as error:
            time.sleep(min(error.retry_after_s, LONGEST_PAUSE))
            deadlines.current().check()
    return request(*arguments, **named)


@contextmanager
def reaching(part: Path) -> Iterator[None]:
    """Put the client's errors in Tendrel's terms. If a collection is not found, the part is called lost."""
    try:
        yield
    except ResponseHandlingException as error:
        raise UnavailableError("The Qdrant server does not answer. Try again shortly.") from error
    except QdrantException as error:
        raise UnavailableError(f"The Qdrant server is too busy: {error}") from error
    except UnexpectedResponse as error:
        status, own_words = error.status_code or 0, _own_words(error)
        if status == HTTPStatus.NOT_FOUND and own_words:
            raise UnreadableError(part, LOST) from error
        cause = own_words or error.content.decode(errors="replace") or error.reason_phrase
        message = f"The Qdrant server answers {status}: {cause[:300]}"
        if status == HTTPStatus.REQUEST_TIMEOUT:
            raise CutOffError(message) from error
        if (
            status in (HTTPStatus.NOT_FOUND, HTTPStatus.TOO_MANY_REQUESTS)
            or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        ):
            raise UnavailableError(message) from error
        is_key = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        raise ConflictError(
            message + " Check TENDREL_QDRANT_KEY." * is_key
        ) from error  # waiting would not help


def _own_words(error: UnexpectedResponse) -> str | None:
    """Qdrant's error in JSON. One about a key is plain text, and so is that of a proxy in front of it."""
    try:
        return str(json.loads(error.content)["status"]["error"])
    except (ValueError, LookupError, TypeError):
        return None
