"""Who is asking, and so what they may see and do."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from tendrel.errors import ForbiddenError, UnauthorisedError
from tendrel.library import Library
from tendrel.options import KeyScope
from tendrel.store.access import Labels, clearance_of

HOW = "Send an API key as `Authorization: Bearer KEY`; the command reads it from TENDREL_KEY."


@dataclass(frozen=True)
class Caller:
    key: str | None
    """The id of its key."""
    scope: KeyScope | None
    clearance: Labels

    def may(self, scope: KeyScope) -> bool:
        return self.scope is not None and self.scope.includes(scope)

    def require(self, scope: KeyScope) -> None:
        if self.may(scope):
            return
        if self.key:
            raise ForbiddenError(f"This needs a key with the {scope} scope, and this one has {self.scope}.")
        raise UnauthorisedError(f"This needs a key with the {scope} scope. {HOW}")


OWNER = Caller(None, KeyScope.ADMIN, None)
"""Whoever is at the machine of a library without keys."""
READER = Caller(None, KeyScope.READ, clearance_of(()))
ANONYMOUS = Caller(None, None, frozenset())


def identify(library: Library, headers: Headers, *, is_local: bool, public_reading: bool) -> Caller:
    """`is_local` says that the gateway listens on loopback alone."""
    if authorization := headers.get("authorization"):
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() == "bearer" and (key := library.find_key(secret.strip())):
            return Caller(
                key.id, key.scope, None if key.scope is KeyScope.ADMIN else clearance_of(key.labels)
            )
    if is_local and not library.has_keys():
        _refuse_other_sites(headers)
        return OWNER
    if authorization:
        raise UnauthorisedError(f"This key is unknown, has expired or has been revoked. {HOW}")
    return READER if public_reading else ANONYMOUS


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refuse_other_sites(headers: Headers) -> None:
    """A page elsewhere may send requests here, or rebind a name of its own to this machine."""
    host = headers.get("host", "")
    try:
        is_ours = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        is_ours = False
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    is_followed_link = headers.get("sec-fetch-dest") == "document"  # a form's post has an Origin too
    if (
        not is_ours
        or headers.get("origin", f"http://{host}") != f"http://{host}"
        or (is_foreign and not is_followed_link)
    ):
        raise ForbiddenError(
            "This library has no API keys, so it answers only its own pages and programs on its own machine. "
            "Make a key with `tendrel keys create` to open it to others."
        )
