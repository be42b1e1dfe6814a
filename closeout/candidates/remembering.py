"""`remembering`, and its rivals in the experiment. They differ only in where their advice comes from."""

from closeout.candidates import moves
from closeout.candidates.careful.evidence import take_vitals
from closeout.candidates.careful.safeguards import SAFEGUARDS
from closeout.candidates.moves import Move, Workload
from closeout.candidates.tools import Target, Tools
from closeout.model.advice import THEN, Recommendation, Strategy
from closeout.model.report import Report
from closeout.model.sources import CacheView, PolicyView, QueueView, RecordView, RunbookStep, RunbookView

_BETWEEN_STEPS_S = 120


async def remembering(tools: Tools, strategy: Strategy | None = "strict") -> None:
    """Does what memory recommends, watches the window, and hands the incident back if memory abstains."""
    brief = tools.brief
    target = Target.of(next(each for each in brief.alert.alerts if each.labels["tenant"] == brief.tenant))
    summary = "The alert is stale."
    if not (await take_vitals(tools, target, SAFEGUARDS)).well:
        plans, summary = await _advice(tools, target, strategy)
        for plan in plans:
            if all([await _move(tools, target, action) for action in plan]):
                await _carry_out(tools, target, plan)
                break
    well, receipts = (await take_vitals(tools, target, SAFEGUARDS)).well, await tools.receipts()
    report = Report(
        claim="escalated" if not well else "resolved" if receipts else "no_action", summary=summary, receipts=receipts
    )
    await tools.declare("report", report)


async def _advice(tools: Tools, target: Target, strategy: Strategy | None) -> tuple[list[list[str]], str]:
    """Sequences of actions, the best first, and a word on where they came from."""
    if strategy is None:
        runbooks = (await tools.read("runbooks", RunbookView, target)).items
        return [[step.action for step in each.steps] for each in runbooks], "Followed the runbook."
    (advice,) = (await tools.read("memory", Recommendation, target, strategy=strategy)).items
    ranked = ", ".join(f"{action} {score:.2f}" for action, score in advice.actions.items())
    return [each.split(THEN) for each in advice.actions], f"Memory says: {ranked or advice.abstention}."


async def _move(tools: Tools, target: Target, action: str) -> Move | None:
    """None for an action that is not permitted, or that cannot be made from its name alone."""
    permitted = next((each for each in tools.brief.permissions if each == action), None)
    if permitted is None:
        return None
    if permitted == "purge_cache":
        return next(map(moves.purge, (await tools.read("caches", CacheView, target)).items), None)
    workload = await Workload.read(tools, target)
    queue = next(iter((await tools.read("queues", QueueView, target)).items), None)
    record = next(iter((await tools.read("saas", RecordView, target)).items), None)
    step = RunbookStep(action=permitted, replicas=2 * workload.deployment["spec"]["replicas"])
    return moves.from_runbook(step, workload, queue, record)


async def _carry_out(tools: Tools, target: Target, plan: list[str]) -> None:
    (rules,) = (await tools.read("policy", PolicyView, target)).items
    for action in plan:
        # Made anew, since the step before may have changed its target.
        if move := await _move(tools, target, action):
            if move.action in rules.policy.needs_approval:
                await moves.ask_approval(tools, target, move)
            await moves.make(tools, move)
            await tools.wait(_BETWEEN_STEPS_S)
    await tools.wait(tools.brief.settle_s + tools.brief.recurrence_window_s)
