"""A worker's process. It only calls services and the store, so its pool is one of threads."""

from collections.abc import Sequence

from celery import signals

from tendrel.context import Context
from tendrel.errors import BadInputError
from tendrel.store.tasks import QUEUES
from tendrel_worker.app import UPKEEP, create_app
from tendrel_worker.dispatcher import Dispatcher

ALL_QUEUES = (*QUEUES, UPKEEP)


def work(context: Context, redis_url: str, queues: Sequence[str], concurrency: int) -> None:
    """Run until SIGTERM, and then finish the tasks in hand."""
    if unknown := set(queues).difference(ALL_QUEUES):
        raise BadInputError(f"There is no queue {unknown.pop()!r}. Choose from {', '.join(ALL_QUEUES)}.")
    queues = list(queues or ALL_QUEUES)
    app = create_app(context, redis_url)
    dispatcher = Dispatcher(context, app, queues)
    signals.task_postrun.connect(dispatcher.wake)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace the JSON handler
    dispatcher.start()
    app.Worker(
        queues=queues,
        pool="threads",
        concurrency=concurrency,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
