"""Figures for Prometheus. Labels hold only route patterns, statuses, and the names of tenants and sources."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from ragtrail.api.hosting import Host
from ragtrail.results.serving.server import Figures
from ragtrail.server.load.lanes import Lane

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, host: Host, lanes: Sequence[Lane]) -> None:
        self._host, self._lanes = host, lanes
        self._registry = registry = CollectorRegistry()
        self._requests = Counter("ragtrail_requests", "HTTP requests.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "ragtrail_request_seconds", "Time to a response's end.", ["route"], buckets=_BUCKETS, registry=registry
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def exposition(self, tenant: str | None = None) -> bytes:
        """One `tenant` of several gets only its own figures: the server's would tell of the others' traffic."""
        return generate_latest(self._registry if tenant is None else _OfTenants(self._host.figures([tenant])))

    def collect(self) -> Iterator[Metric]:
        figures = self._host.figures()
        yield _gauge("lane_load", "Work running or queued.", ["lane"], [(each.name, each.load) for each in self._lanes])
        broken = [(figures.is_configuration_broken,)]
        yield _gauge("configuration_broken", "1 while ragtrail.yaml cannot be used.", [], broken)
        yield from _OfTenants(figures).collect()


class _OfTenants:
    def __init__(self, figures: Figures) -> None:
        self._figures = figures

    def collect(self) -> Iterator[Metric]:
        for name, field, meaning in (
            ("source_fresh", "fresh", "1 if the source synced within its fresh_within."),
            ("documents", "documents", "Documents served."),
            ("problem_files", "problem_files", "Files listed with a problem."),
        ):
            rows = [(each.tenant, each.source, getattr(each, field)) for each in self._figures.sources]
            yield _gauge(name, meaning, ["tenant", "source"], rows)
        rows = [(each.tenant, each.status, each.count) for each in self._figures.answers_last_hour]
        yield _gauge("answers_last_hour", "Answers by any door.", ["tenant", "status"], rows)


def _gauge(name: str, meaning: str, labels: list[str], rows: Sequence[Sequence[object]]) -> Metric:
    gauge = GaugeMetricFamily(f"ragtrail_{name}", meaning, labels=labels)
    for *values, number in rows:
        gauge.add_metric([str(value) for value in values], float(number))  # type: ignore[arg-type]
    return gauge
