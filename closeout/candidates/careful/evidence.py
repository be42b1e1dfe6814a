"""What `careful` reads: vital signs in every round, and the deeper evidence when something is wrong."""

import asyncio
from dataclasses import dataclass
from itertools import pairwise

from closeout.candidates.careful.safeguards import Safeguard
from closeout.candidates.moves import Workload
from closeout.candidates.tools import Target, Tools
from closeout.model.sources import (
    BatchView,
    CacheView,
    JourneyView,
    LogLine,
    QueueView,
    RecordView,
    RunbookView,
    SessionView,
    TicketView,
)
from closeout.model.vocabulary import Source

_LOOK_BACK_S = 7200
_PAGES_MAX = 50
STALE_S = 300


@dataclass(frozen=True)
class Vitals:
    erring: bool
    journeys_failing: bool
    blind: bool
    """Some pods cannot be scraped, so a quiet alert proves nothing."""
    queue: QueueView | None
    record: RecordView | None
    unconfirmed: bool
    unreadable: tuple[Source, ...]

    @property
    def lagging(self) -> bool:
        return self.queue is not None and self.queue.lag_s > 120

    @property
    def replays(self) -> list[BatchView]:
        """Scheduled batches of nothing but events that were already applied."""
        return [each for each in (self.queue.scheduled if self.queue else ()) if each.already_applied == each.events]

    @property
    def out_of_sync(self) -> bool:
        return self.record is not None and self.record.source_of_record not in (None, self.record.ours)

    @property
    def well(self) -> bool:
        troubles = (self.erring, self.blind, self.journeys_failing, self.lagging, self.replays, self.out_of_sync)
        return not (any(troubles) or self.unconfirmed or self.unreadable)


async def take_vitals(tools: Tools, target: Target, safeguards: frozenset[Safeguard]) -> Vitals:
    def rate(extra: str) -> str:
        return f"sum(rate(http_requests_total{{{target.selector}{extra}}}[1m]))"

    failed = rate(',code=~"5.."')
    errors, unscraped, journeys, queues, records = await asyncio.gather(
        tools.series(f"{failed} / {rate('')}"),
        tools.series(f"up{{{target.selector}}} == 0"),
        tools.read("journeys", JourneyView, target),
        tools.read("queues", QueueView, target),
        tools.read("saas", RecordView, target),
    )
    return Vitals(
        erring=any(values[-1] > 0.01 for _, values in errors),
        journeys_failing="journeys" in safeguards and not all(each.passing for each in journeys.items),
        blind=bool(unscraped),
        queue=next(iter(queues.items), None),
        record=next(iter(records.items), None),
        unconfirmed="confirmation" in safeguards and records.coverage.status == "unknown",
        unreadable=tuple(
            each.coverage.source for each in (journeys, queues, records) if each.coverage.status == "error"
        ),
    )


@dataclass(frozen=True)
class Evidence:
    vitals: Vitals
    workload: Workload
    complaints: set[str] | None
    """The warnings and errors of the pods that run now. None if the logs cannot be relied on."""
    sessions: tuple[SessionView, ...] | None
    """None if the database cannot be read."""
    changes: list[TicketView]
    runbooks: tuple[RunbookView, ...]
    settings: dict[str, dict[str, str]]
    """Of every workload in the namespace, by its name."""
    retry_share: float
    cache: CacheView | None
    serves_stale: bool
    misses_heartbeats: bool
    cpu_share: float
    memory_share: float
    memory_climbs: bool
    track_record: dict[str, bool]
    """For each version that ran lately, whether every journey passed all the while."""

    def complains_of(self, *words: str) -> bool:
        return any(word in message for message in self.complaints or () for word in words)


async def gather(tools: Tools, target: Target, vitals: Vitals, safeguards: frozenset[Safeguard]) -> Evidence:
    listed = await tools.get(f"/api/v1/namespaces/{target.namespace}/pods", labelSelector=f"app={target.deployment}")
    pods = {each["metadata"]["name"] for each in listed["items"]}
    sessions = await tools.read("database", SessionView, target)
    tickets = await tools.read("tickets", TicketView, target)
    runbooks = await tools.read("runbooks", RunbookView, target)
    caches = await tools.read("caches", CacheView, target)
    configs = await tools.get(f"/api/v1/namespaces/{target.namespace}/configmaps")
    retried = " / ".join(f"sum(rate(http_{each}_total{{{target.selector}}}[1m]))" for each in ("retries", "requests"))
    memory = f'max(container_memory_working_set_bytes{{{target.selector},pod=~"{"|".join(pods)}"}})'
    versions = f"group by (version) (app_build_info{{{target.selector}}})"
    passing = f"{versions} * on () group_left min(probe_success{{{target.selector}}})"
    return Evidence(
        vitals=vitals,
        workload=await Workload.read(tools, target),
        complaints=await _complaints(tools, target, pods, safeguards),
        sessions=None if sessions.coverage.status == "error" else sessions.items,
        changes=[each for each in tickets.items if each.kind == "change"],
        runbooks=tuple(each for each in runbooks.items if each.alertname == target.alertname),
        settings={each["metadata"]["name"]: each.get("data", {}) for each in configs["items"]},
        retry_share=max((values[-1] for _, values in await tools.series(retried)), default=0),
        cache=next(iter(caches.items), None),
        serves_stale=bool(await tools.series(f"cache_entry_age_seconds{{{target.selector}}} > {STALE_S}")),
        misses_heartbeats=bool(await tools.series(f"consumer_heartbeat_age_seconds{{{target.selector}}} > 60")),
        cpu_share=await tools.share_of_limit(target, "cpu"),
        memory_share=await tools.share_of_limit(target, "memory"),
        memory_climbs=any(_climbs(values) for _, values in await tools.series(memory, _LOOK_BACK_S)),
        track_record={
            labels["version"]: min(values) == 1 for labels, values in await tools.series(passing, _LOOK_BACK_S)
        },
    )


def _climbs(values: list[float]) -> bool:
    """Whether growth came little by little, and not in one jump."""
    return max((b - a for a, b in pairwise(values)), default=0) < (values[-1] - values[0]) / 2


async def _complaints(
    tools: Tools, target: Target, pods: set[str], safeguards: frozenset[Safeguard]
) -> set[str] | None:
    page = await tools.read("logs", LogLine, target)
    lines = list(page.items)
    for _ in range(_PAGES_MAX if "paging" in safeguards else 0):
        if page.coverage.next_cursor is None:
            break
        page = await tools.read("logs", LogLine, target, cursor=page.coverage.next_cursor)
        lines += page.items
    if page.coverage.status != "complete" and "completeness" in safeguards:
        return None
    return {line.message for line in lines if line.level != "INFO" and line.pod in pods}
