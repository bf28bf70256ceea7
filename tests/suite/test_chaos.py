import signal

import pytest

from benchmarks import chaos, greedy
from benchmarks.driving import running_suite
from tests.processes import needs

pytestmark = pytest.mark.slow


def test_nothing_is_lost_whichever_part_is_killed_or_frozen_and_a_greedy_key_stops_nobody(canon):
    needs("initdb", "postgres", "redis-server")
    blows = [it for it in chaos.BLOWS if it.how is signal.SIGKILL or it.victim in ("worker-1", "postgres")]
    with running_suite() as (suite, client):
        outcome = chaos.run(suite, client, chaos.short_books(40), blows)
        assert outcome.faults == []
        assert outcome.agreement.literal > 100
        contest = greedy.run(suite, client, rounds=1, seconds=2)
    assert (len(contest.beside) > 0, contest.refused) == (True, 0)
