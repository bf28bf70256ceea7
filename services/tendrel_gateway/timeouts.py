"""How long the gateway waits: for a request's body, for its answer, and for the store.

A thread cannot be stopped from outside. So work that is given up is told so through its deadline, and left
to end by itself. It keeps its turn until then, which bounds the threads that a frozen part can hold.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tendrel.errors import CutOffError, TendrelError
from tendrel.runtime import deadlines
from tendrel.runtime.deadlines import Deadline

log = logging.getLogger(__name__)

R = TypeVar("R")

STORE_SECONDS = 5
"""For a query that takes a millisecond. A long request makes one this often, to see that the store lives."""
BODY_SECONDS = 20
BODY_BYTES_PER_SECOND = 1000
"""A body may fall so many seconds behind this rate. Apache's defaults are 20 s and 500 bytes."""

_unfinished: set[asyncio.Future[Any]] = set()
"""An event loop keeps only weak references to its tasks."""


class ClientLeftError(Exception):
    """The client closed its connection before it had the answer."""


class StoreSilentError(CutOffError):
    def __init__(self, consequence: str = "Try again shortly.") -> None:
        super().__init__(f"The store does not answer. {consequence}")


async def with_store_timeout(work: Callable[[], Awaitable[R]], seconds: float | None = None) -> R:
    """The result of work that is quick unless the store is frozen."""
    with deadlines.under(Deadline()) as deadline:
        task = asyncio.ensure_future(work())
    try:
        await asyncio.wait([task], timeout=seconds or STORE_SECONDS)
        if not task.done():
            raise StoreSilentError
        return task.result()
    finally:
        _give_up(task, deadline)


class RequestWatchdog:
    """One request on its way through the application, watched until it is answered or given up."""

    def __init__(self, receive: Receive, send: Send, seconds: float) -> None:
        self._receive, self._send, self._deadline = receive, send, Deadline(seconds)
        self._received: asyncio.Queue[Message] = asyncio.Queue(1)
        self._is_answered = self._is_over = False

    async def run(self, app: ASGIApp, scope: Scope, probe: Callable[[], Awaitable[object]]) -> None:
        """`probe` asks the store something trivial."""
        with deadlines.under(self._deadline):
            work = asyncio.ensure_future(app(scope, self._received.get, self._forward))
        watchers = [asyncio.create_task(it) for it in (self._listen(), self._time(), self._watch(probe))]
        try:
            done, _ = await asyncio.wait([work, *watchers], return_when=asyncio.FIRST_COMPLETED)
            await (work if work in done or self._is_answered else done.pop())
        finally:
            self._is_over = True
            for watcher in watchers:
                watcher.cancel()
                watcher.add_done_callback(_forget)
            if self._received.full():
                self._received.get_nowait()
            self._received.put_nowait({"type": "http.disconnect"})
            _give_up(work, self._deadline)

    async def _forward(self, message: Message) -> None:
        if self._is_over:
            return
        self._deadline.renew()
        self._is_answered = message["type"] == "http.response.body" and not message.get("more_body")
        await self._send(message)

    async def _listen(self) -> None:
        """Hand the body on for as long as it keeps coming, and then wait for the client to leave."""
        allowance: float | None = BODY_SECONDS
        while True:
            started = time.monotonic()
            try:
                async with asyncio.timeout(allowance):
                    message = await self._receive()
            except TimeoutError:
                detail = f"The body came slower than {BODY_BYTES_PER_SECOND:,} bytes a second. Send it again."
                raise HTTPException(408, detail, {"Connection": "close"}) from None
            if message["type"] == "http.disconnect":
                raise ClientLeftError
            if allowance is not None and message.get("more_body"):
                earned = len(message["body"]) / BODY_BYTES_PER_SECOND - (time.monotonic() - started)
                allowance = min(BODY_SECONDS, allowance + earned)
            else:
                allowance = None
            self._deadline.renew()
            await self._received.put(message)

    async def _time(self) -> None:
        while True:
            self._deadline.check()
            remaining = self._deadline.remaining()
            await (asyncio.Event().wait() if remaining is None else asyncio.sleep(remaining))

    async def _watch(self, probe: Callable[[], Awaitable[object]]) -> None:
        while True:
            await asyncio.sleep(STORE_SECONDS)
            try:
                await with_store_timeout(probe, 2 * STORE_SECONDS)  # longer, since work in hand is lost
            except StoreSilentError:
                if self._deadline.remaining() is None:
                    raise StoreSilentError("The change may yet be made. Look before you repeat it.") from None
                raise
            except TendrelError:
                continue  # a store that refuses holds nobody up


def _give_up(task: asyncio.Future[Any], deadline: Deadline) -> None:
    if not task.done():
        deadline.abandon()
        _unfinished.add(task)
        task.add_done_callback(_forget)


def _forget(task: asyncio.Future[Any]) -> None:
    _unfinished.discard(task)
    error = None if task.cancelled() else task.exception()
    if error and not isinstance(error, TendrelError | HTTPException | ClientLeftError):
        log.warning("Work that had been given up ended in %r", error)
