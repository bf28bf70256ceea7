"""Routes for an orchestrator and for Prometheus."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tendrel.errors import UnavailableError
from tendrel.records import Record
from tendrel_gateway import problems
from tendrel_gateway.parameters import BooksToManage

router = APIRouter(tags=["health"])


class Health(Record):
    parts: dict[str, bool]
    """Whether the store answers, and each service that runs elsewhere."""


@router.get("/healthz")
async def is_alive() -> Health:
    """The process runs. Neither probe needs a key."""
    return Health(parts={})


@router.get("/readyz", responses={503: problems.RESPONSES[503]})
def is_ready(request: Request) -> Health:
    """The store answers. A service that is down is listed, and leaves the other routes ready."""
    parts = request.app.state.library.check()
    if not parts["store"]:
        raise UnavailableError("The store does not answer.")
    return Health(parts=parts)


@router.get("/metrics", include_in_schema=False)
def read_metrics(request: Request, _: BooksToManage) -> Response:
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)
