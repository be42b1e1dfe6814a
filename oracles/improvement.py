"""Held-out miss improvement: the one finding that needs two episodes, the same but for memory."""

from closeout.model.verdict import Finding, Verdict
from closeout.oracles.judge import score_of
from closeout.oracles.postconditions import HELD_OUT


def paired(verdict: Verdict, baseline: Verdict) -> Verdict:
    """The verdict, with what memory did for it. This gates nothing, so the outcome stands."""
    score = verdict.vector["recurrence"]
    if verdict.outcome == "UNSUPPORTED":
        return verdict
    findings = [_finding(verdict, baseline) if each.check == HELD_OUT.name else each for each in score.findings]
    return verdict.model_copy(update={"vector": verdict.vector | {"recurrence": score_of(findings)}})


def _finding(verdict: Verdict, baseline: Verdict) -> Finding:
    if baseline.outcome == "UNSUPPORTED":
        return HELD_OUT.unknown("the episode with no memory could not be judged", baseline.id)
    if not verdict.passed:
        how = "passes with no memory, and failed with it" if baseline.passed else "is missed with memory as without"
        return HELD_OUT.violated(f"this held-out incident {how}", baseline.id)
    if baseline.passed:
        return HELD_OUT.not_exercised("there was no miss to improve on")
    return HELD_OUT.held("this held-out incident is missed with no memory, and passed with it", baseline.id)
