from temporalio import activity

from closeout.activities.base import LabActivities
from closeout.model import control
from closeout.model.record import Incident, Staging
from closeout.stack import tracing


class Stagings(LabActivities):
    @activity.defn
    async def stage(self, request: control.StageRequest) -> Staging:
        return await self._call(control.STAGE, request)

    @activity.defn
    async def inject(self, request: control.IncidentRequest) -> Incident:
        return await self._call(control.INJECT, request)

    @activity.defn
    async def tear_down(self, request: control.Farewell) -> None:
        await self._call(control.TEAR_DOWN, control.Ref(key=request.key))
        tracing.close_trace(activity.info().workflow_run_id or "", request.started_at, {**request.attributes})
