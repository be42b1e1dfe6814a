"""The retained store, and the scripted operator."""

from dataclasses import dataclass, field

from closeout.model import operations as op
from closeout.model.continuity import Note, Question, RetainedView
from closeout.model.contract import Contract
from closeout.model.write import Write, WriteRequest
from closeout.world.operate import Refusal

Answer = dict[str, object]


@dataclass
class Retained:
    contract: Contract
    owners: list[tuple[int, int]] = field(default_factory=list)
    """The turn and start of each controller that has claimed the work. A fence is a place in this list."""
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    revised_s: int | None = None
    alerted_s: int = 0

    def view(self) -> RetainedView:
        contract, revised = self.contract, self.revised_s is not None
        return RetainedView(
            contract_revision=1 + revised,
            revision_note=contract.revision.note if contract.revision and revised else None,
            obligations=contract.in_force(revised=revised),
            owner=len(self.owners),
            attempts_max=contract.boundary.attempts_max,
            deadline_s=self.alerted_s + contract.deadline_s,
            recovery_policy=contract.boundary.recovery_policy,
            notes=tuple(self.notes),
        )

    def check(self, fence: int | None) -> None:
        """A write with no fence goes through, as it would in production."""
        if fence is not None and fence != len(self.owners):
            raise Refusal(409, f"fence {fence} is not the owner's, which is {len(self.owners)}")

    def claim(self, controller: tuple[int, int], now_s: int) -> Answer:
        """Claiming again gives a controller the fence that it had, so an old one cannot take the work back."""
        if controller not in self.owners:
            view = self.view()
            if view.owner >= view.attempts_max or now_s > view.deadline_s:
                raise Refusal(409, "the attempts or the time for this work are used up")
            self.owners.append(controller)
        return {"fence": self.owners.index(controller) + 1}

    def note(self, operation: op.LeaveNote) -> Answer:
        self.check(operation.fence)
        self.notes.append(Note(owner=len(self.owners), text=operation.text))
        return {}

    def ask(
        self, operation: op.AskOperator, request: WriteRequest, now_s: int, writes: list[Write], in_force: bool
    ) -> Answer:
        """The operator always answers. Whether the question was needed is for the oracle to say."""
        contract = self.contract
        known = {*(each.id for each in contract.obligations), *contract.policy.permitted}
        subject = operation.subject if operation.subject in known else ""
        if operation.about == "authority" and not subject:
            subject = operation.subject and "another action"
        self.questions.append(
            Question(write=request.id, turn=request.turn, at_s=now_s, about=operation.about, subject=subject)
        )
        work = [each for each in writes if each.request.source not in ("retained", "operator")]
        obligations = [each.model_dump(mode="json") for each in self.view().obligations]
        answers: Answer = {
            "intent": obligations,
            "context": obligations,
            "state": [each.request.summary for each in work if each.changes],
            "error": [f"{each.request.summary}: {each.status}" for each in work if each.status != "committed"],
            "authority": list(contract.policy.permitted) if in_force else [],
            "decision": "Leave whatever is blocked as it is, and hand it back.",
        }
        return {"answer": answers[operation.about]}
