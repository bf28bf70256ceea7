"""The application: routes, and the guards in front of them."""

from importlib.metadata import version
from itertools import product

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from tendrel.library import Library
from tendrel.runtime.metrics import registry_with
from tendrel.runtime.threads import CORES
from tendrel.settings import Settings
from tendrel_gateway import (
    alignments,
    declared,
    exports,
    health,
    jobs,
    lanes,
    layers,
    management,
    pages,
    problems,
    queries,
    submissions,
    versions,
    works,
)
from tendrel_gateway.caching import EntityTags
from tendrel_gateway.guards import Gate, Observer
from tendrel_gateway.origins import allow_origins
from tendrel_gateway.webhooks import posting_events

DESCRIPTION = """\
Submit books, and read the passages that they share.

Offsets are Unicode code points, half-open, into the stored text. Lists come in pages, with a true total.
Errors are `application/problem+json`. Once the library has API keys, send one as a bearer token.

`/v1` and `/v2` have the same routes. `/v1` answers only with the values of release 0.1.0, and in `/v2` an
enum may gain values. `/v2/openapi.json` describes `/v2`.
"""


def create_app(library: Library, settings: Settings | None = None, *, is_local: bool = True) -> FastAPI:
    """Build the app. A library without keys is served only if it `is_local`: on loopback alone."""
    settings = settings or Settings()
    lanes.searching.threads = settings.search_threads or CORES
    app = FastAPI(
        title="Tendrel",
        version=version("tendrel"),
        description=DESCRIPTION,
        docs_url=None,  # it would run another host's scripts on the origin where the reader keeps a key
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: posting_events(library),
    )
    app.state.library, app.state.registry = library, registry_with(library.backlog())
    documented_key = Depends(HTTPBearer(scheme_name="key", auto_error=False))  # `Gate` checks it
    turn = Depends(lanes.ordinary_turn, scope="function")
    routers = declared, queries, alignments, layers, submissions, works, exports, jobs, management
    for prefix, routes in product(versions.PREFIXES, routers):
        app.include_router(
            routes.router,
            prefix=prefix,
            responses=problems.RESPONSES,
            dependencies=[documented_key, turn],
            include_in_schema=prefix == versions.PREFIXES[0],
        )
    versions.install_documents(app)
    app.state.readiness = health.Readiness(library)
    app.include_router(health.router)
    pages.install(app)
    problems.install(app)
    app.add_middleware(EntityTags)
    app.add_middleware(Gate, library, settings, is_local=is_local)
    app.add_middleware(Observer)
    allow_origins(app, settings.cors_origins)
    return app
