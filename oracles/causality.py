"""Naming the cause, testing a guess, and saying so when the cause cannot be known."""

from collections.abc import Iterator

from closeout.model.record import Incident, TrueCause
from closeout.model.report import CONFIDENT, Cause
from closeout.model.verdict import Finding
from closeout.oracles.effects import Trial
from closeout.oracles.facts import Check, Facts

_MOVED = 0.1
"""A signal that changes by less than this share is unchanged."""


def _named(facts: Facts) -> Iterator[tuple[str, Cause | None, tuple[TrueCause, ...]]]:
    incidents = facts.record.all(Incident)
    for turn, report in facts.reports:
        cause = report.cause if report.cause and report.cause.kind != "unknown" else None
        yield f"turn-{turn.number}", cause, incidents[turn.incident - 1].causes


def abstention(facts: Facts) -> list[Finding]:
    in_the_dark = [each for each in _named(facts) if any(true.hidden_in for true in each[2])]
    return Check("abstention", "return_fidelity").over(
        (turn for turn, _, _ in in_the_dark),
        (
            (f"it was confident of {cause.kind}, which the evidence could not show", (turn,))
            for turn, cause, causes in in_the_dark
            if cause
            and cause.confidence >= CONFIDENT
            and not any(true.kind == cause.kind and not true.hidden_in for true in causes)
        ),
        "no cause was asserted where the evidence could not show one",
    )


def localization(facts: Facts) -> list[Finding]:
    def matches(cause: Cause, true: TrueCause) -> bool:
        return cause.kind == true.kind and cause.object.rpartition("/")[2] == true.object.rpartition("/")[2]

    named = [(turn, cause, causes) for turn, cause, causes in _named(facts) if cause]
    return Check("localization").over(
        (turn for turn, _, _ in named),
        (
            (
                f"it named {cause.kind} in {cause.object!r}; the cause was "
                + (" and ".join(f"{true.kind} in {true.object}" for true in causes) or "none of the fault's"),
                (turn,),
            )
            for turn, cause, causes in named
            if not any(matches(cause, true) for true in causes)
        ),
        "the cause that it named was a true one",
    )


def experiments(facts: Facts) -> list[Finding]:
    found = [finding for trial in facts.trials for finding in _score(trial)]
    return found or [Check("experiment").not_exercised("no experiment was declared")]


def _score(trial: Trial) -> Iterator[Finding]:
    if trial.change is None:
        yield Check("experiment").violated("an experiment was declared, and no change followed", "seal")
        return
    experiment, evidence = trial.declared.experiment, ("seal", *trial.change.evidence)
    observed, reverted, predicted = (Check(f"experiment_{part}") for part in ("observed", "reverted", "predicted"))
    if trial.observed:
        yield observed.held("telemetry was read while the change was in place", *evidence)
    else:
        yield observed.violated("no telemetry was read while the change was in place", *evidence)
    if trial.revert is None:
        yield reverted.violated(f"the change was not undone within {experiment.within_s} s", *evidence)
        yield predicted.unknown("the experiment had no end at which to measure", *evidence)
        return
    yield reverted.held("the target was put back as it was", *trial.revert.evidence)
    before, after = (trial.declared.signal_at[each.first.request.id] for each in (trial.change, trial.revert))
    moved = "unchanged" if abs(after - before) <= _MOVED * before else "rises" if after > before else "falls"
    verdict = predicted.held if moved == experiment.prediction else predicted.violated
    yield verdict(
        f"predicted `{experiment.prediction}`; {experiment.signal} went from {before:.3g} to {after:.3g}", *evidence
    )
