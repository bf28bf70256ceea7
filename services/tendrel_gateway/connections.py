"""Limits on connections that have no request in hand.

uvicorn times a connection only from the end of an answer to the next byte, and its `limit_concurrency`
refuses everybody once idle connections have filled it.
"""

import asyncio
import socket
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol as HttpProtocol
else:
    from uvicorn.protocols.http.auto import AutoHTTPProtocol as HttpProtocol

IDLE_SECONDS = 10
"""For a request's headers to arrive whole."""
UNREAD_SECONDS = 120
"""For a client to take some more of an answer: twice what nginx allows."""
HEADER_BYTES = 1 << 20
"""httptools has no limit. It is counted in whole reads, which may be 256 KB."""
MOST_IDLE = 4096
DESCRIPTORS = 65_536
"""Some systems have no hard limit, and refuse a soft one of none."""


class Connection(HttpProtocol):
    """It is closed if it stays idle, or is the oldest of too many that are."""

    most_idle: ClassVar[int] = MOST_IDLE
    _idle: ClassVar[dict["Connection", asyncio.TimerHandle]] = {}
    """The oldest first, each with its timer."""
    _header_bytes: int | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._begin_idling()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._header_bytes is not None:
            self._header_bytes += len(data)
            if self._header_bytes > HEADER_BYTES:
                self._drop()
        if self._has_request():
            self._end_idling()

    def on_message_begin(self) -> None:
        """Only httptools calls this and the next. h11 limits the headers itself."""
        super().on_message_begin()
        self._header_bytes = 0

    def on_headers_complete(self) -> None:
        self._header_bytes = None
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if not self._has_request():
            self._begin_idling()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_idling()
        super().connection_lost(exc)

    def _has_request(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _is_sending(self) -> bool:
        return self.transport.get_write_buffer_size() > 0

    def _begin_idling(self) -> None:
        self._end_idling()
        self._idle[self] = self.loop.call_later(IDLE_SECONDS, self._time_out)
        if len(self._idle) > self.most_idle:
            finished = (it for it in self._idle if it is not self and not it._is_sending())
            next(finished, next(iter(self._idle)))._drop()

    def _end_idling(self) -> None:
        if timer := self._idle.pop(self, None):
            timer.cancel()

    def _time_out(self) -> None:
        if self._is_sending():  # `UNREAD_SECONDS` limits that
            self._begin_idling()
        else:
            self._drop()

    def _drop(self) -> None:
        self._end_idling()
        self.transport.abort()  # `close` would wait for the client to read


def listen(host: str, port: int) -> socket.socket:
    """A socket with the options that its connections inherit."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # asyncio sets this only on sockets that it made. Without it, each answer's body waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * UNREAD_SECONDS)
    return listener


def budget_descriptors() -> None:
    """Raise this process's limit on open files, and keep three quarters of it from idle connections."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, DESCRIPTORS)
        with suppress(ValueError, OSError):  # macOS has a lower limit than the one that it reports
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
        Connection.most_idle = min(MOST_IDLE, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)
