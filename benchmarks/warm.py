"""On a running stack: throughput, one episode, the gateway's cost, and the window's."""

import asyncio
import shlex
import subprocess
from statistics import median

from benchmarks.gauges import all_torn_down, core_suite, cpu_s, listed, memory_mb, spread, stack, timed
from closeout.catalog import library
from closeout.stack.home import lab_folder
from tests.rig import Rig

REPEAT = 3


async def passes(rig: Rig, what: str, **request: object) -> None:
    verdict = await rig.run(what, "careful", **request)
    assert verdict.passed, verdict.reason


async def throughput(rig: Rig) -> None:
    pid, episodes = rig.up.popen.pid, REPEAT * len(library.select(["core"]).variants)
    before, peak = cpu_s(pid), memory_mb(pid)
    suite = asyncio.create_task(timed(core_suite(rig, "measured", REPEAT)))
    while not (await asyncio.wait([suite], timeout=2))[0]:
        peak = max(peak, memory_mb(pid), key=lambda each: each.total())
    used = cpu_s(pid) - before
    print(f"Episodes a second: {episodes / suite.result():.2f}, over {episodes}")
    print(f"CPU seconds for all of them: {used.total():.0f} ({listed(used, 1)})")
    print(f"Memory of the whole stack, at its peak: {peak.total()} MB ({listed(peak)})")


async def one_at_a_time(rig: Rig) -> None:
    variants = library.select(["core"]).variants
    print(f"One episode: {spread([await timed(passes(rig, ':'.join(each))) for each in variants])}")


async def kubectl_get(rig: Rig) -> None:
    direct = ["--kubeconfig", str(lab_folder(rig.home, "closeout") / "controller.kubeconfig")]
    times_s: dict[str, list[float]] = {"through the gateway": [], "direct": []}
    async with rig.seat("late-regression") as chair:
        get = shlex.split(f"kubectl get pods -n {chair.ns} --cache-dir {rig.folder / 'discovery'}")
        for _ in range(41):
            for times, command in zip(times_s.values(), (get, get + direct), strict=True):
                call = asyncio.to_thread(subprocess.run, command, env=chair.env, check=True, capture_output=True)
                times.append(await timed(call))
    ours, theirs = (times[1:] for times in times_s.values())  # The first of each fills kubectl's cache.
    print(f"kubectl get: {spread(ours, 'ms')} through the gateway, and {spread(theirs, 'ms')} direct")
    print(f"  {median(ours) / median(theirs):.2f} times the direct call")


async def windows(rig: Rig) -> None:
    scenario = library.built_in("late-regression").model_dump(mode="json")
    times_s: dict[str, list[float]] = {"15m": [], "24h": []}
    for _ in range(7):
        for window, times in times_s.items():
            times.append(await timed(passes(rig, "late-regression", definition=scenario | {"window": window})))
    short, long = times_s.values()
    print(f"A 15-minute window: {spread(short)}. A 24-hour one: {spread(long)}")
    print(f"  {median(long) / median(short):.2f} times the cost")


async def main() -> None:
    async with stack() as rig:
        await passes(rig, "late-regression")
        for measure in (throughput, one_at_a_time, kubectl_get, windows):
            await measure(rig)
            await all_torn_down(rig)
