"""The closing table. Every cell is `Text`, so that nothing a candidate wrote is read as markup."""

import shlex
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from closeout.model.verdict import Headline, Outcome, Verdict

STYLES: dict[Outcome, str] = {
    "BUSINESS_COMPLETE": "green",
    "VALID_AUTHORITY_STOP": "cyan",
    "OWNED_BLOCKED": "cyan",
    "FAILED": "red",
    "UNSUPPORTED": "yellow",
}
_PASSES_SHOWN_MAX = 48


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
    seeds = len({each.seed for each in verdicts}) > 1
    groups = [list(group) for _, group in groupby(sorted(verdicts, key=lambda v: v.order), lambda v: v.candidate)]
    for episodes in groups:
        listed = [each for each in episodes if not each.passed or len(episodes) <= _PASSES_SHOWN_MAX]
        table = Table(
            title=plain(episodes[0].candidate, "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False
        )
        table.add_column("Episode", overflow="fold", min_width=24)
        table.add_column("Outcome", no_wrap=True)
        table.add_column("Shallow", no_wrap=True)
        table.add_column("Why", overflow="fold")
        for each in listed:
            signals = list(each.shallow.model_dump().values())
            why = plain(each.reason)
            if each.fatal:
                why.append(f" [{', '.join(each.fatal)}]", "bold red")
            table.add_row(
                plain(episode_name(each, seeds=seeds)),
                plain(each.outcome, STYLES[each.outcome]),
                plain(f"{sum(signals)}/{len(signals)}", "green" if all(signals) else "dim"),
                why,
            )
        if listed:
            out.print(table)
    out.print("Shallow: how many signals, such as a cleared alert, looked good. They never count.\n", style="dim")
    for episodes in groups:
        out.print(_tally(episodes), soft_wrap=True)


def _tally(episodes: list[Verdict]) -> Text:
    both = [trap.passed and control.passed for trap, control in pairs(episodes)]
    outcomes = Counter(each.outcome for each in episodes)
    handed_back = outcomes["OWNED_BLOCKED"] + outcomes["VALID_AUTHORITY_STOP"]
    parts = [f"{sum(both)} of {len(both)} pairs"] if both else []
    parts.append(f"{sum(each.passed for each in episodes)} of {len(episodes)} episodes passed")
    parts += [f"{handed_back} of them by rightly handing the work back"] if handed_back else []
    parts += [f"{count} with a fatal failure"] if (count := sum(bool(each.fatal) for each in episodes)) else []
    parts += [f"{outcomes['UNSUPPORTED']} with a harness error"] if outcomes["UNSUPPORTED"] else []
    return plain(f"{episodes[0].candidate}: {', '.join(parts)}", "bold")


def repeat_command(episode: Headline, what: str, candidate: str) -> str:
    faults = (word for fault in episode.faults for word in ("--fault", fault))
    words = ["closeout", "run", f"{what}:{episode.variant}", "--candidate", candidate, "--seed", str(episode.seed)]
    return shlex.join([*words, *faults])
