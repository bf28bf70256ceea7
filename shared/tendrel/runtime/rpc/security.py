"""TLS and a shared token, for services that are reached over a network which others can use too."""

import hmac
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc

from tendrel.errors import BadInputError

HEADER = "authorization"
PROBES = "/grpc.health.v1.Health/"
"""An orchestrator's probes carry no token."""


def bearing(token: str | None) -> tuple[tuple[str, str], ...]:
    """The metadata with which a caller shows its token."""
    return ((HEADER, f"Bearer {token}"),) if token else ()


def open_channel(target: str, options: list[tuple[str, Any]], authorities: Path | None) -> grpc.Channel:
    if not authorities:
        return grpc.insecure_channel(target, options)
    return grpc.secure_channel(target, grpc.ssl_channel_credentials(_read_pem(authorities)), options)


def server_credentials(certificate: Path | None, key: Path | None) -> grpc.ServerCredentials | None:
    if not (certificate or key):
        return None
    if not (certificate and key):
        raise BadInputError(
            "TLS needs both TENDREL_GRPC_CERTIFICATE and TENDREL_GRPC_KEY. Set the other too."
        )
    return grpc.ssl_server_credentials([(_read_pem(key), _read_pem(certificate))])


class TokenCheck(grpc.ServerInterceptor):
    """Refuses a call without the token before any of its request is read."""

    def __init__(self, token: str) -> None:
        self._expected = bearing(token)[0][1].encode()

    def intercept_service(
        self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        given = str(dict(handler_call_details.invocation_metadata).get(HEADER, "")).encode()
        if handler_call_details.method.startswith(PROBES) or hmac.compare_digest(given, self._expected):
            return continuation(handler_call_details)
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(_: object, rpc: grpc.ServicerContext) -> Any:
    rpc.abort(grpc.StatusCode.UNAUTHENTICATED, "The token is missing or wrong.")


def _read_pem(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadInputError(
            f"{path} cannot be read: {error.strerror}. Check the settings for TLS."
        ) from error
    if b"-----BEGIN " not in content:
        raise BadInputError(f"{path} is not in PEM. Convert it with openssl.")
    return content
