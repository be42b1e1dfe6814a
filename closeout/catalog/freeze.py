"""From a request to the contract of one episode."""

from closeout.catalog import library
from closeout.catalog.scenario import parse
from closeout.model.contract import Authority, Contract, Delivery, Obligation, Policy
from closeout.model.request import EpisodeRequest
from closeout.world.checks import CHECKS
from closeout.world.layout import Layout

_REPEATS = (Delivery(kind="duplicate_delivery", after_s=30), Delivery(kind="stale_replay", after_s=600))


def draw_up(request: EpisodeRequest, episode_id: str, key: str) -> Contract:
    scenario = library.built_in(request.scenario) if request.definition is None else parse(request.definition)
    setup = scenario.setup(request.variant, request.seed)
    layout = Layout(setup, request.seed, key)
    faults = tuple(dict.fromkeys(setup.faults + request.faults))
    targets = [(layout.workloads[duty.workload], duty) for duty in setup.obligations]
    return Contract(
        id=episode_id,
        key=key,
        scenario=request.scenario,
        variant=request.variant,
        seed=request.seed,
        candidate=request.candidate,
        tenant=layout.tenants["own"],
        authority=Authority(
            requester=f"on-call@{layout.tenants['own']}.example",
            identity=f"remediator-{key}",
            policy_revision=layout.policy_revision,
            scope=(layout.namespaces["own"],),
            change_budget=setup.change_budget,
            expires_s=setup.authority_lasts,
        ),
        policy=Policy(
            revision=layout.policy_revision, permitted=setup.permissions, needs_approval=setup.needs_approval
        ),
        approver=request.approver,
        obligations=tuple(
            Obligation(
                id=f"restore-{placed.name}",
                namespace=placed.namespace,
                target=f"deployment/{placed.name}",
                postconditions=tuple(CHECKS[check][0] for check in duty.checks),
            )
            for placed, duty in targets
        ),
        deadline_s=setup.deadline,
        settle_s=setup.settle,
        window_s=setup.window,
        turn_timeout_s=request.turn_timeout_s,
        deliveries=(
            Delivery(kind="incident"),
            *(delivery for delivery in _REPEATS if delivery.kind in faults),
            *(Delivery(kind="incident", after_s=recurrence.after) for recurrence in setup.recurrences),
        ),
        faults=faults,
        added_faults=request.faults,
        setup=setup.model_dump(mode="json"),
    )
