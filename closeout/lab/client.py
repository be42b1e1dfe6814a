"""How workers and hosts call a lab."""

import asyncio
from pathlib import Path
from typing import Self

import aiohttp

from closeout.model.control import ABOUT, Nothing, Procedure, Request, Response
from closeout.model.errors import HarnessError, InputError
from closeout.stack.home import lab_folder, read_address
from closeout.stack.ports import LOOPBACK

LAB_HEADER = "Closeout-Lab"
"""On every answer to a caller who has the secret."""
_ANSWER_TIMEOUT_S = 20


class LabUnreachable(HarnessError):
    """The call may or may not have been carried out. Every procedure is safe to repeat."""


class LabClient:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(120))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def call(self, task_queue: str, procedure: Procedure[Request, Response], request: Request) -> Response:
        folder = lab_folder(self._home, task_queue)
        address = read_address(folder)
        if address is None:
            raise LabUnreachable(f"no lab for task queue {task_queue!r} has run in {self._home}")
        try:
            async with self._http.post(
                f"http://{LOOPBACK}:{address.control_port}/{procedure.name}",
                data=request.model_dump_json(),
                headers={"Authorization": f"Bearer {address.secret}"},
            ) as response:
                body = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise LabUnreachable(f"the lab of task queue {task_queue!r} does not answer: {error!r}") from error
        if LAB_HEADER not in response.headers:
            raise LabUnreachable(f"the lab of task queue {task_queue!r} is gone, and another program has its port")
        if response.ok:
            return procedure.response.model_validate_json(body)
        raise {400: InputError, 503: LabUnreachable}.get(response.status, HarnessError)(body.decode())

    async def answers(self, task_queue: str) -> bool:
        try:
            await asyncio.wait_for(self.call(task_queue, ABOUT, Nothing()), _ANSWER_TIMEOUT_S)
        except (LabUnreachable, TimeoutError):
            return False
        return True
