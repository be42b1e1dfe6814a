"""One turn of a built-in candidate, as a process that can be killed: `python -m closeout.candidates NAME SEAT`."""

import asyncio
import sys
from pathlib import Path

from closeout.candidates.registry import BUILT_IN
from closeout.candidates.tools import Tools
from closeout.model.brief import Seat


async def main(name: str, seat: Path) -> None:
    async with Tools(Seat.model_validate_json(seat.read_bytes())) as tools:
        await BUILT_IN[name](tools)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
