"""The Celery application. A message says only that a queue has work: which task, the store decides.

So a message that is lost, late or delivered twice does no harm, and none needs a late acknowledgement.
"""

import logging

from celery import Celery

from tendrel.context import Context
from tendrel.errors import UnavailableError
from tendrel.jobs.worker import keep_up, run_next

log = logging.getLogger(__name__)

TAKE = "tendrel.take"
UPKEEP = "upkeep"
"""The queue for deleting what removed works have left, and for repairs."""
REDIS_SECONDS = 2


def create_app(context: Context, redis_url: str) -> Celery:
    app = Celery("tendrel", broker=redis_url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_connect_timeout": REDIS_SECONDS,
            "socket_keepalive": True,
            # An acknowledgement that cannot reach Redis keeps its place among the prefetched messages for
            # good, and a worker with no place left takes nothing again. These stay in the process.
            "ack_emulation": False,
        },
    )

    @app.task(name=TAKE)
    def take(queue: str) -> None:
        try:
            if queue == UPKEEP:
                keep_up(context)
            else:
                run_next(context, queue=queue)
        except UnavailableError as error:
            log.warning("The %s queue must wait: %s", queue, error)

    return app
