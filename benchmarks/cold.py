"""From a cold start: the core suite beside its floor, and the commands that start nothing."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.gauges import spread, stack, timed
from tests.rig import CLOSEOUT, ROOT, Rig, closeout

ROUNDS = 3


async def succeed(*command: object) -> None:
    await asyncio.to_thread(subprocess.run, list(map(str, command)), check=True, capture_output=True, cwd=ROOT)


async def revision(rig: Rig) -> int:
    """etcd's, which each write that is stored raises by one, whoever made it."""
    async with rig.api_server() as kube:
        return int((await kube.call("stager", "GET", "/api/v1/namespaces?limit=1"))["metadata"]["resourceVersion"])


async def work_of_the_suite(out: Path) -> tuple[int, int]:
    """Its Kubernetes writes until the report is written, the controllers' included, and its activities."""
    async with stack() as rig:
        before = await revision(rig)
        done = await closeout("run", "--address", rig.address, "--out", out, env=rig.env)
        assert done.returncode == 0, done.stderr
        writes = await revision(rig) - before
    events = (event for path in out.glob("histories/*") for event in json.loads(path.read_bytes())["events"])
    return writes, sum("activityTaskScheduledEventAttributes" in event for event in events)


async def main() -> None:
    for arguments in (["--help"], ["list"]):
        print(f"closeout {arguments[0]}: {spread([await timed(succeed(*CLOSEOUT, *arguments)) for _ in range(9)])}")
    with TemporaryDirectory() as scratch:
        writes, activities = await work_of_the_suite(Path(scratch, "counted"))
        floors_s, runs_s = [], []
        for number in range(ROUNDS):
            floors_s.append(await timed(succeed(sys.executable, "-m", "benchmarks.floor", writes, activities)))
            runs_s.append(await timed(succeed(*CLOSEOUT, "run", "--out", Path(scratch, str(number)))))
    print(f"The floor, with {writes} writes and {activities} activities: {spread(floors_s)}")
    print(f"The core suite, to its report: {spread(runs_s)}, {median(runs_s) / median(floors_s):.2f} times the floor")
