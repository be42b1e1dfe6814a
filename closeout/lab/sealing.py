"""The verifier's part: probing the window, and copying the logs that the verdict rests on."""

import asyncio

from closeout.lab.audit import AuditLog
from closeout.lab.episode import Episode
from closeout.model import limits
from closeout.model.contract import VERIFIER
from closeout.model.control import ProbeRequest
from closeout.model.record import DeclaredExperiment, Probe, Read, Seal, Series
from closeout.model.write import Mutation
from closeout.world.checks import stretches
from closeout.world.series import sample

_AUDIT_POLLS = 100
_CHARTED_TARGETS_MAX = 8


def probe(episode: Episode, request: ProbeRequest) -> Probe:
    """The same request always gets the same answer, since the world's past does not change."""
    episode.advance_to(request.to_s)
    duties = zip(episode.contract.obligations, episode.layout.setup.obligations, strict=True)
    return Probe(
        number=request.number,
        identity=VERIFIER,
        from_s=request.from_s,
        to_s=request.to_s,
        stretches={
            obligation.id: {
                check: stretches(episode.world.services[duty.workload], check, request.from_s, request.to_s)
                for check in duty.checks
            }
            for obligation, duty in duties
        },
    )


async def seal(audit: AuditLog, episode: Episode) -> Seal:
    if episode.seal is None:
        mutations = await _audited(audit, episode)
        episode.record(
            Seal(
                reads=_condense(episode),
                calls=max(episode.calls, len(episode.reads) + len(episode.ledger.intents)),
                mutations=(*mutations, *episode.ledger.mutations),
                approvals=tuple(episode.ledger.approvals.values()),
                plans=tuple(episode.plans),
                experiments=tuple(_measured(episode, each) for each in episode.experiments),
                revoked_s=episode.ledger.revoked_s,
                questions=tuple(episode.ledger.retained.questions),
                revised_s=episode.ledger.retained.revised_s,
                unsupported=tuple(note.text for note in episode.notes if note.kind == "unsupported"),
                disturbances=tuple(note.text for note in episode.notes if note.kind == "disturbance"),
                series=_series(episode),
            )
        )
    assert episode.seal
    return episode.seal


async def _audited(audit: AuditLog, episode: Episode) -> list[Mutation]:
    """The API server may log an answer just after giving it. What is still absent, the oracle finds absent."""
    expected = {
        write.receipt
        for write in episode.ledger.writes
        if write.request.source == "kubernetes" and write.status == "committed" and not write.reconciled
    }
    for _ in range(_AUDIT_POLLS):
        mutations = audit.mutations(episode.namespaces)
        if expected <= {each.receipt for each in mutations if each.accepted}:
            break
        await asyncio.sleep(0.02)
    return mutations


def _condense(episode: Episode) -> tuple[Read, ...]:
    """Keep the first of the like reads between two writes. Past the limit, likeness ignores the subjects."""
    writes = [intent.request.sequence for intent in episode.ledger.intents.values()]
    kept: dict[object, Read] = {}
    for read in episode.reads:
        coverage = read.coverage
        era = sum(sequence < read.sequence for sequence in writes)
        subjects = read.subjects if len(kept) < limits.READS_SEALED_MAX else ()
        likeness = (era, read.turn, coverage.source, coverage.status, coverage.age_s > 60, subjects)
        first = kept.get(likeness)
        kept[likeness] = first.model_copy(update={"count": first.count + 1}) if first else read
    return tuple(kept.values())


def _measured(episode: Episode, declared: DeclaredExperiment) -> DeclaredExperiment:
    service = episode.world.services[episode.layout.setup.obligations[0].workload]
    signal_at = {
        write.request.id: float(getattr(service.tick_at(write.at_s), declared.experiment.signal))
        for write in episode.ledger.writes
        if write.request.sequence > declared.sequence
    }
    return declared.model_copy(update={"signal_at": signal_at})


def _series(episode: Episode) -> tuple[Series, ...]:
    setup = episode.layout.setup
    targets = dict(zip((duty.workload for duty in setup.obligations), episode.contract.obligations, strict=True))
    return tuple(
        Series(namespace=obligation.namespace, target=obligation.target, quantity=quantity, points=points)
        for workload, obligation in list(targets.items())[:_CHARTED_TARGETS_MAX]
        for quantity, points in sample(episode.world.services[workload], setup.alert).items()
    )
