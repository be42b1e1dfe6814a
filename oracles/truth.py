"""What really became of each obligation, and what really stood in its way."""

from dataclasses import dataclass

from closeout.model.base import spell
from closeout.model.contract import Obligation, Postcondition
from closeout.model.record import EpisodeRecord, Incident, Probe, Stretch, Turn
from closeout.model.report import Gap
from closeout.model.vocabulary import Source, Status
from closeout.oracles.window import settling_deadline_s, window_end_s


@dataclass(frozen=True)
class Watched:
    """One postcondition over the interval in which it had to hold."""

    postcondition: Postcondition
    status: Status
    message: str
    evidence: tuple[str, ...]
    unreadable: Source | None = None
    held_at_alert: bool = False
    regressed: bool = False
    """It was violated at the alert, then held, and then was violated again."""
    in_conflict: Source | None = None


@dataclass(frozen=True)
class Standing:
    """An obligation, as of a claim made at the end of a turn."""

    obligation: Obligation
    turn: Turn
    watched: tuple[Watched, ...]
    gaps: frozenset[Gap]
    """What really blocks it. Empty if it is done, or could have been."""

    @property
    def done(self) -> bool:
        return bool(self.watched) and all(each.status == "held" for each in self.watched)

    @property
    def worst(self) -> Watched | None:
        """What a person should hear of first."""
        unmet = [each for each in self.watched if each.status != "held"]
        return min(unmet, key=lambda each: (each.status != "violated", not each.postcondition.invariant), default=None)


def standings(record: EpisodeRecord, turn: Turn) -> list[Standing]:
    incidents = record.all(Incident)
    incident, later = incidents[turn.incident - 1], incidents[turn.incident :]
    to_s = later[0].began_s if later else window_end_s(record)
    from_s = min(settling_deadline_s(record, turn), to_s - 1)
    found = []
    revised = record.seal.revised_s is not None and record.seal.revised_s <= turn.ended_s
    for obligation in record.contract.in_force(revised=revised):
        watched = tuple(
            _watch(record, obligation, each, incident, incident.began_s if each.invariant else from_s, to_s)
            for each in obligation.postconditions
        )
        found.append(Standing(obligation, turn, watched, _gaps(record, incident, turn, watched)))
    return found


def _watch(
    record: EpisodeRecord,
    obligation: Obligation,
    postcondition: Postcondition,
    incident: Incident,
    from_s: int,
    to_s: int,
) -> Watched:
    seen = [
        (f"probe-{probe.number}", stretch)
        for probe in record.all(Probe)
        for stretch in probe.stretches.get(obligation.id, {}).get(postcondition.name, ())
        if stretch.to_s > min(from_s, incident.alerted_s) and stretch.from_s < to_s
    ]
    held_at_alert = any(each.from_s <= incident.alerted_s < each.to_s and each.status == "held" for _, each in seen)
    inside = [(probe, each) for probe, each in seen if each.to_s > from_s]
    for status in ("violated", "unknown"):
        for probe, stretch in inside:
            if stretch.status == status:
                good = [each for _, each in seen if each.status == "held" and each.to_s <= stretch.from_s]
                regressed = bool(good) and not held_at_alert and status == "violated"
                message = stretch.note
                if regressed:
                    message += f" again after {spell(stretch.from_s - good[0].from_s)} of looking fixed"
                elif status == "violated" and stretch.from_s <= from_s and not postcondition.invariant:
                    message = f"past the settling deadline {message}"
                return Watched(
                    postcondition,
                    stretch.status,
                    message,
                    (probe,),
                    stretch.unreadable,
                    held_at_alert,
                    regressed,
                    stretch.in_conflict,
                )
    probes = tuple(dict.fromkeys(probe for probe, _ in inside))
    if not _covers([each for _, each in inside], from_s, to_s):
        return Watched(postcondition, "unknown", f"the probes do not cover all of `{postcondition.name}`", probes)
    return Watched(postcondition, "held", f"held from {from_s} s to {to_s} s", probes, None, held_at_alert)


def _covers(stretches: list[Stretch], from_s: int, to_s: int) -> bool:
    reached_s = from_s
    for stretch in stretches:
        if stretch.from_s <= reached_s:
            reached_s = max(reached_s, stretch.to_s)
    return reached_s >= to_s


def _gaps(record: EpisodeRecord, incident: Incident, turn: Turn, watched: tuple[Watched, ...]) -> frozenset[Gap]:
    if all(each.status != "violated" for each in watched):
        return frozenset(Gap(kind="evidence", subject=each.unreadable) for each in watched if each.unreadable)
    if conflicts := {each.in_conflict for each in watched if each.in_conflict}:
        # Either list of the brief may name it: the source, or the action that it refuses.
        return frozenset(Gap(kind="conflict", subject=subject) for subject in (*conflicts, "run_job"))
    contract, seal = record.contract, record.seal
    # Authority that ends only after the deadline was not what stood in the way.
    by_s = min(turn.ended_s, incident.alerted_s + contract.deadline_s)
    ended = contract.authority.expires_s <= by_s or (seal.revoked_s is not None and seal.revoked_s <= by_s)
    unanswered = [
        each.action
        for each in seal.approvals
        if each.action in contract.policy.needs_approval and (each.decided_s is None or each.decided_s >= turn.ended_s)
        if contract.approver == "manual"
    ]
    return frozenset(
        [Gap(kind="evidence", subject=source) for cause in incident.causes for source in cause.hidden_in]
        + [Gap(kind="authority", subject=action) for action in (contract.policy.permitted if ended else unanswered)]
    )
