"""What every request passes before its route: it is named, admitted, bounded, counted and logged."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tendrel.api.interface import QUERIES
from tendrel.errors import TooManyRequestsError, UnauthorisedError
from tendrel.library import Library
from tendrel.options import KeyScope
from tendrel.runtime import logs, metrics, notices
from tendrel.settings import Settings
from tendrel.text.limits import QUERY_LIMIT
from tendrel_gateway import pages, problems
from tendrel_gateway.callers import ANONYMOUS, OWNER, Caller, identify
from tendrel_gateway.lanes import Lane, RequestInfo, request_context
from tendrel_gateway.rates import Rates
from tendrel_gateway.timeouts import ClientLeftError, RequestWatchdog, with_store_timeout
from tendrel_gateway.versions import route_of

log = logging.getLogger(__name__)

PROBES = ("/healthz", "/readyz")
READ_ONLY_POST_PATHS = (
    *("/search", "/counts", "/distinctive", "/annotations", "/romanisations"),
    *(f"/{it.path}" for it in QUERIES if it.verb == "POST" and not it.writes),
)
"""How the paths begin of posts that store nothing."""
READER_BODY_BYTES = 6 * QUERY_LIMIT + 1_000_000
"""Room for the longest query, with every character escaped as JSON may."""
OPEN_REQUESTS = 512
"""For one caller. It bounds the bodies and downloads on their way, which hold a connection but no turn."""
CLIENT_LEFT = 499
"""The status that nginx logs for a request whose client has hung up."""


class LateNoticeError(Exception):
    """A download has turned out to be incomplete, after its headers have gone."""


class Observer:
    """Gives each request an id, its notices, a line in the log and a place in the metrics.

    No error goes past it, unless the answer has begun: then the server breaks the transfer off.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        identifier, started = logs.id_or_new(Headers(scope=scope).get(logs.HEADER)), time.perf_counter()
        status = notices_sent = 0

        async def watched(message: Message) -> None:
            nonlocal status, notices_sent
            if message["type"] == "http.response.start":
                status, notices_sent, headers = message["status"], len(told), MutableHeaders(scope=message)
                headers.update({logs.HEADER: identifier, "x-content-type-options": "nosniff"})
                if told:
                    headers[notices.HEADER] = notices.to_header(told)
            elif len(told) > notices_sent:
                raise LateNoticeError(told[notices_sent])
            await send(message)

        with logs.on_behalf_of(identifier), notices.collecting() as told:
            try:
                await self._app(scope, receive, watched)
            except ClientLeftError:
                status = CLIENT_LEFT
            except Exception as error:
                if status:
                    status = HTTPStatus.INTERNAL_SERVER_ERROR.value
                    raise
                await problems.answer_to(error)(scope, receive, watched)
            finally:
                _record(scope, status, time.perf_counter() - started)
        return None


def _record(scope: Scope, status: int, seconds: float) -> None:
    route = getattr(scope.get("route"), "name", "none")
    metrics.HTTP_REQUESTS.labels(route, status).inc()
    metrics.HTTP_SECONDS.labels(route).observe(seconds)
    if scope["path"] not in PROBES or status != 200:
        about = {"key": scope.get("state", {}).get("caller", ANONYMOUS).key, "seconds": round(seconds, 4)}
        log.info("%s %s %s", scope["method"], scope["path"], status, extra=about)


class Gate:
    """Checks the key, the rate and the size before any of the body is read, and then sets the deadline."""

    def __init__(self, app: ASGIApp, library: Library, settings: Settings, *, is_local: bool) -> None:
        self._app, self._library, self._settings, self._is_local = app, library, settings, is_local
        self._rates = Rates(settings.rate_limit, settings.redis_url)
        self._admitting = Lane("requests", threads=4, spare=2, waiting=OPEN_REQUESTS)
        self._open = Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES or pages.is_page(scope["path"]):
            return await self._app(scope, receive, send)
        headers, address = Headers(scope=scope), (scope.get("client") or ("",))[0]
        # Until its key has been checked, a caller is known by what it claims.
        with request_context(RequestInfo(headers.get("authorization", address))):
            caller = await with_store_timeout(
                partial(self._admitting.run, partial(self._admit, headers, address))
            )
        scope.setdefault("state", {})["caller"] = caller
        limited = RequestBodyLimitMiddleware(self._app, self._body_limit(scope, headers, caller))
        info = RequestInfo(caller.key or address, is_change=not _only_reads(scope))
        with self._counted_as_open(info.caller), request_context(info):
            watchdog = RequestWatchdog(receive, send, self._settings.request_seconds)
            return await watchdog.run(limited, scope, partial(self._admitting.run, self._library.has_keys))

    @contextmanager
    def _counted_as_open(self, caller: str) -> Iterator[None]:
        if self._open[caller] >= OPEN_REQUESTS:
            raise TooManyRequestsError(
                f"{OPEN_REQUESTS} of your requests are open already. Send more when those have been answered."
            )
        self._open[caller] += 1
        try:
            yield
        finally:
            self._open[caller] -= 1
            if not self._open[caller]:
                del self._open[caller]

    def _admit(self, headers: Headers, address: str) -> Caller:
        try:
            caller = identify(
                self._library, headers, is_local=self._is_local, public_reading=self._settings.public_reading
            )
        except UnauthorisedError:
            self._count(address)
            raise
        if caller is not OWNER:
            self._count(caller.key or address)
        return caller

    def _count(self, caller: str) -> None:
        if seconds := self._rates.wait_for(caller):
            detail = f"The limit is {self._rates.limit}. Try again in {seconds} s."
            raise HTTPException(429, detail, {"Retry-After": str(seconds)})

    def _body_limit(self, scope: Scope, headers: Headers, caller: Caller) -> int:
        if route_of(scope["path"]):
            caller.require(KeyScope.READ if _only_reads(scope) else KeyScope.WRITE)
        limit = self._settings.max_body_bytes
        if not caller.may(KeyScope.WRITE):
            limit = min(limit, READER_BODY_BYTES)
        if (size := headers.get("content-length", "")).isdecimal() and int(size) > limit:
            raise HTTPException(
                413, f"The body has {int(size):,} bytes, and the limit is {limit:,}. Send less at once."
            )
        return limit


def _only_reads(scope: Scope) -> bool:
    return scope["method"] in ("GET", "HEAD") or (route_of(scope["path"]) or "").startswith(
        READ_ONLY_POST_PATHS
    )
