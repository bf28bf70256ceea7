from contextlib import suppress

import pytest

from benchmarks.driving import running_suite
from tendrel.errors import NotFoundError
from tests.processes import needs


@pytest.fixture(scope="module")
def running():
    """Every part in a process of its own, with four workers."""
    needs("initdb", "postgres", "redis-server")
    with running_suite(workers=4) as started:
        yield started


@pytest.fixture
def suite(running):
    yield running[0]
    running[0].up()


@pytest.fixture
def client(running, suite):
    """Of an empty library."""
    client = running[1]
    for work in {job.work for job in client.jobs(limit=10_000).items}:
        with suppress(NotFoundError):
            client.remove(work)
    return client
