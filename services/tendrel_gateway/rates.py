"""Rate limits. Gateways count together in Redis, and each by itself where there is none or it is down."""

import math
import time
from contextlib import suppress
from typing import Any

from limits import parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from pydantic import SecretStr

from tendrel.errors import BadInputError

REDIS_SECONDS = 0.25
REST_SECONDS = 5
"""How long Redis is left alone after it has failed."""


class Rates:
    def __init__(self, limit: str, redis_url: SecretStr | None) -> None:
        try:
            self.limit = parse(limit)
        except ValueError as error:
            raise BadInputError(f"TENDREL_RATE_LIMIT is {limit!r}. Write it like 6000/minute.") from error
        self._own = FixedWindowRateLimiter(MemoryStorage())
        self._shared, self._rest_until = None, 0.0
        if redis_url:
            timeouts: dict[str, Any] = {
                "socket_timeout": REDIS_SECONDS,
                "socket_connect_timeout": REDIS_SECONDS,
            }
            self._shared = FixedWindowRateLimiter(
                RedisStorage(redis_url.get_secret_value(), wrap_exceptions=True, **timeouts)
            )

    def wait_for(self, caller: str) -> int:
        """Count a request, and return 0 if it may go on, or else the seconds until one may."""
        if self._shared and time.monotonic() > self._rest_until:
            with suppress(StorageError):
                return self._count(self._shared, caller)
            self._rest_until = time.monotonic() + REST_SECONDS
        return self._count(self._own, caller)

    def _count(self, limiter: FixedWindowRateLimiter, caller: str) -> int:
        if limiter.hit(self.limit, caller):
            return 0
        return max(1, math.ceil(limiter.get_window_stats(self.limit, caller).reset_time - time.time()))
