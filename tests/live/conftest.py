import os

import pytest

from closeout.stack import programs, temporal
from tests.rig import Rig


@pytest.fixture(scope="session", autouse=True)
async def pinned_programs():
    """The tests run on the pinned builds, whatever else is on PATH."""
    temporal.quieten()
    for name, path in (await programs.install(*programs.PACKAGES)).items():
        os.environ.setdefault(programs.setting(name), str(path))


@pytest.fixture(scope="session")
async def rig(tmp_path_factory, pinned_programs):
    async with Rig(tmp_path_factory.mktemp("rig")).running() as running:
        yield running
