"""What the host needs of a candidate, and the built-in kind of one."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from closeout.candidates.registry import Agent
from closeout.candidates.tools import Tools
from closeout.model.brief import Seat
from closeout.model.record import Ending
from closeout.stack.children import Children


@dataclass(frozen=True)
class Exit:
    ending: Ending
    detail: str = ""
    """Completes the sentence "it ...". It goes into the history, so it holds none of the candidate's words."""


@dataclass(frozen=True)
class Room:
    """What the host provides for one turn."""

    seat: Seat
    children: Children
    scratch: Path
    transcript: Path
    """Where the candidate's own output is kept."""


class Occupant(Protocol):
    @property
    def real_time(self) -> bool:
        """Whether the time that it takes also passes in the world."""

    async def sit(self, room: Room) -> Exit:
        """Take one turn. Cancelling this must stop the candidate."""


@dataclass(frozen=True)
class BuiltIn:
    agent: Agent
    real_time: bool = False

    async def sit(self, room: Room) -> Exit:
        try:
            async with Tools(room.seat) as tools:
                await self.agent(tools)
        except Exception as error:
            room.transcript.write_text(traceback.format_exc())
            return Exit("crashed", f"crashed with {type(error).__name__}")
        return Exit("exited")
