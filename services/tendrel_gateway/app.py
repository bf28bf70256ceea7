"""The application: routes, and the guards in front of them."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from tendrel.library import Library
from tendrel.texts import SIZE_LIMIT
from tendrel_gateway import problems, queries, works

BODY_LIMIT = 6 * SIZE_LIMIT + 10_000_000
"""Room for the largest book, with every character escaped as JSON may."""

DESCRIPTION = """\
Submit books, and read the passages that they share.

Offsets are Unicode code points, half-open, into the stored text. Lists come in pages, with a true total.
Errors are `application/problem+json`.
"""


def create_app(library: Library) -> FastAPI:
    app = FastAPI(
        title="Tendrel",
        version=version("tendrel"),
        description=DESCRIPTION,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.library = library
    for routes in (works, queries):
        app.include_router(routes.router, prefix="/v1", responses=problems.RESPONSES)
    problems.install(app)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_LIMIT)
    # There are no keys, so a page on another site must not reach the library under a name of its own.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])

    @app.get("/", include_in_schema=False)
    def home() -> RedirectResponse:
        return RedirectResponse("/docs")

    return app
