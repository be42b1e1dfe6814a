"""Turning a request into something to run, and refusing at once one that cannot be."""

import asyncio
import hashlib

from temporalio import activity

from closeout.activities.base import LabActivities, attend
from closeout.candidates.registry import ADVISED, BUILT_IN
from closeout.catalog import library
from closeout.catalog.freeze import draw_up
from closeout.memory import store
from closeout.model import control
from closeout.model.contract import Frozen
from closeout.model.errors import InputError, unknown
from closeout.model.request import Case, EpisodeRequest, Options, SuiteRequest, cross, host_queue
from closeout.stack.home import default_home
from closeout.stack.temporal import pollers

_UNKNOWN_NAME_S = 4
_EXPECTED_S = 20
"""After a restart of the server, a poller is not seen until its own backoff has run out."""


class Planning(LabActivities):
    @activity.defn
    async def plan(self, request: SuiteRequest) -> list[Case]:
        return await attend(self._plan(request))

    @activity.defn
    async def freeze(self, request: EpisodeRequest) -> Frozen:
        return await attend(self._freeze(request))

    async def _plan(self, request: SuiteRequest) -> list[Case]:
        variants = library.select([request.suite], files=False).variants
        for task_queue in request.task_queues or [activity.info().task_queue]:
            if not await _is_polled(task_queue, _EXPECTED_S):
                raise InputError(f"no worker serves task queue {task_queue!r}")
            await _find_host(task_queue, request.candidate, request)
        return cross(variants, [request.candidate], request.seed, request.repeat)

    async def _freeze(self, request: EpisodeRequest) -> Frozen:
        info = activity.info()
        key = hashlib.sha256(f"{info.workflow_id} {info.workflow_run_id}".encode()).hexdigest()[:8]
        contract = draw_up(request, info.workflow_id or "", key)
        if memory := request.memory or (store.default(default_home()) if request.candidate in ADVISED else None):
            contract = contract.model_copy(update={"memory": await asyncio.to_thread(store.usable, memory)})
        queue = await _find_host(info.task_queue, request.candidate, request)
        about = await self._labs.call(info.task_queue, control.ABOUT, control.Nothing())
        return Frozen(contract=contract, digest=contract.digest(), host_queue=queue, searchable=about.searchable)


async def _find_host(task_queue: str, candidate: str, options: Options) -> str:
    queue = options.host_queue or host_queue(task_queue, None if candidate in BUILT_IN else candidate)
    if await _is_polled(queue, _EXPECTED_S if options.host_queue or candidate in BUILT_IN else _UNKNOWN_NAME_S):
        return queue
    hint = "" if candidate in BUILT_IN else f"; {unknown('built-in candidate', candidate, BUILT_IN)}"
    raise InputError(f"nobody hosts {candidate!r} on task queue {queue!r} (see `closeout host`){hint}")


async def _is_polled(task_queue: str, patience_s: int) -> bool:
    for _ in range(5 * patience_s):
        if await pollers(activity.client(), task_queue):
            return True
        await asyncio.sleep(0.2)
    return False
