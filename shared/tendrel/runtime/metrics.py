"""Prometheus metrics. None is labelled with a work, a key or anything else that a caller chooses."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600, 1800)

HTTP_REQUESTS = Counter("tendrel_http_requests", "Requests answered.", ["route", "status"])
HTTP_SECONDS = Histogram("tendrel_http_seconds", "Time to answer.", ["route"], buckets=_SECONDS)

RPC_REQUESTS = Counter("tendrel_rpc_requests", "Calls answered.", ["method", "lane", "code"])
RPC_SECONDS = Histogram("tendrel_rpc_seconds", "Time to answer.", ["method", "lane"], buckets=_SECONDS)

TASKS = Counter("tendrel_tasks", "Attempts: done, failed, deferred or overtaken.", ["stage", "outcome"])
STAGE_SECONDS = Histogram("tendrel_stage_seconds", "Time for a task or a batch.", ["stage"], buckets=_SECONDS)
STAGE_TOKENS = Counter("tendrel_stage_tokens", "Tokens that are through a stage.", ["stage"])
DEPENDENCY_UP = Gauge("tendrel_dependency_up", "Whether a server that a service needs answers.", ["name"])
DAMAGED_FILES = Counter("tendrel_damaged_files", "Stored files that were found missing or changed.")
BROKER_FAILURES = Counter("tendrel_broker_failures", "Times that a worker could not reach Redis.")


def registry_with(*collectors: Collector) -> CollectorRegistry:
    """The metrics of this process, or of all that share PROMETHEUS_MULTIPROC_DIR, and further ones."""
    registry = CollectorRegistry()
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        ProcessCollector(registry=registry)
    else:
        registry.register(REGISTRY)
    for collector in collectors:
        registry.register(collector)
    return registry
