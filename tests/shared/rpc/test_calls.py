"""Real servers and channels on loopback, around a tokeniser whose behaviour each test sets."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from tendrel import logs
from tendrel.contracts import Tokenizer
from tendrel.errors import BadInputError, CutOffError, IndexBehindError, TooLargeError, UnavailableError
from tendrel.rpc.client import BULK, INTERACTIVE, Replicas
from tendrel.rpc.server import BULK_CALLS, Server
from tendrel.rpc.status import ServiceFaultError
from tendrel_tokenizer.service import TokenizerService
from tests.processes import eventually


class Watched(TokenizerService):
    """It notes each call's request id, and holds on to the text "wait" until it is released."""

    def __init__(self):
        self.calls, self.released, self.error = [], threading.Event(), None

    def tokenize(self, texts, terms=()):
        self.calls.append(logs.request_id.get())
        if texts == ["wait"]:
            self.released.wait(60)
        if self.error:
            raise self.error
        return super().tokenize(texts, terms)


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
    monkeypatch.setattr("tendrel.rpc.client.PING_MS", 500)
    serving = "from tendrel.contracts import Tokenizer; from tendrel.rpc.server import Server; " + (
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
