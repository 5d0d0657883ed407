"""Prometheus metrics, under the names and labels of Text Embeddings Inference."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

_SECONDS = [0.001 * 2**power for power in range(19)]


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, label: str, values: str) -> Counter:
            made = Counter(f"te_request_{name}", meaning, [label], registry=registry)
            for value in values.split():
                made.labels(value)
            return made

        def seconds(name: str, meaning: str) -> Histogram:
            return Histogram(f"te_request_{name}", meaning, buckets=_SECONDS, registry=registry)

        self._count = counter("count", "Requests taken on", "method", "single batch")
        self._success = counter("success", "Requests answered", "method", "single batch")
        self._failure = counter(
            "failure", "Requests failed", "err", "validation batch_size overloaded inference"
        )
        self._duration = seconds("duration", "Seconds in all")
        self.planning = seconds("tokenization_duration", "Seconds finding claims and evidence")
        self.waiting = seconds("queue_duration", "Seconds waiting for other requests")
        self.scoring = seconds("inference_duration", "Seconds in batches")
        self._queue = Gauge("te_queue_size", "Requests in progress", registry=registry)
        sizes = [2**power for power in range(9)]
        self.batches = Histogram(
            "te_batch_next_size", "Claims per batch", buckets=sizes, registry=registry
        )

    @contextmanager
    def request(self, *, batch: bool) -> Iterator[None]:
        method, started = "batch" if batch else "single", time.perf_counter()
        self._count.labels(method).inc()
        with self._queue.track_inprogress():
            yield
        self._success.labels(method).inc()
        self._duration.observe(time.perf_counter() - started)

    def failed(self, cause: str) -> None:
        self._failure.labels(cause).inc()

    def text(self) -> bytes:
        """Less the "_total" and "_created" that the client library adds, and TEI lacks."""
        text = re.sub(rb"(?m)^(?:# \w+ )?\w+_created\b.*\n", b"", generate_latest(self._registry))
        return re.sub(rb"_total\b", b"", text)
