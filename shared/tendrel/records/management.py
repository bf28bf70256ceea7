"""Faults, keys and webhooks."""

from datetime import datetime

from tendrel.options import (
    EventKind,
    KeyScope,
)
from tendrel.records.base import Open, Record


class Fault(Record):
    """Something that is wrong with a stored file."""

    work: str | None
    """The work that it concerns. Null for a model, the tables, or a part of an index that many share."""
    file: str
    """Its path in the library's folder."""
    problem: str
    """What is wrong with the file."""
    remedy: str | None
    """What to do about it. Null once it has been repaired."""
    repaired: bool
    """Whether this run has repaired it."""


class Key(Record):
    """An API key, without its secret."""

    id: str
    """The id by which it can be revoked."""
    name: str
    """Whose key it is, or what it is for."""
    scope: Open[KeyScope]
    """What it may do."""
    labels: list[str]
    """The access labels that it may see besides `public`. An admin key sees all."""
    created_at: datetime
    """When it was made."""
    revoked_at: datetime | None
    """When it was revoked. Null if it has not been."""
    expires_at: datetime | None = None
    """From when on it is refused. Null if it does not expire."""


class NewKey(Key):
    """An API key that has just been made."""

    secret: str
    """What callers send as a bearer token. It is shown only this once."""


class Webhook(Record):
    """An address to which the gateway posts events, and how that is going."""

    id: str
    """The id by which it can be deleted."""
    url: str
    """Where the events are posted."""
    events: list[Open[EventKind]]
    """The kinds of event that are posted."""
    labels: list[str]
    """The access labels of the works that it is told of besides `public`."""
    created_at: datetime
    """When it was made."""
    failures: int
    """How many deliveries have failed since the last one that arrived."""
    error: str | None
    """Why the last delivery failed. Null if it arrived."""


class NewWebhook(Webhook):
    """A webhook that has just been made."""

    secret: str
    """The key with which each delivery is signed, as Standard Webhooks describes.

    It is shown only this once.
    """
