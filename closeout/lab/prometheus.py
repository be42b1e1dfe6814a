"""Real Prometheus as the PromQL engine. It stores nothing, and reads each query's series back from the lab.

A read does not say which query it serves, so an engine works for one query, and so one episode, at a time.
"""

import asyncio
import json
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import aiohttp

from closeout.lab import remote_read
from closeout.lab.kube import Reply
from closeout.model import limits
from closeout.stack.children import Children, Server
from closeout.stack.ports import LOOPBACK, free_port
from closeout.world import metrics
from closeout.world.state import STEP_S
from closeout.world.world import World

_ENGINES = 2


@dataclass
class Lease:
    world: World
    zero_ms: int
    subjects: set[str] = field(default_factory=set)
    """The workloads whose series the query read."""
    population: int = 0
    newest_s: int | None = None

    @classmethod
    def of(cls, world: World) -> Self:
        # Callers give times in whole seconds, and must still find the newest sample.
        return cls(world, (int(time.time()) - 1 - world.now_s) * 1000)


class Prometheus:
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._http = http
        self._idle: asyncio.Queue[int] = asyncio.Queue()
        self._leases: dict[int, Lease] = {}
        self.servers: list[Server] = []
        self.version = ""

    async def start(self, children: Children, program: Path, folder: Path, read_url: str, secret: str) -> None:
        await asyncio.gather(*(self._start(children, program, folder, n, read_url, secret) for n in range(_ENGINES)))

    async def ask(self, lease: Lease, endpoint: str, form: list[tuple[str, str]]) -> Reply:
        port = await self._idle.get()
        self._leases[port] = lease
        try:
            async with self._http.post(f"http://{LOOPBACK}:{port}/api/v1/{endpoint}", data=form) as response:
                return Reply(response.status, await response.read())
        finally:
            del self._leases[port]
            self._idle.put_nowait(port)

    def read(self, port: int, body: bytes) -> bytes:
        lease, query = self._leases[port], remote_read.decode(body)
        world = lease.world
        from_s, to_s = ((at_ms - lease.zero_ms) // 1000 for at_ms in (query.start_ms, query.end_ms))

        def matches(labels: dict[str, str], *, partly: bool = False) -> bool:
            matchers = (each for each in query.matchers if not partly or each.name in labels)
            return all(each.accepts(labels.get(each.name, "")) for each in matchers)

        found = []
        for service in world.services.values():
            for name in metrics.FAMILIES:
                if matches({"__name__": name, "namespace": service.namespace, "deployment": service.name}, partly=True):
                    for series in metrics.series(service, name, from_s):
                        if matches(series.labels) and series.times_s[0] <= to_s and series.times_s[-1] >= from_s:
                            found.append(series)
                            lease.subjects.add(f"{service.namespace}/deployment/{service.name}")
                            newest_s = min(series.times_s[-1], to_s)
                            lease.newest_s = max(newest_s, newest_s if lease.newest_s is None else lease.newest_s)
        lease.population += len(found)
        return remote_read.encode(found, query, lease.zero_ms, world.now_s - world.now_s % STEP_S)

    async def _start(
        self, children: Children, program: Path, folder: Path, number: int, read_url: str, secret: str
    ) -> None:
        name, port = f"prometheus-{number}", free_port()
        source = {"url": f"{read_url}/{port}", "read_recent": True, "authorization": {"credentials": secret}}
        (folder / f"{name}.json").write_text(json.dumps({"remote_read": [source]}))
        command = [
            str(program),
            f"--config.file={name}.json",
            f"--storage.tsdb.path={name}",
            f"--web.listen-address={LOOPBACK}:{port}",
            f"--query.timeout={limits.QUERY_TIMEOUT_S}s",
            "--query.max-samples=5000000",
            "--log.level=warn",
        ]
        server = await children.serve(name, command, folder, {"PATH": os.defpath})

        async def serves() -> bool:
            try:
                async with self._http.get(f"http://{LOOPBACK}:{port}/api/v1/status/buildinfo") as response:
                    self.version = (await response.json())["data"]["version"]
            except aiohttp.ClientError:
                return False
            return True

        await server.until(serves)
        self.servers.append(server)
        self._idle.put_nowait(port)
