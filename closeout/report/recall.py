"""A memory replay in the terminal: each recommendation with its evidence, then the metrics."""

from rich import box
from rich.console import Console
from rich.table import Table

from closeout.memory.replay import Replay
from closeout.report.terminal import plain


def show(out: Console, replay: Replay) -> None:
    for query in replay.variants["full_guarded"].queries:
        for strategy, measured in replay.variants.items():
            answer = measured.queries[query]
            ranked = ", ".join(f"{action} {score:.2f}" for action, score in answer.actions.items())
            out.print(plain(f"{query}, {strategy}: {ranked or f'abstains, as {answer.abstention}'}", "bold"))
            for each in answer.episodes:
                if each.votes or strategy == "strict":
                    differs = f" ({', '.join(each.mismatches)})" if each.mismatches else ""
                    weight = f"x{each.multiplier:g}" if each.votes else "set aside"
                    line = f"{each.episode_id}: {each.action}, {each.outcome}, {weight}{differs}"
                    out.print(plain(f"  {each.score:5.2f}  {line}"), soft_wrap=True)
        out.print()
    table = Table("", *replay.variants, box=box.SIMPLE_HEAD, pad_edge=False)
    variants = replay.variants.values()
    table.add_row("Top-3 hit rate", *(f"{each.top3_hit_rate:.2f}" for each in variants))
    table.add_row("Failed-action avoidance", *(f"{each.failed_action_avoidance:.2f}" for each in variants))
    for label in replay.variants["full_guarded"].quality:
        table.add_row(f"Top-3 episodes: {label}", *(str(each.quality[label]) for each in variants))
    table.add_row("Top actions changed", *(str(each.top_action_changes) for each in variants))
    table.add_row("Abstentions", *(str([*each.top_actions.values()].count(None)) for each in variants))
    table.add_row("Suppressions", *(str(each.suppressions) for each in variants))
    out.print(table)
