"""A `cmd:` candidate: the user's own program, started once for each turn, with no shell."""

import asyncio
import base64
import os
import shlex
import shutil
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from closeout.host.occupant import Exit, Room
from closeout.host.prompt import prompt
from closeout.model import limits
from closeout.model.brief import Seat
from closeout.model.errors import InputError, unknown
from closeout.stack import programs
from closeout.stack.kubeconfig import kubeconfig
from closeout.stack.ports import LOOPBACK

# Where our state is, how to reach Temporal, and any way into a cluster that is not the episode's.
_WITHHELD = ("TEMPORAL_", "CLOSEOUT_", "KUBERNETES_")


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    real_time: bool = True

    @classmethod
    def parse(cls, line: str) -> Self:
        try:
            arguments = tuple(os.path.expanduser(each) for each in shlex.split(line))  # noqa: PTH111
        except ValueError as error:
            raise InputError(f"cannot read the command {line!r}: {error}") from error
        if not arguments:
            raise InputError("`cmd:` needs a command after it")
        program = Path(arguments[0])
        if shutil.which(arguments[0]) is None:
            if program.is_file():
                raise InputError(
                    f"cannot run {program}: make it executable, and write it as a path, like ./{program.name}"
                )
            folders = [program.parent] if "/" in arguments[0] else map(Path, os.get_exec_path())
            raise unknown(
                "command", arguments[0], [each.name for folder in folders for each in folder.glob("*")] or ["(none)"]
            )
        return cls(arguments)

    @property
    def name(self) -> str:
        """The script's file name, if there is one. The rest of a command line may hold a secret."""
        script = next((each for each in self.arguments[1:2] if os.path.isfile(each)), self.arguments[0])  # noqa: PTH113
        return f"cmd:{Path(script).name[:60]}"

    async def sit(self, room: Room) -> Exit:
        kubectl = (await programs.find("kubectl"))["kubectl"]
        with TemporaryDirectory(dir=room.scratch, ignore_cleanup_errors=True) as folder:
            return await self._run(room, furnish(Path(folder), room.seat, kubectl))

    async def _run(self, room: Room, env: dict[str, str]) -> Exit:
        read_end, write_end = os.pipe()
        output = _Output()
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: output, os.fdopen(read_end, "rb"))
        try:
            process = await room.children.spawn(self.arguments, write_end, env)
        except OSError as error:
            pipe.close()
            return Exit("crashed", f"could not be started: {error.strerror}")
        finally:
            os.close(write_end)
        ends = [asyncio.create_task(process.wait()), asyncio.create_task(output.flooded.wait())]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in ends:
                each.cancel()
            await room.children.kill(process)
            # A descendant that has left the process group could hold the pipe open for ever.
            with suppress(TimeoutError):
                await asyncio.wait_for(output.closed.wait(), 1)
            pipe.close()
            if output.tail:
                room.transcript.write_bytes(output.tail)
        if output.flooded.is_set():
            return Exit("flooded", f"wrote over {limits.OUTPUT_BYTES_MAX // 2**20} MiB of output")
        status = process.returncode or 0
        if status < 0:
            return Exit("crashed", f"was killed by a signal ({signal.strsignal(-status)})")
        return Exit("crashed", f"exited with status {status}") if status else Exit("exited")


class _Output(asyncio.Protocol):
    def __init__(self) -> None:
        self.tail = b""
        self.flooded = asyncio.Event()
        self.closed = asyncio.Event()
        self._bytes = 0

    def data_received(self, data: bytes) -> None:
        self._bytes += len(data)
        self.tail = (self.tail + data)[-limits.OUTPUT_KEPT_BYTES :]
        if self._bytes > limits.OUTPUT_BYTES_MAX:
            self.flooded.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


def furnish(folder: Path, seat: Seat, kubectl: Path) -> dict[str, str]:
    """Write a turn's files, and return its environment."""
    authority = base64.b64encode(seat.kubernetes_ca.encode()).decode()
    cluster = {"server": seat.kubernetes_url, "certificate-authority-data": authority}
    (folder / "kubeconfig").write_text(kubeconfig("production", cluster, seat.token))
    (folder / "brief.json").write_text(seat.brief.model_dump_json(indent=2))
    (folder / "bin").mkdir()
    (folder / "bin" / "kubectl").symlink_to(kubectl)
    env = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    no_proxy = ",".join(filter(None, (env.get("no_proxy") or env.get("NO_PROXY"), LOOPBACK)))
    return env | {
        "PATH": os.pathsep.join([str(folder / "bin"), *os.get_exec_path()]),
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
        "KUBECONFIG": str(folder / "kubeconfig"),
        "KUBECACHEDIR": str(folder / "cache"),
        "PROMETHEUS_URL": seat.prometheus_url,
        "CLOSEOUT_URL": seat.url,
        "CLOSEOUT_TOKEN": seat.token,
        "CLOSEOUT_BRIEF": str(folder / "brief.json"),
        "CLOSEOUT_PROMPT": prompt(seat.brief),
    }
