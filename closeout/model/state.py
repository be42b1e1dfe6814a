"""What the workflows' `state` queries answer."""

from typing import Literal

from closeout.model.base import Record

Phase = Literal["freezing", "staging", "turn", "watching", "sealing", "drilling", "done"]


class EpisodeState(Record):
    phase: Phase
    world_s: int
    """World seconds since the first alert, as of the last finished turn or probe."""
    turns: list[str]
    writes: list[str]
    alerts_to_come: int


class SuiteState(Record):
    episodes: int
    finished: int
    passed: int
