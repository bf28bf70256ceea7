"""Routes for an orchestrator and for Prometheus."""

import asyncio

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tendrel.library import Library
from tendrel.records import Record
from tendrel_gateway import problems
from tendrel_gateway.parameters import LibraryToManage
from tendrel_gateway.timeouts import StoreSilentError

router = APIRouter(tags=["health"])

READY_SECONDS = 2.5
"""So that a probe has its answer within three seconds. The bucket's check and the services' take one each."""


class Health(Record):
    parts: dict[str, bool]
    """Whether the store answers, and the bucket and each service that runs elsewhere."""


class Readiness:
    """Probes that overlap share one check, so a frozen store holds one thread however often it is probed."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._check: asyncio.Task[dict[str, bool]] | None = None

    async def parts(self) -> dict[str, bool]:
        if not self._check or self._check.done():
            checking = to_thread.run_sync(self._library.check, limiter=CapacityLimiter(1))
            self._check = asyncio.create_task(checking)
        await asyncio.wait([check := self._check], timeout=READY_SECONDS)
        return check.result() if check.done() else {"store": False}


@router.get("/healthz")
async def is_alive() -> Health:
    """The process runs. Neither probe needs a key."""
    return Health(parts={})


@router.get("/readyz", responses={503: problems.RESPONSES[503]})
async def is_ready(request: Request) -> Health:
    """The store answers. A service or bucket that is down is listed, and leaves the other routes ready."""
    parts = await request.app.state.readiness.parts()
    if not parts["store"]:
        raise StoreSilentError
    return Health(parts=parts)


@router.get("/metrics", include_in_schema=False)
def read_metrics(request: Request, _: LibraryToManage) -> Response:
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)
