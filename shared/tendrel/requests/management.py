"""Keys, webhooks and the method."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    AwareDatetime,
    Field,
    UrlConstraints,
)

from tendrel.options import (
    EventKind,
    KeyScope,
    Profile,
)
from tendrel.requests.base import AccessLabel, Label, Request


def _check_future(moment: datetime) -> datetime:
    if moment <= datetime.now(UTC):
        raise ValueError(f"{moment:%Y-%m-%d %H:%M %Z} has passed already")
    return moment


def _check_receiver(url: AnyHttpUrl) -> AnyHttpUrl:
    if url.username or url.password:
        raise ValueError(
            "a webhook's URL may hold no password, since it is listed. Check the signature instead"
        )
    return url


class KeyRequest(Request):
    """An API key to make."""

    name: Annotated[Label, Field(min_length=1, max_length=200)]
    """Whose key it is, or what it is for."""
    scope: KeyScope = KeyScope.READ
    """What it may do."""
    labels: Annotated[list[AccessLabel], Field(max_length=1000)] = []
    """The access labels that it may see besides `public`."""
    expires_at: Annotated[AwareDatetime, AfterValidator(_check_future)] | None = None
    """From when on it is refused, with a time zone. By default it does not expire."""


class WebhookRequest(Request):
    """An address to which the gateway is to post events."""

    url: Annotated[AnyHttpUrl, UrlConstraints(max_length=2000), AfterValidator(_check_receiver)]
    """Where to post them."""
    events: Annotated[list[EventKind], Field(min_length=1)] = list(EventKind)
    """The kinds of event to post."""
    labels: Annotated[list[AccessLabel], Field(max_length=1000)] = []
    """The access labels of the works that it is told of besides `public`."""


class MethodRequest(Request):
    """What is given is set. A library takes a profile or terms only before its first book."""

    profile: Profile | None = None
    """The method by which parallels are found."""
    terms: list[Label] | None = None
    """The compounds that count as one word."""
    aliases: bool | None = None
    """Whether the spellings of a canon's number, such as `T8` and `T0008`, name one work."""
