"""Keeping Redis in step with the store: a message for each task that is ready.

Every worker runs this. It compares the two and makes up the difference, so it does not matter whether a task
is new, was accepted while Redis was down, has lost its message, or has outlived its lease.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Collection

from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from tendrel.context import Context
from tendrel.errors import UnavailableError
from tendrel.jobs.worker import needs_upkeep
from tendrel.runtime import metrics
from tendrel.store import tasks
from tendrel.store.properties import has_old_tokens
from tendrel_worker.app import REDIS_SECONDS, TAKE, UPKEEP

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
SHORTEST_PAUSE = 0.02
UPKEEP_SECONDS = 5
MOST_MESSAGES = 64
"""In one queue. They are topped up faster than workers can take them."""


class Dispatcher(threading.Thread):
    def __init__(self, context: Context, app: Celery, queues: Collection[str]) -> None:
        super().__init__(name="dispatcher", daemon=True)
        self._context, self._app, self._queues = context, app, queues
        self._redis = Redis.from_url(
            app.conf.broker_url, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS
        )
        self._woken, self._next_upkeep = threading.Event(), 0.0

    def wake(self, **_: object) -> None:
        self._woken.set()

    def run(self) -> None:
        while True:
            pause = SHORTEST_PAUSE
            try:
                self.dispatch()
            except (RedisError, OperationalError, UnavailableError) as error:
                metrics.BROKER_FAILURES.inc(not isinstance(error, UnavailableError))
                log.warning("Tasks cannot be sent: %s", error)
                pause = REDIS_SECONDS
            except Exception:
                log.exception("Sending tasks failed")
                pause = REDIS_SECONDS
            time.sleep(pause)
            self._woken.wait(POLL_SECONDS)
            self._woken.clear()

    def dispatch(self) -> None:
        with self._context.database.autocommit() as connection:
            queues = [] if has_old_tokens(connection) else tasks.ready(tasks.open_queues(connection))
        wanted: Counter[str] = Counter()
        for queue in queues:
            wanted[queue.name] += 1 if queue.stage in tasks.INDEXING else queue.due
        if time.monotonic() > self._next_upkeep:
            self._next_upkeep = time.monotonic() + UPKEEP_SECONDS
            wanted[UPKEEP] = needs_upkeep(self._context)
        for queue_name in self._queues:
            held: object = self._redis.llen(queue_name)
            assert isinstance(held, int)
            for _ in range(min(wanted[queue_name], MOST_MESSAGES) - held):
                self._app.send_task(TAKE, [queue_name], queue=queue_name, retry=False)
