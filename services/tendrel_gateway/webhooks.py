"""Posting events to webhooks, beside the requests and without any of their threads."""

import asyncio
import base64
import hmac
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

import httpx2
from pydantic_core import to_json

from tendrel.errors import UnavailableError
from tendrel.library import Library
from tendrel.store.webhooks import Message

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
DELIVERY_SECONDS = 15.0
"""For the whole of one post, as Standard Webhooks advises."""


@asynccontextmanager
async def posting_events(library: Library) -> AsyncIterator[None]:
    """A message that is cut off when the block ends is sent again once its lease has passed."""
    poster = _Poster(library)
    running = asyncio.create_task(poster.run())
    try:
        yield
    finally:
        poster.stop()
        await asyncio.wait([running], timeout=POLL_SECONDS)


class _Poster:
    def __init__(self, library: Library) -> None:
        self._library, self._is_stopped = library, False
        self._deliveries: set[asyncio.Task[None]] = set()
        self._woken = asyncio.Event()

    async def run(self) -> None:
        while not self._is_stopped:
            self._woken.clear()
            try:
                for message in await asyncio.to_thread(self._library.claim_messages):
                    self._deliveries.add(delivery := asyncio.create_task(self._deliver(message)))
                    delivery.add_done_callback(self._deliveries.discard)
            except UnavailableError:
                pass  # which `/readyz` and the alerts show
            except Exception:
                log.exception("The messages for webhooks cannot be read")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), POLL_SECONDS)

    def stop(self) -> None:
        self._is_stopped = True
        self._woken.set()
        for delivery in self._deliveries:
            delivery.cancel()

    async def _deliver(self, message: Message) -> None:
        if error := await _post(message):
            log.warning("A webhook has failed", extra={"webhook": message.webhook, "error": error})
        with suppress(UnavailableError):  # the lease passes, and the message is sent again
            await asyncio.to_thread(self._library.settle_message, message, error)
        self._woken.set()


async def _post(message: Message) -> str | None:
    """Return why the message did not arrive, or None. No redirect is followed, and no answer is read."""
    body = to_json(
        {"type": message.kind, "timestamp": datetime.now(UTC), "data": list(message.events.values())}
    )
    headers = {"content-type": "application/json", **_signed(message, body)}
    try:
        async with (
            asyncio.timeout(DELIVERY_SECONDS),
            await asyncio.to_thread(httpx2.AsyncClient, timeout=None) as client,  # which loads certificates
            client.stream("POST", message.url, content=body, headers=headers) as answer,
        ):
            return None if answer.is_success else f"It answers {answer.status_code}."
    except TimeoutError:
        return f"It does not answer within {DELIVERY_SECONDS:g} s."
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return f"It cannot be reached: {str(error) or type(error).__name__}"[:500]


def _signed(message: Message, body: bytes) -> dict[str, str]:
    """The headers of Standard Webhooks 1.0."""
    key, now = base64.b64decode(message.secret.removeprefix("whsec_")), str(int(time.time()))
    signature = hmac.digest(key, f"{message.id}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": message.id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
