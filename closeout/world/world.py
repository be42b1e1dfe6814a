"""The world: the same layout, snapshots and operations always give the same history."""

from collections.abc import Iterable
from random import Random

from closeout.world import service as laws
from closeout.world.cluster import Snapshot
from closeout.world.layout import Layout, Placed
from closeout.world.mechanisms.base import Mechanism, Moment
from closeout.world.queue import Queue
from closeout.world.state import (
    HISTORY_S,
    STEP_S,
    Cache,
    Impairments,
    PodTick,
    SaasRecord,
    Service,
    Session,
    Tick,
    Ticket,
)


class World:
    """Time is in seconds from the first alert. A new world has already lived through its history."""

    def __init__(self, layout: Layout, staged: Snapshot) -> None:
        self.layout = layout
        self.now_s = -HISTORY_S - STEP_S
        self.impairments = Impairments()
        self.services = {key: _service(placed) for key, placed in layout.workloads.items()}
        self._running: list[tuple[Mechanism, Moment]] = []
        for mechanism in layout.setup.mechanisms:
            self._add(mechanism, -HISTORY_S if mechanism.began is None else -mechanism.began - layout.lead_s)
        for at_s in self._past_changes():
            self.advance_to(at_s - 1)
            self.observe({k: placed.deployed_at(at_s, staged[k].pods) for k, placed in layout.workloads.items()})
        self.advance_to(0)

    def inject(self, mechanisms: Iterable[Mechanism]) -> None:
        for mechanism in mechanisms:
            self._add(mechanism, self.now_s + 1)

    def observe(self, snapshot: Snapshot) -> None:
        """Take the cluster to be like this from now on."""
        for key, deployed in snapshot.items():
            laws.redeploy(self.services[key], deployed)
            self._disconnect(self.services[key])

    def advance_to(self, at_s: int) -> None:
        """Step through to a time. An earlier one changes nothing."""
        for step_s in range(self.now_s - self.now_s % STEP_S + STEP_S, at_s + 1, STEP_S):
            for service in self.services.values():
                self._step(service, step_s)
        self.now_s = max(self.now_s, at_s)

    def in_namespace(self, namespace: str | None) -> list[Service]:
        return [each for each in self.services.values() if namespace in (None, each.namespace)]

    def _add(self, mechanism: Mechanism, began_s: int) -> None:
        random = Random(f"mechanism {self.layout.seed} {len(self._running)}")
        self._running.append((mechanism, Moment(self.services[mechanism.workload], self.impairments, random, began_s)))

    def _step(self, service: Service, at_s: int) -> None:
        tick = Tick(at_s, service.deployed, [PodTick(pod) for pod in service.deployed.pods if pod.ready])
        for mechanism, moment in self._running:
            if moment.service is service and moment.began_s <= at_s:
                moment.tick = tick
                moment.pods = [each for each in tick.pods if mechanism.touches(service, each)]
                if moment.first:
                    mechanism.start(moment)
                mechanism.step(moment)
                moment.first = False
        laws.finish_step(service, tick)

    def _disconnect(self, client: Service) -> None:
        """End the transactions that a workload holds open, once no pod that could have begun them is left."""
        for service in self.in_namespace(client.namespace):
            for session in [each for each in service.sessions if each.locks and each.client == client.name]:
                if all(pod.born_s > session.began_s for pod in client.deployed.pods):
                    laws.end_session(service, session)

    def _past_changes(self) -> list[int]:
        times = {-HISTORY_S}
        for placed in self.layout.workloads.values():
            times.update(revision.at_s for revision in placed.revisions)
            times.update(-change.ago - placed.lead_s for change in placed.workload.setting_changes)
        return sorted(at_s for at_s in times if at_s >= -HISTORY_S)


def _service(placed: Placed) -> Service:
    random = Random(f"{placed.seed} business")
    workload = placed.workload
    events_per_s = random.randrange(8, 25) / 15
    return Service(
        name=placed.name,
        tenant=placed.tenant,
        namespace=placed.namespace,
        replicas=workload.replicas,
        requests_per_s=random.randrange(40, 160),
        images=placed.images,
        deployed=placed.deployed_at(-HISTORY_S, ()),
        queue=Queue(f"{placed.name}-{workload.events}", workload.events, events_per_s, 12 * events_per_s),
        cache=Cache(f"{placed.name}-cache"),
        record=SaasRecord(f"account-{random.randrange(1000, 9999)}", "standard", "standard"),
        sessions=[Session(random.randrange(1000, 9999), placed.name, "active", f"INSERT INTO {workload.events}", -60)],
        tickets=_change_tickets(placed, random.randrange(1000, 8000)),
    )


def _change_tickets(placed: Placed, first_number: int) -> list[Ticket]:
    changes = [
        (revision.at_s, revision.note, {"image": revision.image, "revision": str(revision.number)})
        for revision in placed.revisions
    ]
    for change in placed.workload.setting_changes:
        at_s = -change.ago - placed.lead_s
        before = placed.settings_at(at_s - 1)[change.key]
        changes.append((at_s, change.note, {"setting": change.key, "from": before, "to": change.to}))
    return [
        Ticket(f"CHG-{number}", "change", at_s, title, "closed", fields)
        for number, (at_s, title, fields) in enumerate(sorted(changes, key=lambda c: c[0]), first_number)
    ]
