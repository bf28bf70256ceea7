"""ETags, so that a caller who has an answer already need not be sent it again."""

import xxhash
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tendrel_gateway.versions import route_of


class EntityTags:
    """The tag is a hash of the answer, so it tells nothing of what the caller cannot see.

    A download has none.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not route_of(scope["path"]):
            return await self._app(scope, receive, send)
        held: Message | None = None

        async def tagging(message: Message) -> None:
            nonlocal held
            if message["type"] == "http.response.start" and _is_whole_json(message):
                held = message
                return
            if held:
                headers, tag = MutableHeaders(scope=held), f'"{xxhash.xxh3_128_hexdigest(message["body"])}"'
                headers.update({"etag": tag, "cache-control": "private, no-cache", "vary": "Authorization"})
                if _has(Headers(scope=scope), tag):
                    del headers["content-length"], headers["content-type"]
                    held["status"], message = 304, {"type": "http.response.body"}
                await send(held)
                held = None
            await send(message)

        return await self._app(scope, receive, tagging)


def _is_whole_json(start: Message) -> bool:
    headers = Headers(raw=start["headers"])
    return (
        start["status"] == 200
        and "content-length" in headers
        and headers.get("content-type") == "application/json"
    )


def _has(headers: Headers, tag: str) -> bool:
    """By the weak comparison of RFC 9110, since a proxy that compresses an answer marks its tag as weak."""
    known = {it.strip().removeprefix("W/") for it in ",".join(headers.getlist("if-none-match")).split(",")}
    return tag in known or "*" in known
