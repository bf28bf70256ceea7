"""Real servers and channels on loopback, around a tokeniser whose behaviour each test sets."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from tendrel.contracts import SeedIndex, Tokenizer
from tendrel.errors import BadInputError, CutOffError, IndexBehindError, TooLargeError, UnavailableError
from tendrel.runtime import deadlines, logs, notices
from tendrel.runtime.deadlines import AbandonedError, Deadline
from tendrel.runtime.rpc.client import BULK, INTERACTIVE, Replicas
from tendrel.runtime.rpc.server import BULK_CALLS, Server
from tendrel.runtime.rpc.status import ServiceFaultError
from tendrel.runtime.rpc.wire import calls_of
from tendrel.runtime.threads import CORES, in_background, is_background, parallel_map
from tendrel_tokenizer.service import TokenizerService
from tests.processes import eventually


class Watched(TokenizerService):
    """It notes each call's request id, and holds on to the text "wait" until it is released."""

    def __init__(self):
        self.calls, self.released, self.error = [], threading.Event(), None

    def tokenize(self, texts, terms=(), language=None):
        self.calls.append(logs.request_id.get())
        if texts == ["wait"]:
            self.released.wait(60)
        if self.error:
            raise self.error
        return super().tokenize(texts, terms, language)


@pytest.fixture
def start():
    started = []

    def replica(port=0):
        service = Watched()
        service.server = Server({Tokenizer: service}, f"127.0.0.1:{port}")
        service.address = f"127.0.0.1:{service.server.port}"
        started.append(service)
        return service

    yield replica
    for service in started:
        service.released.set()
        service.server.stop(0)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(BULK_CALLS) as threads:
        yield threads


def client(*services, lane=INTERACTIVE):
    return Replicas("tokenizer", ",".join(service.address for service in services), lane).stub(Tokenizer)


def test_a_book_past_the_message_limit_crosses_both_ways(start, tokenize):
    text = "如是我聞，一時佛在。" * 200_000
    [tokens] = client(start()).tokenize([text], terms=["如是"])
    assert all(
        (tokens.arrays()[name] == local).all() for name, local in tokenize(text, ["如是"]).arrays().items()
    )


def test_a_server_offers_health_and_reflection(start):
    service = start()
    replicas = Replicas("tokenizer", service.address, INTERACTIVE)
    assert replicas.is_serving()
    with grpc.insecure_channel(service.address) as channel:
        described = ProtoReflectionDescriptorDatabase(channel)
        assert "tendrel.v1.Tokenizer" in described.get_services()
        assert described.FindFileContainingSymbol("tendrel.v1.Tokenizer").name == "tendrel/v1/tokenizer.proto"
    service.server.stop()
    assert not replicas.is_serving()


def test_a_port_is_never_shared_in_silence(start):
    with pytest.raises(BadInputError, match="cannot be opened"):
        start(start().server.port)


def test_calls_are_spread_over_replicas_and_avoid_one_that_is_down(start):
    first, second = start(), start()
    tokenizer = client(first, second)
    eventually(lambda: tokenizer.tokenize(["佛"]) and min(len(first.calls), len(second.calls)) >= 5, 20)
    first.server.stop()
    assert all(tokenizer.tokenize(["佛"]) for _ in range(10))


def test_a_call_is_retried_until_its_service_is_back(start, pool):
    (service := start()).server.stop()
    answer = pool.submit(client(service, lane=BULK._replace(first_back_off=0.5)).tokenize, ["佛法"])
    time.sleep(0.3)
    start(service.server.port)
    assert len(answer.result()[0]) == 2


def test_a_service_that_is_down_is_an_outage_and_one_that_dies_is_not(start, pool):
    service = start()
    answer = pool.submit((tokenizer := client(service)).tokenize, ["wait"])
    eventually(lambda: service.calls)
    threading.Thread(target=service.server.stop, args=[0]).start()
    assert isinstance(answer.exception(), CutOffError)
    with pytest.raises(UnavailableError, match="tokenizer is down"):
        tokenizer.tokenize(["佛"])


def test_a_call_has_a_deadline(start):
    with pytest.raises(CutOffError, match="deadline"):
        client(start(), lane=INTERACTIVE._replace(deadline=1)).tokenize(["wait"])


