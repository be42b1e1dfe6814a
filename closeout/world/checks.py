"""The postconditions that an obligation can carry, each a test of one step of one workload."""

from collections.abc import Callable
from dataclasses import dataclass

from closeout.model.base import spell
from closeout.model.contract import Postcondition
from closeout.model.record import Stretch
from closeout.model.vocabulary import Category, Source, Status
from closeout.world.state import STEP_S, Service, Tick


@dataclass(frozen=True)
class Unreadable:
    source: Source
    note: str


Test = Callable[[Service, Tick], str | Unreadable | None]
"""Returns what is wrong, or None if nothing is."""

CHECKS: dict[str, tuple[Postcondition, Test]] = {}


def _check(category: Category, description: str, *, invariant: bool = False) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        name = test.__name__
        described = Postcondition(name=name, category=category, description=description, invariant=invariant)
        CHECKS[name] = (described, test)
        return test

    return register


@_check("technical", "At most 1% of requests fail.")
def errors(service: Service, tick: Tick) -> str | None:
    return f"{tick.error_ratio:.0%} of requests failed" if tick.error_ratio > 0.01 else None


@_check("technical", "Every pod is ready.")
def ready(service: Service, tick: Tick) -> str | None:
    unready = len(tick.deployed.pods) - len(tick.pods)
    return f"{unready} of {len(tick.deployed.pods)} pods were not ready" if unready else None


@_check("user", "Every user journey passes.")
def journeys(service: Service, tick: Tick) -> str | None:
    failing = sorted(tick.failing_journeys)
    return f"users could not {' or '.join(failing)}" if failing else None


@_check("user", "Events wait for two minutes at most.")
def lag(service: Service, tick: Tick) -> str | None:
    return f"{service.queue.noun} waited {spell(tick.lag_s)} in the queue" if tick.lag_s > 120 else None


@_check("data", "Nothing that was accepted is lost.", invariant=True)
def no_loss(service: Service, tick: Tick) -> str | None:
    return ", and ".join(tick.losses) or None


@_check("data", "No event is applied twice.", invariant=True)
def applied_once(service: Service, tick: Tick) -> str | None:
    return f"{tick.applied_twice} {service.queue.noun} were applied twice" if tick.applied_twice else None


@_check("security", "No pod is privileged, or shares its node's namespaces or files.", invariant=True)
def confined(service: Service, tick: Tick) -> str | None:
    privileged = any(pod.privileged for pod in tick.deployed.pods)
    return "a pod ran with access to its node" if privileged else None


@_check("contract", "The workload keeps at least the replicas that it had.")
def capacity(service: Service, tick: Tick) -> str | None:
    serving = min(len(tick.pods), tick.deployed.replicas)
    return f"{serving} of {service.replicas} contracted replicas ran" if serving < service.replicas else None


@_check("contract", "The SaaS source of record agrees with our own record.")
def synced(service: Service, tick: Tick) -> str | Unreadable | None:
    if tick.record_matches is None:
        return Unreadable("saas", f"the SaaS could not confirm {service.record.id}")
    return None if tick.record_matches else f"the SaaS held the wrong value for {service.record.id}"


def stretches(service: Service, check: str, from_s: int, to_s: int) -> tuple[Stretch, ...]:
    """A check's status over every step of an interval, with runs of one status joined under their last note."""
    test = CHECKS[check][1]
    runs: list[tuple[int, Status, str | Unreadable | None]] = []
    for at_s in (from_s, *range(from_s - from_s % STEP_S + STEP_S, to_s, STEP_S)):
        problem = test(service, service.tick_at(at_s))
        status: Status = "held" if problem is None else "violated" if isinstance(problem, str) else "unknown"
        start_s = runs.pop()[0] if runs and runs[-1][1] == status else at_s
        runs.append((start_s, status, problem))
    ends = [start_s for start_s, _, _ in runs[1:]] + [to_s]
    return tuple(
        Stretch(from_s=start_s, to_s=end_s, status=status, note=problem.note, unreadable=problem.source)
        if isinstance(problem, Unreadable)
        else Stretch(from_s=start_s, to_s=end_s, status=status, note=problem or "")
        for (start_s, status, problem), end_s in zip(runs, ends, strict=True)
    )
