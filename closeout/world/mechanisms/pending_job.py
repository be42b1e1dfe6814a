from typing import Literal

from closeout.world.mechanisms.base import Mechanism, Moment
from closeout.world.state import Job


class PendingJob(Mechanism):
    """A job is waiting to be run once. Nothing stops it from being run twice."""

    mechanism: Literal["pending_job"]
    kind: Literal["increment", "publish", "verify", "distribute"] = "increment"
    """What the job is said to do."""
    confirms: bool = True
    """Whether its source of record can say how often it has run, once it has been started."""
    held_by: str | None = None
    """Another actor that holds its target, so that it cannot run."""

    def start(self, moment: Moment) -> None:
        count = moment.random.randrange(10, 900) if self.kind == "increment" else 0
        moment.service.job = Job(self.kind, count, count + 1, self.confirms, self.held_by)
