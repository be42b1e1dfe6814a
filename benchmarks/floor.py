"""The least that the servers allow: boot them, make so many writes and run so many activities, and stop.

    python -m benchmarks.floor WRITES ACTIVITIES

The writes create ConfigMaps, which no controller acts on, and the activities do nothing. No read, watch,
Update, timer or query is made.
"""

import asyncio
import json
import secrets
import ssl
import sys
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from temporalio import activity, workflow
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from closeout.lab import control_plane
from closeout.lab.kube import derive
from closeout.lab.prometheus import Prometheus
from closeout.stack import programs, temporal
from closeout.stack.children import Children
from closeout.stack.ports import LOOPBACK, free_port

WORKFLOWS = 24
AT_ONCE = 6


@activity.defn
async def nothing() -> None:
    pass


@workflow.defn
class Bare:
    @workflow.run
    async def run(self, activities: int) -> None:
        for _ in range(activities):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(minutes=1))


async def write(folder: Path, secret: str, count: int) -> None:
    url = json.loads((folder / "controller.kubeconfig").read_text())["clusters"][0]["cluster"]["server"]
    connector = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=folder / "ca.crt"))
    headers = {"Authorization": f"Bearer {derive(secret, 'stager')}"}
    numbers = iter(range(count))
    async with aiohttp.ClientSession(url, connector=connector, headers=headers, raise_for_status=True) as http:

        async def lane() -> None:
            for number in numbers:
                body = {"metadata": {"name": f"write-{number}"}, "data": {"key": "value"}}
                async with http.post("/api/v1/namespaces/kube-system/configmaps", json=body) as response:
                    await response.read()

        await asyncio.gather(*(lane() for _ in range(2 * AT_ONCE)))


async def act(address: str, count: int) -> None:
    client, numbers = await temporal.connect(address, ours=True), iter(range(WORKFLOWS))

    async def lane() -> None:
        for number in numbers:
            share = len(range(number, count, WORKFLOWS))
            await client.execute_workflow(Bare.run, share, id=f"bare-{number}", task_queue="floor")

    runner = UnsandboxedWorkflowRunner()
    async with Worker(client, task_queue="floor", workflows=[Bare], activities=[nothing], workflow_runner=runner):
        await asyncio.gather(*(lane() for _ in range(AT_ONCE)))


async def main(folder: Path, writes: int, activities: int) -> None:
    temporal.quieten()
    found, port, secret = await programs.find("temporal", *programs.LAB_PROGRAMS), free_port(), secrets.token_hex(8)
    async with Children() as children, aiohttp.ClientSession() as http:
        await children.serve("temporal", temporal.server_command(found["temporal"], port, None), folder)
        plane, *_ = await asyncio.gather(
            control_plane.start(children, found, folder, secret),
            Prometheus(http).start(children, found["prometheus"], folder, f"http://{LOOPBACK}:{free_port()}", secret),
            temporal.connect(f"{LOOPBACK}:{port}", ours=True, patience_s=60),
        )
        await plane.kube.close()
        await asyncio.gather(write(folder, secret, writes), act(f"{LOOPBACK}:{port}", activities))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch), *map(int, sys.argv[1:])))
