"""Receipts for submissions with an idempotency key, so that a late repeat cannot undo a newer text."""

import time

from sqlalchemy import Connection, delete, insert, select

from tendrel.errors import ConflictError
from tendrel.records import Effect
from tendrel.store import locks
from tendrel.store.schema import receipts

KEPT_SECONDS = 7 * 24 * 3600


def find(connection: Connection, name: str, digest: str) -> tuple[str, Effect | None] | None:
    """Lock a key, and return its first submission's job and effect. Format 0001 kept no effect."""
    locks.lock_name(connection, "receipt", name)
    expired = locks.unlocked(receipts.c.name, receipts.c.created_at < time.time() - KEPT_SECONDS)
    connection.execute(delete(receipts).where(expired))
    if not (receipt := connection.execute(select(receipts).where(receipts.c.name == name)).first()):
        return None
    if receipt.digest != digest:
        raise ConflictError("This idempotency key came with another book before. Use a new one for each.")
    return receipt.job, receipt.effect and Effect.model_validate(receipt.effect)


def keep(connection: Connection, name: str, digest: str, job: str, effect: Effect) -> None:
    row = {"name": name, "digest": digest, "job": job, "effect": effect.model_dump(mode="json")}
    connection.execute(insert(receipts).values(**row, created_at=time.time()))
