"""What a caller must know about an answer, such as that a damaged work has been left out of it.

The gateway and the command collect notices and show them. Anywhere else, each is a Python warning.
"""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import quote, unquote

from tendrel.errors import IncompleteWarning

HEADER = "tendrel-warnings"
"""An HTTP header with an answer's notices, as a JSON list that is percent-encoded."""
HEADER_BYTES = 3000
"""Proxies refuse an answer whose headers pass 4 KB."""

_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def tell(message: str) -> None:
    if (collected := _collected.get()) is None:
        warnings.warn(message, IncompleteWarning, stacklevel=2)
    elif message not in collected:
        collected.append(message)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Yield a list that gathers each notice once, from this thread and from those that copy its context."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def collected() -> list[str]:
    return list(_collected.get() or ())


def to_header(messages: list[str]) -> str:
    """As many of the messages as fit, and then how many more there are."""
    for shown in range(len(messages), -1, -1):
        rest = [f"There are {len(messages) - shown} more warnings."] * (shown < len(messages))
        header = quote(json.dumps(messages[:shown] + rest, ensure_ascii=False), safe=' ",.:;[]`()')
        if len(header) <= HEADER_BYTES:
            break
    return header


def from_header(header: str | None) -> list[str]:
    return list(json.loads(unquote(header))) if header else []