@contextmanager
def serving(contract, method):
    """A client of a service each of whose methods is this one."""
    server = Server({contract: SimpleNamespace(**dict.fromkeys(calls_of(contract), method))}, "127.0.0.1:0")
    try:
        yield Replicas("service", f"127.0.0.1:{server.port}", INTERACTIVE).stub(contract)
    finally:
        server.stop(0)


@pytest.mark.parametrize("seconds", [None, 2], ids=["abandoned", "out of time"])
def test_a_service_stops_between_items_once_its_caller_has_given_up(seconds):
    done, ended, deadline = [], threading.Event(), Deadline(seconds)

    def item(number):
        with deadlines.current().waking((woken := threading.Event()).set):
            if not seconds:
                deadline.abandon()
            done.append(woken.wait(30))

    def tokenize(**_):
        try:
            parallel_map(item, range(10 * CORES))
        finally:
            ended.set()

    with serving(Tokenizer, tokenize) as tokenizer:
        with deadlines.under(deadline), pytest.raises(CutOffError):
            tokenizer.tokenize(["佛"])
        assert ended.wait(20)
    assert 1 <= len(done) <= CORES


def test_a_change_that_a_service_has_begun_runs_to_its_end():
    done, left, deadline = [], threading.Event(), Deadline()

    def remove(revisions):
        deadline.abandon()
        left.wait(30)
        parallel_map(lambda it: time.sleep(0.05) or done.append(it), revisions)

    with serving(SeedIndex, remove) as seeds:
        with deadlines.under(deadline), pytest.raises(AbandonedError):
            seeds.remove(range(10))
        left.set()
        eventually(lambda: len(done) == 10, 20)


def test_a_low_priority_goes_to_the_service_and_its_notices_come_back():
    def tokenize(**_):
        notices.tell(f"燈 {is_background.get()}")
        return []

    with serving(Tokenizer, tokenize) as tokenizer, notices.collecting() as told:
        tokenizer.tokenize([])
        in_background(lambda: tokenizer.tokenize([]))
    assert told == ["燈 False", "燈 True"]


def test_a_stop_finishes_the_calls_in_hand(start, pool):
    service = start()
    answer = pool.submit(client(service).tokenize, ["wait"])
    eventually(lambda: service.calls)
    stopped = pool.submit(service.server.stop)
    eventually(lambda: not Replicas("tokenizer", service.address, INTERACTIVE).is_serving())
    assert not stopped.done()
    service.released.set()
    assert len(answer.result()) == 1


def test_bulk_calls_leave_room_for_a_search(start, pool):
    service = start()
    bulk = client(service, lane=BULK._replace(attempts=2))
    for _ in range(BULK_CALLS):
        pool.submit(bulk.tokenize, ["wait"])
    eventually(lambda: len(service.calls) == BULK_CALLS)
    with pytest.raises(UnavailableError, match="busy"):
        bulk.tokenize(["佛"])
    assert len(client(service).tokenize(["佛"])) == 1
    service.released.set()


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (TooLargeError("太長"), TooLargeError),
        (IndexBehindError("太長"), IndexBehindError),
        (KeyError("太長" * 9999), ServiceFaultError),
    ],
)
def test_errors_keep_their_kind_and_message(start, error, kind):
    (service := start()).error = error
    with pytest.raises(kind, match="太長"):
        client(service).tokenize(["佛"])
    assert len(service.calls) == 1


def test_the_request_id_crosses(start):
    with logs.on_behalf_of("abc-1"):
        client(service := start()).tokenize(["佛"])
    assert service.calls == ["abc-1"]


def test_a_call_to_a_frozen_service_ends(monkeypatch):
    monkeypatch.setattr("tendrel.runtime.rpc.client.PING_MS", 500)
    serving = "from tendrel.contracts import Tokenizer; from tendrel.runtime.rpc.server import Server; " + (
        "from tendrel_tokenizer.service import TokenizerService as It; "
        "print((server := Server({Tokenizer: It()}, '127.0.0.1:0')).port, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", serving], stdin=-1, stdout=-1, text=True) as process:
        try:
            address = f"127.0.0.1:{int(process.stdout.readline())}"
            tokenizer = Replicas("tokenizer", address, INTERACTIVE._replace(deadline=60)).stub(Tokenizer)
            assert tokenizer.tokenize(["佛"])
            process.send_signal(signal.SIGSTOP)
            with pytest.raises((CutOffError, UnavailableError)) as raised:
                tokenizer.tokenize(["佛"])
            assert "deadline" not in str(raised.value)
        finally:
            process.kill()
