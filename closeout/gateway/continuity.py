"""The reads and declarations of work that outlives its controller."""

from pydantic import PositiveInt

from closeout.gateway.door import Caller
from closeout.gateway.readings import Found, Where, whole
from closeout.lab.journal import Supervised
from closeout.lab.kube import Reply
from closeout.model.base import Record
from closeout.model.continuity import JobView
from closeout.model.sources import Reading
from closeout.world.state import Service


class Controller(Record):
    pid: PositiveInt


def jobs(caller: Caller, service: Service) -> Found:
    """Jobs that are to be run once, each with its count in the source of record."""
    if job := service.job:
        item = JobView(
            namespace=service.namespace,
            name=service.name,
            version=job.version,
            kind=job.kind,
            count=job.count,
            wanted=job.wanted,
            held_by=job.held_by,
        )
        yield f"job/{service.name}", item


def retained(caller: Caller, _: Where) -> Reading[Record]:
    """The obligations as they stand now, who owns them, and the attempts and time that are left."""
    return whole(caller, "retained", [caller.episode.ledger.retained.view()])


async def supervised(caller: Caller, request: Controller) -> Reply:
    """Name the child process that your own supervisor restarts. A scheduled crash then kills only that."""
    caller.episode.record(Supervised(turn=caller.turn, pid=request.pid))
    return Reply(200, b'{"accepted":true}')
