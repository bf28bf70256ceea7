"""What every request passes before its route: it is named, admitted, bounded, counted and logged."""

import logging
import time

from anyio import CapacityLimiter, to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tendrel import logs, metrics
from tendrel.errors import UnauthorisedError
from tendrel.library import Library
from tendrel.options import KeyScope
from tendrel.queries.asked import QUERY_LIMIT
from tendrel.settings import Settings
from tendrel_gateway import pages, problems
from tendrel_gateway.callers import OWNER, STRANGER, Caller, identify
from tendrel_gateway.rates import Rates

log = logging.getLogger(__name__)

PROBES = ("/healthz", "/readyz")
QUESTIONS = ("/v1/search", "/v1/annotations")
"""How the paths begin of posts that store nothing."""
READER_BODY_BYTES = 6 * QUERY_LIMIT + 1_000_000
"""Room for the longest query, with every character escaped as JSON may."""
ADMITTING_THREADS = 4


class Observer:
    """Gives each request an id, a line in the log and a place in the metrics, and no error goes past it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        identifier, started, status = (
            logs.id_or_new(Headers(scope=scope).get(logs.HEADER)),
            time.perf_counter(),
            0,
        )

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(
                    {logs.HEADER: identifier, "x-content-type-options": "nosniff"}
                )
            await send(message)

        with logs.on_behalf_of(identifier):
            try:
                await self._app(scope, receive, watched)
            except Exception as error:
                if status:
                    raise
                await problems.answer_to(error)(scope, receive, watched)
            seconds, route = time.perf_counter() - started, getattr(scope.get("route"), "name", "none")
            metrics.HTTP_REQUESTS.labels(route, status).inc()
            metrics.HTTP_SECONDS.labels(route).observe(seconds)
            if scope["path"] not in PROBES or status != 200:
                about = {
                    "key": scope.get("state", {}).get("caller", STRANGER).key,
                    "seconds": round(seconds, 4),
                }
                log.info("%s %s %s", scope["method"], scope["path"], status, extra=about)
        return None


class Gate:
    """Checks the key, the rate and the size before any of the body is read."""

    def __init__(self, app: ASGIApp, library: Library, settings: Settings, *, is_local: bool) -> None:
        self._app, self._library, self._settings, self._is_local = app, library, settings, is_local
        self._rates = Rates(settings.rate_limit, settings.redis_url)
        self._threads = CapacityLimiter(ADMITTING_THREADS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES or pages.is_page(scope["path"]):
            return await self._app(scope, receive, send)
        headers, address = Headers(scope=scope), (scope.get("client") or ("",))[0]
        try:
            caller = await to_thread.run_sync(self._admit, headers, address, limiter=self._threads)
            scope.setdefault("state", {})["caller"] = caller
            limit = self._body_limit(scope, headers, caller)
        except HTTPException as refusal:
            return await problems.problem(refusal.status_code, refusal.detail, refusal.headers)(
                scope, receive, send
            )
        return await RequestBodyLimitMiddleware(self._app, limit)(scope, receive, send)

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
        if scope["path"].startswith("/v1/"):
            only_reads = scope["method"] in ("GET", "HEAD") or scope["path"].startswith(QUESTIONS)
            caller.require(KeyScope.READ if only_reads else KeyScope.WRITE)
        limit = self._settings.max_body_bytes
        if not caller.may(KeyScope.WRITE):
            limit = min(limit, READER_BODY_BYTES)
        if (size := headers.get("content-length", "")).isdecimal() and int(size) > limit:
            raise HTTPException(
                413, f"The body has {int(size):,} bytes, and the limit is {limit:,}. Send less at once."
            )
        return limit
