"""API keys. A secret has 256 random bits, so one round of SHA-256 is enough to keep it at rest."""

import hashlib
import secrets
import time

from sqlalchemy import Connection, bindparam, insert, select, update

from tendrel.errors import NotFoundError
from tendrel.records import Key, NewKey
from tendrel.requests import KeyRequest
from tendrel.store.schema import keys

_VALID = select(keys).where(
    keys.c.digest == bindparam("digest"),
    keys.c.revoked_at.is_(None),
    keys.c.expires_at.is_(None) | (keys.c.expires_at > bindparam("now")),
)
_ANY = select(keys.c.id).limit(1)


def create_key(connection: Connection, asked: KeyRequest) -> NewKey:
    identifier = secrets.token_hex(6)
    secret = f"tendrel_{identifier}_{secrets.token_urlsafe(32)}"
    row = asked.model_dump() | {"id": identifier, "created_at": time.time(), "revoked_at": None}
    row["expires_at"] = asked.expires_at and asked.expires_at.timestamp()
    connection.execute(insert(keys).values(digest=_digest(secret), **row))
    return NewKey(secret=secret, **row)


def find_key(connection: Connection, secret: str) -> Key | None:
    row = connection.execute(_VALID, {"digest": _digest(secret), "now": time.time()}).mappings().first()
    return Key(**row) if row else None


def has_keys(connection: Connection) -> bool:
    """Revoked and expired keys count, since the end of the last key must not open the library."""
    return connection.scalar(_ANY) is not None


def list_keys(connection: Connection) -> list[Key]:
    return [Key(**row) for row in connection.execute(select(keys).order_by(keys.c.created_at)).mappings()]


def revoke_key(connection: Connection, identifier: str) -> Key:
    row = keys.c.id == identifier
    connection.execute(update(keys).where(row, keys.c.revoked_at.is_(None)).values(revoked_at=time.time()))
    if not (found := connection.execute(select(keys).where(row)).mappings().first()):
        raise NotFoundError("There is no key with that id. List the keys to see their ids.")
    return Key(**found)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
