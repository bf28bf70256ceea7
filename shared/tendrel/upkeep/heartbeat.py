"""Holding a lease for as long as some work takes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from tendrel.errors import UnavailableError
from tendrel.store.database import Database
from tendrel.store.tasks import LEASE_SECONDS


@contextmanager
def heartbeat(database: Database, renew: Callable[[Connection], None]) -> Iterator[None]:
    """Call `renew` four times in the length of a lease, until the block ends."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(LEASE_SECONDS / 4):
            with suppress(UnavailableError), database.writing_rows() as connection:
                renew(connection)

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield
    finally:
        ended.set()
        heart.join()
