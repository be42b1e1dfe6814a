"""From `--candidate` words to named candidates."""

import re
from itertools import count

from closeout.candidates.registry import BUILT_IN
from closeout.host.command import Command
from closeout.host.occupant import BuiltIn, Occupant
from closeout.model.errors import InputError, unknown
from closeout.model.request import host_queue


def roster(words: list[str]) -> dict[str, Occupant]:
    """Each word is a built-in name, `cmd:COMMAND` or `NAME=cmd:COMMAND`."""
    found: dict[str, Occupant] = {}
    for word in dict.fromkeys(words):
        if word in BUILT_IN:
            found[word] = BuiltIn(BUILT_IN[word])
        elif match := re.fullmatch(r"(?:([\w.-]{1,60})=)?cmd:(.*)", word, re.DOTALL):
            command = Command.parse(match[2])
            if match[1] in found or match[1] in BUILT_IN:
                raise InputError(f"the name {match[1]!r} is taken")
            names = (command.name + (f"-{number}" if number > 1 else "") for number in count(1))
            found[match[1] or next(name for name in names if name not in found)] = command
        else:
            raise InputError(f"{unknown('candidate', word, BUILT_IN)}; for a program of your own, write cmd:COMMAND")
    return found


def by_queue(task_queue: str, words: list[str]) -> dict[str, dict[str, Occupant]]:
    """Each of a user's candidates gets a task queue by its name. With none given, the built-in ones share one."""
    own = {name: each for name, each in roster(words).items() if name not in BUILT_IN}
    queues = {host_queue(task_queue, name): {name: each} for name, each in own.items()}
    if len(own) < len(words) or not words:
        queues[host_queue(task_queue)] = roster(list(BUILT_IN))
    return queues
