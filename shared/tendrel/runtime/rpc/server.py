"""A gRPC server for any of the contracts. A handler only unpacks, calls the service, and packs."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import NoneType
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from tendrel.errors import BadInputError, DamagedError
from tendrel.runtime import deadlines, logs, metrics, notices
from tendrel.runtime.deadlines import AbandonedError, Deadline
from tendrel.runtime.rpc import security, status
from tendrel.runtime.rpc.wire import HEAD_BYTES, Call, calls_of, service_of
from tendrel.runtime.threads import CORES, in_background

log = logging.getLogger(__name__)

BULK_CALLS = max(16, 2 * CORES)
"""More are turned away, to another replica or back to the queue, so that searches always find a thread."""
THREADS = BULK_CALLS + 64
WATCH_SECONDS = 5.0
GRACE_SECONDS = 25
"""For calls in hand at a stop: less than the 30 s after which Kubernetes kills."""

_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", HEAD_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
    # Clients look their address up again when a connection ends, and so come to know new replicas.
    ("grpc.max_connection_age_ms", 60_000),
]


class Server:
    def __init__(
        self,
        services: Mapping[type, object],
        address: str,
        token: str | None = None,
        tls: grpc.ServerCredentials | None = None,
    ) -> None:
        """Start serving each object as its contract."""
        checks: list[grpc.ServerInterceptor] = [security.TokenCheck(token)] if token else []
        self._server = grpc.server(ThreadPoolExecutor(THREADS), interceptors=checks, options=_OPTIONS)
        self._health, self._bulk = health.HealthServicer(), threading.Semaphore(BULK_CALLS)
        self._stopped = threading.Event()
        names = [service_of(contract).full_name for contract in services]
        for name, (contract, service) in zip(names, services.items(), strict=True):
            handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
                call.name: grpc.stream_stream_rpc_method_handler(
                    partial(self._handle, f"{contract.__name__}/{call.name}", call, getattr(service, method))
                )
                for method, call in calls_of(contract).items()
            }
            self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
            self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection(
            [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server
        )
        try:
            self.port = (
                self._server.add_secure_port(address, tls) if tls else self._server.add_insecure_port(address)
            )
        except RuntimeError as error:
            advice = "Check that the key is the certificate's, or choose" if tls else "Choose"
            raise BadInputError(f"{address} cannot be opened. {advice} another --host or --port.") from error
        self._server.start()

    def watch(self, name: str, answers: Callable[[], bool]) -> None:
        """Keep probing a server that this service needs, and report it in health checks and metrics."""

        def probe() -> None:
            while True:
                is_up, statuses = answers(), health_pb2.HealthCheckResponse
                self._health.set(name, statuses.SERVING if is_up else statuses.NOT_SERVING)
                metrics.DEPENDENCY_UP.labels(name).set(is_up)
                if self._stopped.wait(WATCH_SECONDS):
                    return

        threading.Thread(target=probe, daemon=True).start()

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        """Take no more calls, and finish those in hand."""
        self._stopped.set()
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()

    def _handle(
        self,
        name: str,
        call: Call,
        method: Callable[..., Any],
        stream: Iterator[bytes],
        rpc: grpc.ServicerContext,
    ) -> Iterator[bytes]:
        headers = {key: str(value) for key, value in rpc.invocation_metadata()}
        lane = next(
            (it for it in (status.BULK, status.BATCH) if it == headers.get(status.LANE)), status.INTERACTIVE
        )
        is_bulk, started = lane == status.BULK, time.perf_counter()
        if is_bulk and not self._bulk.acquire(blocking=False):
            metrics.RPC_REQUESTS.labels(name, lane, grpc.StatusCode.RESOURCE_EXHAUSTED.name).inc()
            rpc.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "Too many bulk calls.")

        code, answer = grpc.StatusCode.OK, iter(list[bytes]())
        with logs.on_behalf_of(logs.id_or_new(headers.get(logs.HEADER))):
            try:
                answer = _answer(call, method, stream, rpc, lane)
            except (grpc.RpcError, AbandonedError):
                code = grpc.StatusCode.CANCELLED
            except Exception as error:
                code = _report(rpc, name, error)
            finally:
                if is_bulk:
                    self._bulk.release()
            seconds = time.perf_counter() - started
            metrics.RPC_REQUESTS.labels(name, lane, code.name).inc()
            metrics.RPC_SECONDS.labels(name, lane).observe(seconds)
            log.info("%s %s", name, code.name, extra={"lane": lane, "seconds": round(seconds, 3)})
        rpc.set_code(code)
        return answer


def _answer(
    call: Call, method: Callable[..., Any], stream: Iterator[bytes], rpc: grpc.ServicerContext, lane: str
) -> Iterator[bytes]:
    rpc.send_initial_metadata(((status.ACCEPTED, "1"),))
    work, deadline = partial(method, **call.unpack_request(stream)), Deadline()
    # gRPC ends a call when its time is up or its caller has gone, whose stream may end as if it were whole.
    if not (rpc.add_callback(deadline.abandon) and rpc.is_active()):
        raise grpc.RpcError
    if call.result is NoneType:  # so it is made for what it changes
        deadline.lift()
    with deadlines.under(deadline), notices.collecting() as told:
        result = work() if lane == status.INTERACTIVE else in_background(work)
    if told:
        rpc.set_trailing_metadata(((notices.HEADER, notices.to_header(told)),))
    return call.pack_response(result)


def _report(rpc: grpc.ServicerContext, name: str, error: Exception) -> grpc.StatusCode:
    code, kind = status.status_of(error)
    if kind and isinstance(error, DamagedError) and error.file:
        rpc.set_trailing_metadata(((status.KIND, kind), (status.FILE, error.file)))
    elif kind:
        rpc.set_trailing_metadata(((status.KIND, kind),))
    else:
        log.exception("%s failed", name)
    # gRPC drops a call whose trailers pass 8 KB.
    rpc.set_details((str(error) if kind else f"{type(error).__name__}: {error}")[:500])
    return code
