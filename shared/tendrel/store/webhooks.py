"""Webhooks. Each follows the ended jobs and the change feed with a cursor, so no write waits for it."""

import base64
import secrets
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from tendrel.errors import NotFoundError
from tendrel.options import EventKind
from tendrel.records import NewWebhook, Record, Webhook
from tendrel.requests import WebhookRequest
from tendrel.store import changes, clock, jobs
from tendrel.store.access import Clearance, clearance_of
from tendrel.store.schema import webhooks

EVENTS_AT_ONCE = 100
LEASE_SECONDS = 30
"""How long other gateways leave a webhook alone. It must be longer than a delivery may take."""
FIRST_BACK_OFF = 2.0
LONGEST_BACK_OFF = 3600
"""The wait after a failure, in seconds, doubles from the first value up to this one."""

_CURSORS = {EventKind.JOBS_ENDED: webhooks.c.last_ending, EventKind.WORKS_CHANGED: webhooks.c.last_change}


class Message(NamedTuple):
    """One post to a webhook, with events of one kind."""

    webhook: str
    url: str
    secret: str
    kind: EventKind
    events: Mapping[int, Record]
    """By their places in the order of their kind."""
    lease: float

    @property
    def id(self) -> str:
        """It stays the same when the same events are sent again."""
        return f"{self.webhook}-{self.kind.name.lower()}-{min(self.events)}-{max(self.events)}"


def create(connection: Connection, asked: WebhookRequest) -> NewWebhook:
    """It is told only of what happens from now on."""
    row = asked.model_dump(mode="json") | {
        "id": secrets.token_hex(6),
        "secret": f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}",
        "created_at": time.time(),
        "failures": 0,
        "error": None,
    }
    cursors = {"last_ending": jobs.last_ending(connection), "last_change": changes.generation(connection)}
    connection.execute(insert(webhooks).values(**row, **cursors, due=0))
    return NewWebhook(**row)


def read(connection: Connection) -> list[Webhook]:
    return [
        Webhook(**row)
        for row in connection.execute(select(webhooks).order_by(webhooks.c.created_at)).mappings()
    ]


def remove(connection: Connection, identifier: str) -> None:
    if not connection.execute(delete(webhooks).where(webhooks.c.id == identifier)).rowcount:
        raise NotFoundError("There is no webhook with that id. List the webhooks to see their ids.")


def count_failing(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(webhooks.c.failures > 0)).scalar_one()


def waiting(connection: Connection, *, lock: bool = False) -> list[Message]:
    """The next message of each webhook that is due and has something to be told. Jobs go before changes."""
    query = select(webhooks).where(webhooks.c.due <= clock.now(connection))
    due = connection.execute(query.with_for_update(skip_locked=True) if lock else query).all()
    messages = (next(filter(None, (_next(connection, row, it) for it in EventKind)), None) for row in due)
    return [message for message in messages if message]


def claim(connection: Connection) -> list[Message]:
    lease = clock.now(connection) + LEASE_SECONDS
    messages = [message._replace(lease=lease) for message in waiting(connection, lock=True)]
    connection.execute(
        update(webhooks).where(webhooks.c.id.in_([it.webhook for it in messages])).values(due=lease)
    )
    return messages


def settle(connection: Connection, message: Message, error: str | None) -> None:
    """Move the cursor on, or have the message sent again later.

    A gateway whose lease has passed does neither.
    """
    is_held = (webhooks.c.id == message.webhook) & (webhooks.c.due == message.lease)
    if (failures := connection.scalar(select(webhooks.c.failures).where(is_held))) is None:
        return
    values: dict[str, Any] = {"failures": 0, "due": 0, _CURSORS[message.kind].name: max(message.events)}
    if error:
        wait = min(FIRST_BACK_OFF * 2 ** min(failures, 30), LONGEST_BACK_OFF)
        values = {"failures": failures + 1, "due": clock.now(connection) + wait}
    connection.execute(update(webhooks).where(is_held).values(**values, error=error))


def _next(connection: Connection, webhook: Row[Any], kind: EventKind) -> Message | None:
    if kind not in webhook.events:
        return None
    clearance = Clearance(clearance_of(webhook.labels))
    events: Mapping[int, Record]
    if kind is EventKind.JOBS_ENDED:
        events = jobs.ended_after(connection, clearance, webhook.last_ending, EVENTS_AT_ONCE)
    else:
        events = changes.read_changes(connection, clearance, webhook.last_change, 0, EVENTS_AT_ONCE)
    return Message(webhook.id, webhook.url, webhook.secret, kind, events, 0) if events else None
