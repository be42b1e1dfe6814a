from temporalio import activity

from closeout.activities.base import LabActivities
from closeout.model import control
from closeout.model.record import Intervention
from closeout.model.write import Write


class Actions(LabActivities):
    @activity.defn
    async def action(self, request: control.CommitRequest) -> Write:
        """Commit one of the candidate's writes in its source system."""
        return await self._call(control.COMMIT, request)

    @activity.defn
    async def intervene(self, request: control.InterventionRequest) -> Intervention:
        """Carry out a person's approval or revocation."""
        return await self._call(control.INTERVENE, request)
