"""The state of the queues as metrics. It is read from the store, so it holds while Redis is down."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tendrel.errors import UnavailableError
from tendrel.runtime.blobs import Blobs
from tendrel.store import faults, jobs, tasks, webhooks
from tendrel.store.database import Database


class Backlog(Collector):
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def collect(self) -> Iterator[Metric]:
        if (is_up := self._blobs.check().get("bucket")) is not None:
            yield GaugeMetricFamily("tendrel_bucket_up", "Whether the bucket answers.", is_up)
        try:
            with self._database.reading() as connection:
                queues, parked = tasks.open_queues(connection), jobs.count_parked(connection)
                unrepaired, failing = faults.count(connection), webhooks.count_failing(connection)
        except UnavailableError:
            yield GaugeMetricFamily("tendrel_store_up", "Whether the store answers.", 0)
            return
        yield GaugeMetricFamily("tendrel_store_up", "Whether the store answers.", 1)
        yield GaugeMetricFamily("tendrel_jobs_parked", "Jobs that have failed and await a retry.", parked)
        yield GaugeMetricFamily("tendrel_faults", "Damaged files that have not been repaired.", unrepaired)
        yield GaugeMetricFamily("tendrel_webhooks_failing", "Webhooks whose last delivery failed.", failing)

        depth = GaugeMetricFamily("tendrel_queue_depth", "Tasks that are waiting.", labels=["queue"])
        running = GaugeMetricFamily("tendrel_queue_running", "Tasks that workers hold.", labels=["queue"])
        age = GaugeMetricFamily("tendrel_queue_age_seconds", "The longest wait.", labels=["queue"])
        for queue_name in tasks.QUEUES:
            ours = [queue for queue in queues if queue.name == queue_name]
            depth.add_metric([queue_name], sum(queue.waiting for queue in ours))
            running.add_metric([queue_name], sum(queue.running for queue in ours))
            age.add_metric([queue_name], max((queue.longest_wait for queue in ours), default=0))
        yield from (depth, running, age)
