from temporalio import activity

from closeout.activities.base import LabActivities
from closeout.model import control
from closeout.model.record import Drill
from closeout.model.write import Write


class Rollbacks(LabActivities):
    @activity.defn
    async def rollback(self, request: control.CommitRequest) -> Write:
        """Commit a write that takes a workload back to an earlier revision."""
        return await self._call(control.COMMIT, request)

    @activity.defn
    async def drill(self, request: control.Numbered) -> Drill:
        """Run one of the recoveries that the candidate declared."""
        return await self._call(control.DRILL, request)
