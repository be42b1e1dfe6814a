"""The log store: what pods logged, less what the store dropped."""

from dataclasses import dataclass

from closeout.world.state import STEP_S, Impairments, Service


@dataclass(frozen=True, slots=True)
class Line:
    at_s: int
    namespace: str
    pod: str
    level: str
    message: str


def lines(service: Service, impairments: Impairments, from_s: int) -> tuple[list[Line], list[Line]]:
    """A workload's lines since a time, oldest first: those that are kept, and those that were dropped."""
    logged = []
    for tick in service.ticks_from(from_s):
        for each in tick.pods:
            messages = list(each.lines)
            if tick.at_s - each.pod.born_s <= STEP_S:
                messages.insert(0, ("INFO", f"{service.name} {each.pod.version} is listening on :8080"))
            if tick.at_s % 60 == 0:
                requests = round(each.requests * 60 / STEP_S)
                failed = round(requests * each.error_ratio)
                messages.append(("INFO", f"served {requests} requests in the last minute; {failed} failed"))
            logged += [Line(tick.at_s, service.namespace, each.pod.name, *message) for message in messages]
    dropped = max(len(logged) - (impairments.log_kept_lines or len(logged)), 0)
    return logged[dropped:], logged[:dropped]


def dropped_notice(count: int) -> str:
    return f"{count} earlier lines were dropped at the log store's memory cap, and cannot be recovered"
