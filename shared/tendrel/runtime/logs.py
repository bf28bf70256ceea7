"""JSON logs, in which a request's id follows it through every process that works for it."""

import logging
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

HEADER = "x-request-id"
_WELL_FORMED = re.compile(r"[A-Za-z0-9._:=+/-]{1,100}")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def id_or_new(given: str | None) -> str:
    return given if given and _WELL_FORMED.fullmatch(given) else uuid.uuid4().hex


@contextmanager
def on_behalf_of(identifier: str | None) -> Iterator[None]:
    token = request_id.set(identifier)
    try:
        yield
    finally:
        request_id.reset(token)


def log_as_json(service: str, level: int = logging.INFO) -> None:
    """Send every logger to standard error, one JSON object a line."""
    from pythonjsonlogger.json import JsonFormatter

    def with_request_id(record: logging.LogRecord) -> bool:
        record.request_id = request_id.get()
        return True

    handler = logging.StreamHandler()
    handler.addFilter(with_request_id)
    handler.setFormatter(
        JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            static_fields={"service": service},
            timestamp="time",
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for ours in ("tendrel", f"tendrel_{service}"):
        logging.getLogger(ours).setLevel(level)
