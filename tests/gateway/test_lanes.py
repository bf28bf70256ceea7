"""Shares and turns, in a small lane whose work each test holds and releases."""

import asyncio
from collections import Counter

import pytest

from tendrel.errors import TooManyRequestsError
from tendrel.runtime import deadlines
from tendrel.runtime.deadlines import AbandonedError, Deadline
from tendrel.runtime.threads import is_background
from tendrel_gateway.lanes import Lane, RequestInfo, request_context


class Callers:
    def __init__(self, **options):
        self.lane, self.running = Lane("searches", threads=4, spare=2, waiting=16, **options), []

    async def ask(self, caller, count=1, deadline=None, **options):
        async def request():
            async with self.lane.turn(**options):
                self.running.append((caller, ended := asyncio.Event()))
                await ended.wait()

        with request_context(RequestInfo(caller)), deadlines.under(deadline or Deadline()):
            tasks = [asyncio.create_task(request()) for _ in range(count)]
        await settle()
        return tasks

    async def end_oldest(self):
        self.running.pop(0)[1].set()
        await settle()

    def turns(self):
        return Counter(caller for caller, _ in self.running)


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


def test_a_lone_caller_takes_every_thread_and_a_newcomer_need_not_wait(run):
    run((callers := Callers()).ask("greedy", 20))
    assert callers.turns() == {"greedy": 4}
    run(callers.ask("polite"))
    assert callers.turns() == {"greedy": 4, "polite": 1}


def test_callers_that_all_want_more_end_with_equal_shares(run):
    run((callers := Callers()).ask("first", 20))
    run(callers.ask("second", 8))
    for _ in range(5):
        run(callers.end_oldest())
    assert callers.turns() == {"first": 2, "second": 2}


def test_more_callers_than_threads_are_served_in_turn(run):
    callers, served = Callers(), []
    for caller in "abcdefgh":
        run(callers.ask(caller, 2))
    while callers.running:
        assert len(callers.running) <= 6
        served.append(callers.running[0][0])
        run(callers.end_oldest())
    assert (len(served), set(served[:10])) == (16, set("abcdefgh"))


@pytest.mark.parametrize(("is_heavy", "turns"), [(True, 2), (False, 4)])
def test_only_a_heavy_lane_keeps_a_callers_share_free_between_its_requests(run, is_heavy, turns):
    run((callers := Callers(is_heavy=is_heavy)).ask("polite"))
    run(callers.end_oldest())
    run(callers.ask("greedy", 8))
    assert callers.turns() == {"greedy": turns}


def test_new_callers_do_not_overtake_one_that_is_waiting(run):
    run((callers := Callers()).ask("known"))
    run(callers.end_oldest())
    for caller in (*"abcdef", "known", *"ghi"):
        run(callers.ask(caller))
    run(callers.end_oldest())
    assert callers.running[-1][0] == "known"


def test_a_deadline_that_is_renewed_gives_nobody_a_turn(run):
    run((callers := Callers()).ask("greedy", 4))
    [waiting] = run(callers.ask("greedy", deadline=(deadline := Deadline(0.2))))
    run(asyncio.sleep(0.1))
    deadline.renew()
    run(asyncio.wait([waiting], timeout=10))
    assert (callers.turns(), type(waiting.exception())) == ({"greedy": 4}, AbandonedError)


def test_only_the_caller_past_its_share_is_refused_and_never_in_the_middle_of_a_request(run):
    *accepted, refused = run((callers := Callers()).ask("greedy", 21))
    assert isinstance(refused.exception(), TooManyRequestsError)
    accepted += run(callers.ask("greedy", is_continuation=True)) + run(callers.ask("reader", 8))
    assert not any(task.done() for task in accepted)


def test_an_abandoned_request_leaves_the_queue_and_takes_no_turn(run):
    run((callers := Callers()).ask("greedy", 4))
    waiting = run(callers.ask("greedy", 16, deadline := Deadline()))
    deadline.abandon()
    run(settle())
    assert {type(task.exception()) for task in waiting} == {AbandonedError}
    assert not any(task.done() for task in run(callers.ask("greedy", 16)))
    run(callers.end_oldest())
    assert callers.turns() == {"greedy": 4}


def test_only_one_search_of_a_caller_has_the_usual_priority(run):
    lane = Lane("searches", threads=4, spare=2, waiting=16, is_heavy=True)

    async def priorities(count, **options):
        with request_context(RequestInfo("greedy")):
            return await asyncio.gather(*(lane.run(is_background.get, **options) for _ in range(count)))

    assert run(priorities(3)) == [False, True, True]
    assert run(priorities(1, is_continuation=True)) == [True]
