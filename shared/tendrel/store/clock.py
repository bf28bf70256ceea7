"""The time by which leases begin and end. It is the database's, since the machines' own clocks may differ."""

import time

from sqlalchemy import Connection


def now(connection: Connection) -> float:
    """Return the seconds since 1970. SQLite runs in this process, and so has its clock."""
    if connection.dialect.name == "sqlite":
        return time.time()
    # `now()` would be the start of the transaction, which may since have waited long for its lock.
    return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())
