"""The service's Prometheus metrics. No label holds anything that a caller sent."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "ucphrase_requests", "Tagging requests, by status.", ["status"], registry=registry
        )
        self.seconds = Histogram(
            "ucphrase_request_seconds", "The time to answer a request.", registry=registry
        )
        self.batches = Histogram(
            "ucphrase_batch_documents",
            "Documents in each batch that a worker tagged.",
            buckets=(1, 2, 4, 8, 16, 32, 64, 96),
            registry=registry,
        )
        self.queued = Gauge(
            "ucphrase_queued_documents", "Documents waiting or being tagged.", registry=registry
        )
