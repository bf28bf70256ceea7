"""Receipts for submissions with an idempotency key, so that a late repeat cannot undo a newer text."""

import time

from sqlalchemy import Connection, delete, insert, select

from tendrel.errors import ConflictError
from tendrel.store.schema import receipts

KEPT_SECONDS = 7 * 24 * 3600


def earlier_job(connection: Connection, name: str, digest: str) -> str | None:
    connection.execute(delete(receipts).where(receipts.c.created_at < time.time() - KEPT_SECONDS))
    receipt = connection.execute(select(receipts).where(receipts.c.name == name)).first()
    if receipt and receipt.digest != digest:
        raise ConflictError("This idempotency key came with another book before. Use a new one for each.")
    return receipt.job if receipt else None


def keep(connection: Connection, name: str, digest: str, job: str) -> None:
    connection.execute(insert(receipts).values(name=name, digest=digest, job=job, created_at=time.time()))
