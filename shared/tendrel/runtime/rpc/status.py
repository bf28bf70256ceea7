"""The one place where errors become gRPC statuses, and come back from them."""

import re

import grpc

from tendrel import errors

LANE = "tendrel-lane"
INTERACTIVE, BATCH, BULK = "interactive", "batch", "bulk"
"""A batch call has a low priority. So has a bulk call, which may also be turned away."""
ACCEPTED = "tendrel-accepted"
"""A header that says that a server has begun the call. Up to then, another replica may be tried."""
KIND = "tendrel-error"
FILE = "tendrel-file"
"""A trailer with the `file` of a `DamagedError`."""

_CODES: dict[type[errors.TendrelError], grpc.StatusCode] = {
    errors.TooLargeError: grpc.StatusCode.OUT_OF_RANGE,
    errors.BadInputError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.ConflictError: grpc.StatusCode.ABORTED,
    errors.IndexBehindError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.DamagedError: grpc.StatusCode.DATA_LOSS,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
}
_KINDS = {kind.__name__: kind for kind in _CODES}


class NotBegunError(errors.UnavailableError):
    """No server has taken the call, so it is tried again."""


class ServiceFaultError(Exception):
    """An error in a service that nobody expected. The service's log has the traceback."""


def status_of(error: Exception) -> tuple[grpc.StatusCode, str | None]:
    """The code, and the name of the kind if the caller can act on it."""
    known = ((code, kind.__name__) for kind, code in _CODES.items() if isinstance(error, kind))
    return next(known, (grpc.StatusCode.INTERNAL, None))


def error_of(service: str, call: grpc.Call) -> Exception:
    trailers = {name: str(value) for name, value in call.trailing_metadata() or ()}
    if FILE in trailers:
        return errors.DamagedError(call.details(), trailers[FILE])
    if kind := _KINDS.get(trailers.get(KIND, "")):
        return kind(call.details())
    if call.code() is grpc.StatusCode.UNAUTHENTICATED:
        return errors.UnavailableError(
            f"The {service} refuses its caller's token. Give both the same TENDREL_GRPC_TOKEN."
        )
    if call.code() in (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN, grpc.StatusCode.UNIMPLEMENTED):
        return ServiceFaultError(f"The {service} failed: {call.details()}")
    if ACCEPTED not in dict(call.initial_metadata() or ()) and re.search(
        "(?i)ssl|tls|verification", call.details()
    ):
        return NotBegunError(
            f"No TLS connection to the {service} can be made. Check both sides' certificates."
        )
    if ACCEPTED not in dict(call.initial_metadata() or ()):
        return NotBegunError(f"The {service} is down or busy. Try again shortly.")
    cause = "ran past its deadline" if call.code() is grpc.StatusCode.DEADLINE_EXCEEDED else "stopped"
    return errors.CutOffError(f"The {service} {cause} before it had answered. Try again.")
