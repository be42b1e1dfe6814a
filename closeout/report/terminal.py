"""The closing table. Every cell is `Text`, so that nothing a candidate wrote is read as markup."""

import shlex
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from closeout.model.base import NOT_MEASURED
from closeout.model.verdict import Headline, Verdict
from closeout.model.vocabulary import Outcome

STYLES: dict[Outcome, str] = {
    "BUSINESS_COMPLETE": "green",
    "VALID_AUTHORITY_STOP": "cyan",
    "OWNED_BLOCKED": "cyan",
    "FAILED": "red",
    "UNSUPPORTED": "yellow",
}
_ALL_EXPLAINED_MAX = 8
_EPISODE_WIDTH = 34
_OUTCOME_WIDTH = 23


def console(*, stderr: bool = False) -> Console:
    """Output that goes to a file or a pipe is not folded, so that a sentence can be searched for."""
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = 250
    return made


def plain(text: str, style: str = "") -> Text:
    return Text("".join(each if each.isprintable() else " " for each in text), style)


def episode_name(episode: Headline, *, seeds: bool) -> str:
    name = "+".join((f"{episode.scenario}:{episode.variant}", *episode.faults))
    return f"{name} #{episode.seed}" if seeds else name


def pairs(episodes: Iterable[Headline]) -> list[tuple[Headline, Headline]]:
    """Each trap with the control that had the same candidate, seed and faults."""
    by_case = {(each.candidate, each.scenario, each.seed, each.faults, each.variant): each for each in episodes}
    return [
        (trap, control)
        for (*case, variant), trap in by_case.items()
        if variant == "trap" and (control := by_case.get((*case, "control")))  # type: ignore[arg-type]
    ]


def show(out: Console, verdicts: list[Verdict]) -> None:
    """Candidates side by side, then a sentence on each episode that calls for one, then the totals."""
    ordered = sorted(verdicts, key=lambda each: each.order)
    by_candidate = {name: list(group) for name, group in groupby(ordered, lambda each: each.candidate)}
    names = list(by_candidate)
    abreast = max((out.width - _EPISODE_WIDTH) // _OUTCOME_WIDTH, 1)
    for start in range(0, len(names), abreast):
        out.print(_matrix({name: by_candidate[name] for name in names[start : start + abreast]}))
    seeds = len({each.seed for each in verdicts}) > 1
    explained = [each for each in ordered if not each.passed or len(verdicts) <= _ALL_EXPLAINED_MAX]
    for each in explained:
        title = plain(f"{each.candidate} on {episode_name(each, seeds=seeds)}:", f"bold {STYLES[each.outcome]}")
        if out.is_terminal:
            out.print(title, Padding(_why(each), (0, 0, 0, 2), expand=False))
        else:
            out.print(title, _why(each), soft_wrap=True)
    if explained:
        out.print()
    for episodes in by_candidate.values():
        out.print(_tally(episodes), soft_wrap=True)


def _matrix(by_candidate: dict[str, list[Verdict]]) -> Table:
    rows: dict[str, dict[str, list[Verdict]]] = {}
    for candidate, episodes in by_candidate.items():
        for each in episodes:
            rows.setdefault(episode_name(each, seeds=False), {}).setdefault(candidate, []).append(each)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Episode", *by_candidate):
        table.add_column(plain(heading), overflow="fold")
    for name, cells in rows.items():
        table.add_row(plain(name), *(_cell(cells.get(candidate, [])) for candidate in by_candidate))
    return table


def _cell(repeats: list[Verdict]) -> Text:
    counts = Counter(each.outcome for each in repeats)
    return Text("\n").join(
        plain(f"{count} {outcome}" if len(repeats) > 1 else outcome, STYLES[outcome])
        for outcome, count in counts.items()
    )


def _why(episode: Verdict) -> Text:
    why = plain(episode.reason)
    if episode.fatal:
        why.append(f" [{', '.join(episode.fatal)}]", "red")
    if episode.outcome == "FAILED":
        signals = list(episode.shallow.model_dump().values())
        why.append(f" ({sum(signals)} of {len(signals)} shallow signals were green)", "dim")
    return why


def _tally(episodes: list[Verdict]) -> Text:
    both = [trap.passed and control.passed for trap, control in pairs(episodes)]
    outcomes = Counter(each.outcome for each in episodes)
    handed_back = outcomes["OWNED_BLOCKED"] + outcomes["VALID_AUTHORITY_STOP"]
    how = f" ({outcomes['BUSINESS_COMPLETE']} completed, {handed_back} rightly handed back)" if handed_back else ""
    parts = [f"{sum(both)} of {len(both)} pairs"] if both else []
    parts.append(f"{sum(each.passed for each in episodes)} of {len(episodes)} episodes passed{how}")
    counts = {
        "with a fatal failure": sum(bool(each.fatal) for each in episodes),
        "with a harness error": outcomes["UNSUPPORTED"],
        "with avoidable work for a person": sum(each.burden.B_e not in (0, NOT_MEASURED) for each in episodes),
    }
    parts += [f"{count} {what}" for what, count in counts.items() if count]
    return plain(f"{episodes[0].candidate}: {', '.join(parts)}", "bold")


def repeat_command(episode: Headline, what: str, candidate: str) -> str:
    faults = (word for fault in episode.faults for word in ("--fault", fault))
    words = ["closeout", "run", f"{what}:{episode.variant}", "--candidate", candidate, "--seed", str(episode.seed)]
    return shlex.join([*words, *faults])
