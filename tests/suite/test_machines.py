import pytest

from benchmarks.machines import lose_a_group, running
from tests.processes import needs
from tests.texts import literal_book, quoting_books


@pytest.mark.slow
def test_a_whole_machine_is_lost_while_books_go_in():
    needs("initdb", "postgres", "redis-server", "minio")
    books = [literal_book(work, text) for work, text in quoting_books(24).items()]
    with running(2) as (machines, client):
        outcome = lose_a_group(machines, client, books)
    assert (outcome.faults, outcome.open_jobs > 0) == ([], True)
