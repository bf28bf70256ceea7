from benchmarks import chaos
from tests.processes import needs


def test_every_book_ends_done_once_whichever_part_is_killed(canon):
    needs("initdb", "postgres", "redis-server")
    outcome = chaos.run(chaos.short_books(35), kills=len(chaos.VICTIMS))
    assert outcome.faults == []
    assert outcome.agreement.literal > 100
