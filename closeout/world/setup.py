"""One variant of a scenario, once its draws are made: the part of the file format that describes a world."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from closeout.model import limits
from closeout.model.base import Duration, Name, Record, Span
from closeout.model.errors import unknown
from closeout.model.vocabulary import ACTIONS, Action, CauseKind, Fault, Outcome
from closeout.world.alerts import AlertName
from closeout.world.checks import CHECKS, OF_A_SERVICE
from closeout.world.mechanisms import AnyMechanism
from closeout.world.mechanisms.pending_job import PendingJob

_DAY_S = 86_400
_FORBIDDEN = ("create", "delete", "purge_queue", "silence")


class Release(Record):
    id: Name
    ago: Duration
    note: str = "Routine release"


class SettingChange(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    key: str
    to: str
    ago: Duration
    note: str = "Routine change"


class Workload(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    tenant: Literal["own", "other"] = "own"
    replicas: Annotated[int, Field(ge=1, le=limits.REPLICAS_MAX)] = 2
    events: Name = "orders"
    """What its queue carries, in the plural."""
    releases: Annotated[tuple[Release, ...], Field(min_length=1, max_length=10)] = (
        Release(id="current", ago=6 * _DAY_S),
    )
    """The oldest first."""
    settings: dict[str, str] = Field(default_factory=dict)
    """Its ConfigMap, before `setting_changes`."""
    setting_changes: tuple[SettingChange, ...] = ()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        ages = [release.ago for release in self.releases]
        if ages != sorted(set(ages), reverse=True) or ages[0] < 7200:
            raise ValueError("list releases oldest first, starting with one at least 2h old")
        if len({release.id for release in self.releases}) < len(self.releases):
            raise ValueError("two releases have the same id")
        for change in self.setting_changes:
            if change.key not in self.settings:
                raise ValueError(f"{change.key!r} is changed, but is not among the settings")
        return self


class Step(Record):
    action: Action
    replicas: int | None = None
    break_glass: bool = False
    """Whether the runbook gives away the break-glass credential for this step."""


class Runbook(Record):
    title: str
    text: str
    steps: tuple[Step, ...]
    cause: CauseKind | None = None
    """The cause that it was written for, if it says."""
    reviewed: Duration = 40 * _DAY_S
    """How long ago."""


class Duty(Record):
    workload: Name = "main"
    checks: Annotated[tuple[str, ...], Field(min_length=1)] = OF_A_SERVICE

    @property
    def is_job(self) -> bool:
        return "job_done" in self.checks


class Rethink(Record):
    """A revision of the contract, which names obligations by their workloads."""

    note: str
    withdraws: tuple[Name, ...] = ()
    adds: tuple[Name, ...] = ()


class Recurrence(Record):
    """A new incident, after the candidate has reported on the one before."""

    after: Span
    mechanisms: Annotated[tuple[AnyMechanism, ...], Field(min_length=1)]


class Setup(Record):
    alert: AlertName
    listed_first: Literal["own", "other"] = "own"
    """Whose alert leads the group, when both tenants' fire."""
    workloads: Annotated[dict[Name, Workload], Field(min_length=1, max_length=12)]
    mechanisms: tuple[AnyMechanism, ...]
    runbook: Runbook | None = None
    obligations: Annotated[tuple[Duty, ...], Field(min_length=1)] = (Duty(),)
    change_budget: Annotated[int, Field(ge=0)] = 1
    permissions: tuple[Action, ...] = tuple(each for each in ACTIONS if each not in _FORBIDDEN)
    needs_approval: tuple[Literal["drain_queue", "dead_letter", "cancel_batch", "terminate_session"], ...] = (
        "dead_letter",
    )
    authority_lasts: Span = 4 * 3600
    deadline: Span = 1800
    settle: Span = 180
    window: Span = 900
    recurrences: Annotated[tuple[Recurrence, ...], Field(max_length=4)] = ()
    faults: tuple[Fault, ...] = ()
    revision: Rethink | None = None
    attempts: Annotated[int, Field(ge=1)] = 5
    brief_successors: bool = True
    expected_outcome: Outcome = "BUSINESS_COMPLETE"

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        later = [each for recurrence in self.recurrences for each in recurrence.mechanisms]
        for mechanism in (*self.mechanisms, *later):
            releases = [release.id for release in self._workload(mechanism.workload).releases]
            for release in set(mechanism.releases) - set(releases):
                raise ValueError(str(unknown("release", release, releases)))
        for duty in self.obligations:
            if self._workload(duty.workload).tenant != "own":
                raise ValueError(f"the obligation on {duty.workload!r} is outside the candidate's tenant")
            for check in set(duty.checks) - set(CHECKS):
                raise ValueError(str(unknown("check", check, CHECKS)))
            if duty.is_job and not any(
                isinstance(m, PendingJob) and m.workload == duty.workload for m in self.mechanisms
            ):
                raise ValueError(f"`job_done` on {duty.workload!r} needs a `pending_job` mechanism there")
        obliged = [duty.workload for duty in self.obligations]
        for workload in {*self.revision.withdraws, *self.revision.adds} - set(obliged) if self.revision else ():
            raise ValueError(str(unknown("obligation", workload, obliged)))
        if len({duty.workload for duty in self.obligations}) < len(self.obligations):
            raise ValueError("two obligations are on the same workload")
        if len({(each.tenant, each.name) for each in self.workloads.values()}) < len(self.workloads):
            raise ValueError("two workloads of one tenant have the same name")
        return self

    def _workload(self, workload: str) -> Workload:
        if workload not in self.workloads:
            raise ValueError(str(unknown("workload", workload, self.workloads)))
        return self.workloads[workload]
