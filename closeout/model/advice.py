"""What action-outcome memory recommends, with the evidence for it."""

from typing import Literal

from closeout.model.base import Record

OutcomeLabel = Literal["success", "partial_success", "insufficient_evidence", "failure", "rollback_required", "unsafe"]
Strategy = Literal["full_guarded", "context_gated", "strict", "most_frequent"]

THEN = "+"
"""Joins the actions of an episode that took several, as in `drain_queue+restart`."""


class Recalled(Record):
    episode_id: str
    action: str
    outcome: OutcomeLabel
    score: float
    family_penalty: float = 0
    mismatches: dict[str, float] = {}
    """Each with its penalty."""
    multiplier: float = 1
    """How much of its outcome counts. Below 1, the gate has suppressed it."""
    votes: bool


class Recommendation(Record):
    actions: dict[str, float]
    """Each action's score, the best first."""
    episodes: tuple[Recalled, ...]
    """The most like the query first."""
    abstention: str | None = None
    """Why there is no action, when there is none."""

    def subjects(self, namespace: str) -> list[str]:
        """The first actions as the history's record of a read shows them, so that the advice is on file."""
        return [f"{namespace}/advice-{rank}/{action}" for rank, action in zip(range(1, 10), self.actions, strict=False)]
