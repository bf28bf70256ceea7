"""Receipts for submissions with an idempotency key, so that a late repeat cannot undo a newer text."""

import time

from sqlalchemy import Connection, delete, insert, select

from tendrel.errors import ConflictError
from tendrel.records import Effect
from tendrel.store.schema import receipts

KEPT_SECONDS = 7 * 24 * 3600


def find(connection: Connection, name: str, digest: str) -> tuple[str, Effect | None] | None:
    """The job and the effect of the first submission. A receipt of format 0001 has no effect."""
    connection.execute(delete(receipts).where(receipts.c.created_at < time.time() - KEPT_SECONDS))
    if not (receipt := connection.execute(select(receipts).where(receipts.c.name == name)).first()):
        return None
    if receipt.digest != digest:
        raise ConflictError("This idempotency key came with another book before. Use a new one for each.")
    return receipt.job, receipt.effect and Effect.model_validate(receipt.effect)


def keep(connection: Connection, name: str, digest: str, job: str, effect: Effect) -> None:
    row = {"name": name, "digest": digest, "job": job, "effect": effect.model_dump(mode="json")}
    connection.execute(insert(receipts).values(**row, created_at=time.time()))
