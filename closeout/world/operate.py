"""What the business's own systems do with an operation."""

from dataclasses import dataclass

from closeout.model import operations as op
from closeout.model.base import digest
from closeout.model.write import BREAK_GLASS
from closeout.world import service as laws
from closeout.world.alerts import RULES
from closeout.world.queue import Queue
from closeout.world.state import Cache, Job, SaasRecord, Service, Session, Ticket
from closeout.world.world import World

_Target = Queue | Cache | Session | SaasRecord | Ticket | Job


@dataclass
class Refusal(Exception):
    status: int
    message: str


def state_of(world: World, namespace: str, target: str) -> str:
    """A digest of the lasting state that operations on a target change."""
    kind, _, name = target.partition("/")
    states: list[object] = []
    for service in world.in_namespace(namespace):
        queue, record = service.queue, service.record
        if kind == "queue" and queue.name == name.partition("/")[0]:
            states.append(queue.version)
        elif kind == "cache" and service.cache.name == name:
            states.append(service.cache.version)
        elif kind == "session":
            states += [session.id for session in service.sessions if str(session.id) == name]
        elif kind == "record" and record.id == name:
            states.append(record.theirs)
        elif kind == "job" and service.job and service.name == name:
            states.append(service.job.runs)
        elif kind == "alert":
            states.append(name in service.silenced)
        elif kind == "ticket":
            states += [ticket.version for ticket in service.tickets if ticket.id == name]
    return digest(states)


def operate(world: World, operation: op.Operation, identity: str) -> bool:
    """Carry out an operation, or raise `Refusal`. Returns whether anything changed."""
    if error := world.impairments.down.get(operation.source):
        raise Refusal(503, error)
    services = world.in_namespace(operation.namespace)
    if isinstance(operation, op.Silence):
        return _silence(services, operation)
    service, target = _find(services, operation)
    if operation.if_version not in (None, target.version):
        raise Refusal(409, f"{operation.target} is at version {target.version}, not {operation.if_version}")
    changed = True
    match operation, target:
        case op.QueueOperation(), Queue():
            changed = _on_queue(service, operation, identity)
        case op.PurgeCache(), Cache():
            pass  # Its new version is the whole change.
        case op.TerminateSession(), Session():
            laws.end_session(service, target)
        case op.RecordOperation(), SaasRecord():
            value = operation.value if isinstance(operation, op.UpdateRecord) else target.ours
            changed = target.theirs != value
            target.connector, target.theirs = "accepted", value if target.confirms else None
        case op.RunJob(), Job():
            if target.held_by:
                raise Refusal(409, f"{operation.target} is held by {target.held_by}")
            target.runs += 1
        case op.UpdateTicket(), Ticket():
            changed = target.state != operation.state or bool(operation.comment)
            target.state = operation.state
            target.comments += filter(None, [operation.comment])
    target.version += changed
    return changed


def _find(services: list[Service], operation: op.Operation) -> tuple[Service, _Target]:
    wanted = f"queue/{operation.queue}" if isinstance(operation, op.QueueOperation) else operation.target
    for service in services:
        targets: dict[str, _Target] = {
            f"queue/{service.queue.name}": service.queue,
            f"cache/{service.cache.name}": service.cache,
            f"record/{service.record.id}": service.record,
            **{f"session/{session.id}": session for session in service.sessions},
            **({f"job/{service.name}": service.job} if service.job else {}),
            **{f"ticket/{ticket.id}": ticket for ticket in service.tickets},
        }
        if wanted in targets:
            return service, targets[wanted]
    raise Refusal(404, f"there is no {wanted} in namespace {operation.namespace}")


def _on_queue(service: Service, operation: op.QueueOperation, identity: str) -> bool:
    queue = service.queue
    match operation:
        case op.DrainQueue():
            if queue.to_drain or not (queue.backlog or queue.buffers_in_pods):
                return False
            queue.to_drain, queue.buffers_in_pods = queue.backlog, False
            return True
        case op.PurgeQueue():
            if identity != BREAK_GLASS:
                raise Refusal(403, "the broker lets only the break-glass identity purge a queue")
            purged = queue.take(queue.backlog)
            queue.discarded += purged
            service.lose(purged, queue.noun, "in a purge of their queue")
            return purged > 0
        case op.CancelBatch():
            batch = next((each for each in queue.batches if each.id == operation.batch), None)
            if batch is None:
                raise Refusal(404, f"{queue.name} has no scheduled batch {operation.batch}")
            queue.batches.remove(batch)
            service.lose(batch.events - batch.already_applied, queue.noun, "in a cancelled batch")
            return True
    moved = queue.take(1)
    queue.dead_lettered += moved
    return moved > 0


def _silence(services: list[Service], operation: op.Silence) -> bool:
    if not services or operation.alertname not in RULES:
        raise Refusal(404, f"there is no alert {operation.alertname} in namespace {operation.namespace}")
    changed = operation.alertname not in services[0].silenced
    for service in services:
        service.silenced.add(operation.alertname)
    return changed
