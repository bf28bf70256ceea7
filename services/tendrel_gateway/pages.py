"""The reader's files. They hold nothing of the library, so they need no key: the page asks for one."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

PREFIX = "/reader"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
"""The last two make the browser refuse any string as HTML, even from the reader's own code."""
HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-cache"}
MEDIA_TYPES = {".js": "text/javascript; charset=utf-8", ".woff2": "font/woff2"}
"""A system's own table may lack these or have them wrong, and browsers then refuse a module."""


class ReaderFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(HEADERS)
        if media_type := MEDIA_TYPES.get(Path(path).suffix):
            response.headers["Content-Type"] = media_type
        return response


def install(app: FastAPI) -> None:
    files = ReaderFiles(directory=Path(__file__).with_name("reader"))
    app.mount(PREFIX, files, "reader")

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def home(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)


def is_page(path: str) -> bool:
    return path == "/" or path.startswith(f"{PREFIX}/")
