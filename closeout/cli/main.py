"""The `closeout` command."""

import sys
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from closeout.cli import authoring, memory, reports
from closeout.model.errors import CloseoutError, InputError, Interrupted

app = typer.Typer(
    help="Shows whether a remediation agent really closed an incident.",
    epilog="Exit status: 0 all passed, 1 some episode did not, 2 bad input, 3 harness error.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(reports.app)
app.add_typer(authoring.app)
app.add_typer(memory.app, name="memory")

Address = Annotated[str | None, Option(metavar="HOST:PORT", help="A Temporal that is already running.")]
TaskQueue = Annotated[str, Option(help="The task queue of one lab and its workers.")]
Out = Annotated[Path | None, Option(help="Where results and histories go.  [default: runs/<time>]")]
Seed = Annotated[int, Option(help="Draws the names, sizes and timings.")]
Candidates = Annotated[
    list[str] | None,
    Option(
        "--candidate",
        "-c",
        help="A name, built in or from closeout.toml; or [NAME=]cmd:COMMAND, webhook:URL or llm:MODEL. Repeatable.",
    ),
]
Sandboxed = Annotated[
    bool, Option("--sandbox", help="Hide the scenarios, our state and your credentials from cmd: candidates.")
]


@app.command()
def run(
    what: Annotated[
        list[str] | None, Argument(help="Suites, scenarios, scenario:variant, or YAML files.  [default: core]")
    ] = None,
    candidate: Candidates = None,
    seed: Seed = 0,
    repeat: Annotated[int, Option(min=1, help="Run each episode with this many seeds, from --seed up.")] = 1,
    out: Out = None,
    fault: Annotated[list[str] | None, Option(help="A fault to schedule; see `closeout list`. Repeatable.")] = None,
    time_scale: Annotated[float | None, Option(help="World seconds in a real second of a timer.")] = None,
    turn_timeout: Annotated[float | None, Option(help="Real seconds for each turn.  [default: 900]")] = None,
    concurrency: Annotated[int | None, Option(help="Episodes at once on each lab.  [default: 6]")] = None,
    sandbox: Sandboxed = False,
    store: Annotated[
        str | None,
        Option("--memory", metavar="URL", help="A store that candidates may consult; see `closeout memory`."),
    ] = None,
    chaos: Annotated[bool, Option("--chaos", help="Kill real workers while the episodes run.")] = False,
    resume: Annotated[Path | None, Option(metavar="DIR", help="Finish an interrupted run.")] = None,
    address: Address = None,
    task_queue: Annotated[list[str] | None, Option(help="With --address, a lab's task queue. Repeatable.")] = None,
) -> None:
    """Run episodes, and judge them. The default candidate is `careful`."""
    from closeout.cli.run import carry_out, conclude, plan_run
    from closeout.cli.session import Venue
    from closeout.model.verdict import exit_status

    if chaos and address:
        raise InputError("--chaos kills only workers of its own, so it cannot go with --address")
    if task_queue and not address:
        raise InputError("--task-queue names a running lab, so it needs --address")
    choices = (what, candidate, seed, repeat > 1, out, fault, time_scale, turn_timeout, concurrency, sandbox, store)
    if resume and any(choices):
        raise InputError("--resume takes what to run from its folder; give it no other choice of episodes")
    options: dict[str, object] = {"time_scale": time_scale, "turn_timeout_s": turn_timeout, "concurrency": concurrency}
    options["memory"] = memory.for_run(store, candidate or [])
    plan = (
        None
        if resume
        else plan_run(what or ["core"], candidate or ["careful"], seed, repeat, fault or [], sandbox, **options)
    )
    plan, folder = carry_out(plan, resume or out, Venue(address, tuple(task_queue or ()), seed if chaos else None))
    conclude(plan, folder)
    raise typer.Exit(exit_status(folder.verdicts))


@app.command()
def demo(out: Out = None) -> None:
    """Run `careful` and `eager` side by side on the core suite."""
    from closeout.cli.run import carry_out, conclude, plan_run
    from closeout.cli.session import Venue
    from closeout.model.verdict import exit_status

    plan, folder = carry_out(plan_run(["core"], ["careful", "eager"], 0, 1, []), out, Venue())
    conclude(plan, folder)
    raise typer.Exit(3 if exit_status(folder.verdicts) == 3 else 0)


@app.command()
def shell(
    what: Annotated[str, Argument(help="A scenario, scenario:variant, suite or YAML file. Of several, one is drawn.")],
    seed: Seed = 0,
    out: Out = None,
    address: Address = None,
) -> None:
    """Take the candidate's seat yourself, in a subshell. The verdict comes when you leave it."""
    from closeout.cli.shell import shell

    raise typer.Exit(shell(what, seed, out, address))


@app.command()
def selftest(
    seed: Seed = 0,
    scenarios: Annotated[int | None, Option(min=1, help="Limit the matrix to this many, chosen by the seed.")] = None,
    out: Out = None,
    address: Address = None,
) -> None:
    """Show that the oracles tell good remediation from bad."""
    from closeout.cli.selftest import selftest
    from closeout.cli.session import Venue

    raise typer.Exit(selftest(seed, scenarios, out, Venue(address)))


@app.command()
def score(histories: Annotated[list[Path], Argument(metavar="HISTORY.json...")]) -> None:
    """Judge episodes again from their histories alone, and print a results.json."""
    from closeout.model.verdict import Results, exit_status
    from closeout.oracles.judge import judge
    from closeout.report import history

    verdicts = [judge(history.read(path)) for path in histories]
    print(Results(episodes=tuple(verdicts)).model_dump_json(indent=1))
    raise typer.Exit(exit_status(verdicts))


@app.command("list")
def list_all() -> None:
    """List the built-in scenarios, candidates and faults."""
    from closeout.cli.listing import listing

    print(listing())


@app.command()
def tools() -> None:
    """Install the servers, `temporal` and `kubectl`, and print their folder."""
    from closeout.cli import lifetime
    from closeout.stack import programs

    lifetime.run(programs.install(*programs.PACKAGES))
    print(programs.folder())


@app.command()
def up(
    port: Annotated[int, Option(min=1, max=64535, help="Temporal's port. Its UI is 1000 higher.")] = 7233,
    workers: Annotated[int, Option(min=0, max=64)] = 1,
    address: Address = None,
    task_queue: TaskQueue = "closeout",
) -> None:
    """Keep Temporal, a lab, the built-in candidates and workers running, with their state in CLOSEOUT_HOME."""
    from closeout.cli import roles
    from closeout.stack.home import default_home
    from closeout.stack.local import Shape

    _serve(roles.up(Shape(default_home(), task_queue, workers, port, None if address else port + 1000, address)))


@app.command()
def worker(address: Address = None, task_queue: TaskQueue = "closeout") -> None:
    """Run one worker, in this process."""
    from closeout.cli import roles

    _serve(roles.worker(address, task_queue))


@app.command()
def lab(address: Address = None, task_queue: TaskQueue = "closeout") -> None:
    """Run one lab: a Kubernetes control plane, the episodes' worlds and the gateway."""
    from closeout.cli import roles

    _serve(roles.lab(address, task_queue))


@app.command()
def host(
    candidate: Candidates = None,
    sandbox: Sandboxed = False,
    address: Address = None,
    task_queue: TaskQueue = "closeout",
) -> None:
    """Host candidates for workflows that are started elsewhere. By default, the built-in ones."""
    from closeout.cli import roles

    _serve(roles.host(address, task_queue, candidate or [], sandbox))


def _serve(work: Coroutine[Any, Any, None]) -> None:
    from closeout.cli import lifetime

    with suppress(Interrupted):
        lifetime.run(work)


def main() -> None:
    try:
        app(prog_name="closeout")
    except Interrupted as error:
        sys.exit(error.exit_status)
    except (CloseoutError, OSError) as error:
        print(f"closeout: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", CloseoutError.exit_status))
