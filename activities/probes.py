from temporalio import activity

from closeout.activities.base import LabActivities
from closeout.model import control
from closeout.model.record import Probe, Seal


class Probes(LabActivities):
    @activity.defn
    async def probe(self, request: control.ProbeRequest) -> Probe:
        """Check every postcondition over every step of an interval."""
        return await self._call(control.PROBE, request)

    @activity.defn
    async def seal(self, request: control.Ref) -> Seal:
        """Copy the reads, and the sources' own logs, into the history."""
        return await self._call(control.SEAL, request)
