"""Services in other processes, behind the same contracts."""

import inspect
import json
import random
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tendrel.runtime import deadlines, logs, notices, threads
from tendrel.runtime.rpc import security, status
from tendrel.runtime.rpc.wire import HEAD_BYTES, calls_of, service_of

T = TypeVar("T")

HEALTH_SECONDS = 1
PING_MS = 10_000


class CallPolicy(NamedTuple):
    """How long a caller can wait."""

    name: str
    deadline: float
    """In seconds, for a call whose request has no deadline of its own."""
    attempts: int
    first_back_off: float


INTERACTIVE = CallPolicy(status.INTERACTIVE, deadline=300, attempts=3, first_back_off=0.025)
BULK = CallPolicy(status.BULK, deadline=3600, attempts=5, first_back_off=0.1)


class Replicas:
    """A channel that takes the replicas at an address in turn, and passes over those that are down."""

    def __init__(
        self,
        name: str,
        address: str,
        lane: CallPolicy,
        token: str | None = None,
        authorities: Path | None = None,
    ) -> None:
        """With the certificates of some `authorities`, it speaks TLS."""
        self._name, self._lane, self._token = name, lane, security.bearing(token)
        options = {
            "service_config": json.dumps({"loadBalancingConfig": [{"round_robin": {}}]}),
            # With gRPC's own retries, a call to a frozen server outlives both the pings and its deadline.
            "enable_retries": 0,
            "max_receive_message_length": HEAD_BYTES,
            "initial_reconnect_backoff_ms": 200,
            "max_reconnect_backoff_ms": 1000,
            "min_reconnect_backoff_ms": 2000,  # which is in fact the time allowed for connecting
            "dns_min_time_between_resolutions_ms": 2000,
            "keepalive_time_ms": PING_MS,
            "keepalive_timeout_ms": PING_MS,
            "http2.ping_timeout_ms": PING_MS,
            "http2.max_pings_without_data": 0,
            "enable_http_proxy": 0,
        }
        if authorities and "," in address:  # a certificate is checked against one name
            options["ssl_target_name_override"] = address.partition(",")[0].strip()
        target = f"ipv4:{address.replace(' ', '')}" if "," in address else f"dns:///{address}"
        named = [(f"grpc.{key}", value) for key, value in options.items()]
        self._channel = security.open_channel(target, named, authorities)

    def stub(self, contract: type[T]) -> T:
        """An instance of the contract, each of whose methods is a call."""
        names = [name for name in vars(contract) if not name.startswith("_")]
        methods = {method: staticmethod(partial(self._call, contract, method)) for method in names}
        remote: type[T] = type(f"Remote{contract.__name__}", (contract,), methods)
        return remote()

    def is_serving(self) -> bool:
        return bool(self.health_of(""))

    def health_of(self, name: str) -> bool | None:
        """Whether a server that the service watches is up.

        None if it watches no such server, or is down itself.
        """
        health: Any = health_pb2_grpc.HealthStub(self._channel)
        try:
            answer = health.Check(health_pb2.HealthCheckRequest(service=name), timeout=HEALTH_SECONDS)
        except grpc.RpcError:
            return None
        return bool(answer.status == health_pb2.HealthCheckResponse.SERVING)

    def _call(self, contract: type, method: str, /, *arguments: object, **named: object) -> object:
        bound = inspect.signature(getattr(contract, method)).bind(None, *arguments, **named)
        bound.apply_defaults()  # a field that is left out would arrive as protobuf's default instead
        values = {name: value for name, value in bound.arguments.items() if name != "self"}
        for attempt in range(self._lane.attempts - 1):
            try:
                return self._attempt(contract, method, values)
            except status.NotBegunError:
                time.sleep(self._lane.first_back_off * 2**attempt * random.uniform(0.8, 1.2))
        return self._attempt(contract, method, values)

    def _attempt(self, contract: type, method: str, values: dict[str, Any]) -> object:
        call = calls_of(contract)[method]
        deadline, lane = deadlines.current(), self._lane.name
        deadline.check()
        if lane == status.INTERACTIVE and threads.is_background.get():
            lane = status.BATCH
        headers = (status.LANE, lane), (logs.HEADER, logs.id_or_new(logs.request_id.get())), *self._token
        path = f"/{service_of(contract).full_name}/{call.name}"
        send: Any = self._channel.stream_stream(path)
        seconds = BULK.deadline if deadline.is_lifted else deadline.remaining() or self._lane.deadline
        answer = send(call.pack_request(values), timeout=seconds, metadata=headers)
        try:
            with deadline.waking(answer.cancel):
                result = call.unpack_response(answer)
            for notice in notices.from_header(dict(answer.trailing_metadata()).get(notices.HEADER)):
                notices.tell(notice)
            return result
        except grpc.RpcError as error:
            deadline.check()
            raise status.error_of(self._name, answer) from error
        finally:
            answer.cancel()
