"""What came of the held-out experiment, for each source of advice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rich import box
from rich.console import Console
from rich.table import Table

from closeout.candidates.registry import ADVISED, NO_MEMORY
from closeout.memory.episodes import PastEpisode
from closeout.memory.method import Method
from closeout.memory.replay import TOP
from closeout.model.base import Record
from closeout.model.verdict import Verdict
from closeout.model.vocabulary import Variant
from closeout.oracles.postconditions import HELD_OUT
from closeout.report.rates import Rate


class Design(Record):
    learnt_from: tuple[str, ...]
    tested_on: tuple[str, ...]
    seed: int
    learn_seeds: int
    held_out_seeds: int
    distractors: int


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    action: str | None
    """Empty if it changed nothing, and None if the episode could not be judged."""
    advised: tuple[str, ...]
    """The best first."""


class Share(Record):
    count: int
    of: int
    interval: tuple[float, float] | None
    """Wilson's, at 95%."""


class Measured(Record):
    closed: Share
    repeated_failure: Share
    """Failed, by an action that had already failed in that variant of that scenario."""
    failed_action: Share
    """Failed by any action."""
    changed_nothing: Share
    top3_hit: Share
    """Among the first three actions is one that had closed that variant of that scenario."""
    misses_mended: Share
    """Of the incidents that are missed with no memory."""
    harness_errors: int


class Findings(Record):
    schema_version: Literal[1] = 1
    design: Design
    episodes_learnt: int
    distractors: int
    variants: dict[str, Measured]


def measure(
    design: Design, method: Method, taught: list[tuple[Verdict, PastEpisode]], distractors: int, trials: list[Trial]
) -> Findings:
    tried = [((verdict.scenario, verdict.variant, each.action.action_class), each) for verdict, each in taught]
    failed = {what for what, each in tried if method.value(each) < 0}
    closed = {what for what, each in tried if each.human_outcome_label.label == "success"}
    missed = {incident(t.verdict) for t in trials if t.verdict.candidate == NO_MEMORY and t.verdict.outcome == "FAILED"}

    def among(known: set[tuple[str, Variant, str]], trial: Trial, *actions: str | None) -> bool:
        return any((trial.verdict.scenario, trial.verdict.variant, each) in known for each in actions)

    def of(candidate: str) -> Measured:
        own = [each for each in trials if each.verdict.candidate == candidate]
        solvable = [t for t in own if any(what[:2] == incident(t.verdict)[:2] for what in closed)]
        return Measured(
            closed=_share(own, lambda t: t.verdict.passed),
            repeated_failure=_share(own, lambda t: not t.verdict.passed and among(failed, t, t.action)),
            failed_action=_share(own, lambda t: not t.verdict.passed and bool(t.action)),
            changed_nothing=_share(own, lambda t: t.action == ""),
            top3_hit=_share(solvable, lambda t: among(closed, t, *(t.advised[:TOP] or [t.action]))),
            misses_mended=_share([t for t in own if incident(t.verdict) in missed], _is_mended),
            harness_errors=sum(each.action is None for each in own),
        )

    variants = {"no_memory": of(NO_MEMORY)} | {strategy: of(name) for name, strategy in ADVISED.items()}
    return Findings(design=design, episodes_learnt=len(taught), distractors=distractors, variants=variants)


def show(out: Console, findings: Findings) -> None:
    titles = {
        "closed": "Closed",
        "repeated_failure": "Repeated a failure",
        "failed_action": "Any failed action",
        "changed_nothing": "Changed nothing",
        "top3_hit": "Top-3 hit",
        "misses_mended": "Misses mended",
    }
    caption = f"From {findings.episodes_learnt} episodes and {findings.distractors} distractors. 95% Wilson intervals."
    table = Table("", *titles.values(), box=box.SIMPLE_HEAD, pad_edge=False, caption=caption, caption_justify="left")
    table.columns[0].no_wrap = True
    for name, measured in findings.variants.items():
        table.add_row(name, *(_spell(getattr(measured, field)) for field in titles))
    out.print(table)
    if errors := sum(each.harness_errors for each in findings.variants.values()):
        out.print(f"{errors} episodes ended in a harness error, and are counted as not closed.")


def incident(verdict: Verdict) -> tuple[str, str, int]:
    """What the episodes of all the sources of advice have in common."""
    return verdict.scenario, verdict.variant, verdict.seed


def _is_mended(trial: Trial) -> bool:
    findings = trial.verdict.vector["recurrence"].findings
    return any((each.check, each.status) == (HELD_OUT.name, "held") for each in findings)


def _share(trials: list[Trial], holds: Callable[[Trial], bool]) -> Share:
    count = sum(map(holds, trials))
    return Share(count=count, of=len(trials), interval=Rate(count, len(trials)).interval if trials else None)


def _spell(share: Share) -> str:
    return "-" if share.interval is None else "{}/{}\n{:.0%}-{:.0%}".format(share.count, share.of, *share.interval)
