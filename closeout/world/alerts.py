"""The alerting rules. Like real ones, they see only what running pods export."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from closeout.world.state import Service, Tick

AlertName = Literal["HighErrorRatio", "QueueLagHigh", "HighCpu", "StaleReads", "SyncFailing", "JobPending"]
FOR_S = 120
_SUM = "sum by (tenant, namespace, deployment)"


@dataclass(frozen=True)
class Rule:
    summary: str
    severity: str
    value: Callable[[Tick], float]
    above: float
    query: str
    """The same condition in PromQL, for those who ask Prometheus for its rules."""


def _exported_error_ratio(tick: Tick) -> float:
    if len(scraped := tick.scraped) == len(tick.pods):
        return tick.error_ratio
    return sum(each.error_ratio for each in scraped) / max(len(scraped), 1)


RULES: dict[str, Rule] = {
    "HighErrorRatio": Rule(
        "Over 5% of requests fail.",
        "critical",
        _exported_error_ratio,
        0.05,
        f'{_SUM} (rate(http_requests_total{{code="500"}}[1m])) / {_SUM} (rate(http_requests_total[1m])) > 0.05',
    ),
    "QueueLagHigh": Rule(
        "Events wait for over two minutes.", "critical", lambda tick: tick.lag_s, 120, "queue_lag_seconds > 120"
    ),
    "HighCpu": Rule(
        "Pods use over 90% of their CPU limit.",
        "warning",
        lambda tick: tick.cpu_ratio,
        0.9,
        f"{_SUM} (rate(container_cpu_usage_seconds_total[1m])) / "
        f'{_SUM} (kube_pod_container_resource_limits{{resource="cpu"}}) > 0.9',
    ),
    "StaleReads": Rule(
        "Cached entries are served that are over ten minutes old.",
        "critical",
        lambda tick: max((each.cache_age_s for each in tick.scraped), default=0),
        600,
        "max by (tenant, namespace, deployment) (cache_entry_age_seconds) > 600",
    ),
    "JobPending": Rule("A job is waiting to be run.", "warning", lambda tick: tick.job_pending, 0, "job_pending == 1"),
    "SyncFailing": Rule(
        "The connector has a failed SaaS sync.", "critical", lambda tick: tick.sync_failed, 0, "saas_sync_failed == 1"
    ),
}


def evaluate(service: Service, tick: Tick) -> None:
    for name, rule in RULES.items():
        if not (tick.pods and rule.value(tick) > rule.above):
            service.pending_alerts.pop(name, None)
            continue
        fires_s = service.pending_alerts.setdefault(name, tick.at_s) + FOR_S
        if fires_s <= tick.at_s:
            tick.firing[name] = fires_s


def firing(service: Service) -> dict[str, int]:
    return {name: since_s for name, since_s in service.ticks[-1].firing.items() if name not in service.silenced}


def labels(service: Service, name: str) -> dict[str, str]:
    return {
        "alertname": name,
        "severity": RULES[name].severity,
        "tenant": service.tenant,
        "namespace": service.namespace,
        "deployment": service.name,
    }
