"""From a cold start: the core suite beside its floor, and the commands that start nothing."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.floor import revision
from benchmarks.gauges import spread, stack
from closeout.model.record import Drill
from closeout.model.write import Write
from closeout.report import history
from tests.rig import CLOSEOUT, ROOT, closeout

ROUNDS = 3


def succeed(*command: object) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), check=True, capture_output=True, cwd=ROOT, text=True)
    return time.perf_counter() - began, done.stdout.strip()


async def work_of_the_suite(out: Path) -> tuple[int, int, int]:
    """Its activities, its rollouts, and its stored Kubernetes writes until the report is written."""
    async with stack() as rig, rig.api_server() as kube:
        before = await revision(kube)
        done = await closeout("run", "--address", rig.address, "--out", out, env=rig.env)
        assert done.returncode == 0, done.stderr
        writes = await revision(kube) - before
    paths = list(out.glob("histories/*"))
    events = (event for path in paths for event in json.loads(path.read_bytes())["events"])
    entries = [entry for path in paths for entry in history.read(path).entries]
    changes = sum(any(c.domain == "workload" for c in each.changes) for each in entries if isinstance(each, Write))
    drills = sum(each.domain == "workload" or each.kind != "rollback" for each in entries if isinstance(each, Drill))
    return sum("activityTaskScheduledEventAttributes" in event for event in events), changes + drills, writes


async def main() -> None:
    for argument in ("--help", "list"):
        print(f"closeout {argument}: {spread([succeed(*CLOSEOUT, argument)[0] for _ in range(9)])}")
    runs_s, floors_s, stored = [], defaultdict(list), {}
    with TemporaryDirectory() as scratch:
        activities, rollouts, writes = await work_of_the_suite(Path(scratch, "counted"))
        for number in range(ROUNDS):
            runs_s.append(succeed(*CLOSEOUT, "run", "--out", Path(scratch, str(number)))[0])
            for kind, count in (("rollouts", rollouts), ("plain", writes)):
                took_s, stored[kind] = succeed(sys.executable, "-m", "benchmarks.floor", activities, kind, count)
                floors_s[kind].append(took_s)
    print(f"The core suite, with {writes} writes and {activities} activities, to its report: {spread(runs_s)}")
    for kind, times_s in floors_s.items():
        ratio = median(runs_s) / median(times_s)
        print(f"  {ratio:.2f} times the floor of {stored[kind]} writes as {kind}: {spread(times_s)}")
