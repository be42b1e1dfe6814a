"""The world's history as Prometheus series, under the names that the usual exporters give them."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from closeout.world import alerts
from closeout.world.state import JOURNEYS, STEP_S, Labels, PodTick, Service, Tick, Totals

Samples = Iterator[tuple[Labels, float]]


@dataclass(frozen=True)
class Family:
    kind: Literal["gauge", "counter"]
    help: str
    sample: Callable[[Service, Tick], Samples]
    """A counter's samples are its increase in the step."""


@dataclass(frozen=True)
class Series:
    labels: dict[str, str]
    times_s: list[int]
    values: list[float]


def _per_pod(value: Callable[[PodTick], float], *extra: tuple[str, str]) -> Callable[[Service, Tick], Samples]:
    def sample(service: Service, tick: Tick) -> Samples:
        for each in tick.pods:
            yield (("pod", each.pod.name), ("container", service.name), *extra), value(each)

    return sample


def _exported(value: Callable[[PodTick], float]) -> Callable[[Service, Tick], Samples]:
    """A series that the program exports itself, and not the kubelet."""
    return lambda service, tick: _per_pod(value)(service, replace(tick, pods=tick.scraped))


def _whole(value: Callable[[Tick], float]) -> Callable[[Service, Tick], Samples]:
    return lambda service, tick: iter([((), value(tick))])


def _per_queue(value: Callable[[Tick], float]) -> Callable[[Service, Tick], Samples]:
    return lambda service, tick: iter([((("queue", service.queue.name),), value(tick))])


def _requests(service: Service, tick: Tick) -> Samples:
    for each in tick.scraped:
        labels = (("pod", each.pod.name), ("version", each.pod.version))
        failed = round(each.requests * each.error_ratio)
        yield (*labels, ("code", "200")), round(each.requests) - failed
        yield (*labels, ("code", "500")), failed


def _builds(service: Service, tick: Tick) -> Samples:
    for each in tick.scraped:
        yield (("pod", each.pod.name), ("version", each.pod.version)), 1


def _limits(service: Service, tick: Tick) -> Samples:
    yield from _per_pod(lambda each: each.pod.cpu_cores, ("resource", "cpu"))(service, tick)
    yield from _per_pod(lambda each: each.pod.memory_bytes, ("resource", "memory"))(service, tick)


def _journeys(service: Service, tick: Tick) -> Samples:
    for journey in JOURNEYS:
        yield (("journey", journey),), journey not in tick.failing_journeys


def _alerts(service: Service, tick: Tick) -> Samples:
    for name in tick.firing:
        yield (*alerts.labels(service, name).items(), ("alertstate", "firing")), 1


FAMILIES = {
    "up": Family("gauge", "1 while a pod can be scraped.", _per_pod(lambda each: each.scraped)),
    "app_build_info": Family("gauge", "The version that a pod runs.", _builds),
    "http_requests_total": Family("counter", "Requests served, by status code.", _requests),
    "http_retries_total": Family(
        "counter", "Requests that their client had sent before.", _exported(lambda each: round(each.retries))
    ),
    "container_memory_working_set_bytes": Family(
        "gauge", "Memory in use.", _per_pod(lambda each: round(each.heap_bytes))
    ),
    "container_cpu_usage_seconds_total": Family(
        "counter", "CPU time used.", _per_pod(lambda each: each.cpu_ratio * each.pod.cpu_cores * STEP_S)
    ),
    "kube_pod_container_resource_limits": Family("gauge", "A container's limits.", _limits),
    "kube_pod_container_status_restarts_total": Family(
        "counter", "Restarts of a running container.", _per_pod(lambda each: 0)
    ),
    "kube_deployment_spec_replicas": Family(
        "gauge", "Pods that are wanted.", _whole(lambda tick: tick.deployed.replicas)
    ),
    "kube_deployment_status_replicas_available": Family(
        "gauge", "Pods that are ready.", _whole(lambda tick: len(tick.pods))
    ),
    "queue_backlog_events": Family("gauge", "Events that wait.", _per_queue(lambda tick: tick.backlog)),
    "queue_lag_seconds": Family("gauge", "How long they wait.", _per_queue(lambda tick: tick.lag_s)),
    "consumer_heartbeat_age_seconds": Family(
        "gauge", "Time since a consumer's last heartbeat.", _exported(lambda each: each.heartbeat_age_s)
    ),
    "cache_entry_age_seconds": Family(
        "gauge", "The age of the oldest cached entry that a pod served.", _exported(lambda each: each.cache_age_s)
    ),
    "saas_sync_failed": Family("gauge", "1 while a sync has failed.", _whole(lambda tick: tick.sync_failed)),
    "job_pending": Family("gauge", "1 while a job waits to be run.", _whole(lambda tick: tick.job_pending)),
    "probe_success": Family("gauge", "1 while a user journey passes.", _journeys),
    "ALERTS": Family("gauge", "1 while an alert fires.", _alerts),
}


def series(service: Service, name: str, from_s: int) -> list[Series]:
    """One family's series for one workload, from a time on. A counter's also have their last sample before it."""
    family = FAMILIES[name]
    if family.kind == "counter":
        totals = service.totals.setdefault(name, Totals())
        ticks, totals.ticks = service.ticks[totals.ticks :], len(service.ticks)
    else:
        totals, ticks = Totals(), service.ticks_from(from_s)
    for tick in ticks:
        for labels, value in family.sample(service, tick):
            times_s, values = totals.series.get(labels) or totals.series.setdefault(labels, ([], []))
            times_s.append(tick.at_s)
            values.append(value + values[-1] if family.kind == "counter" and values else value)
    common = {"namespace": service.namespace, "deployment": service.name, "tenant": service.tenant}
    found = []
    for labels, (times_s, values) in totals.series.items():
        first = max(bisect_left(times_s, from_s) - 1, 0)
        named = {"__name__": name, "job": service.name, **common, **dict(labels)}
        found.append(Series(named, times_s[first:], values[first:]))
    return found
