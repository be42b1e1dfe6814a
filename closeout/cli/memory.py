"""`closeout memory`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="Action-outcome memory.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def replay(
    files: Annotated[list[Path], Argument(metavar="EPISODES.json...")],
    labels: Annotated[Path, Option(help="Labels of retrieval quality. The episodes that they name are the queries.")],
    past_only: Annotated[bool, Option("--past-only", help="Recall only what came before each query.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare retrieval with and without the context gate."""
    from closeout.memory import episodes, method
    from closeout.memory.replay import replay
    from closeout.report import recall, terminal

    known = episodes.read_episodes(files)
    result = replay(method.published(), known, episodes.read_labels(labels, known), past_only)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        recall.show(terminal.console(), result)
