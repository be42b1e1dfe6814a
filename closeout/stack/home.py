"""The state folder, through which workers and hosts find their lab."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_state_path

from closeout.model.base import Record
from closeout.model.errors import InputError


class LabAddress(Record):
    """Kept from one start of a lab to the next, so that running candidates can go on."""

    secret: str
    control_port: int
    gateway_port: int
    kubernetes_port: int


def default_home() -> Path:
    return Path(os.environ.get("CLOSEOUT_HOME") or user_state_path("closeout")).absolute()


def lab_folder(home: Path, task_queue: str) -> Path:
    return home / f"lab-{quote(task_queue, safe='')}"


def read_address(folder: Path) -> LabAddress | None:
    path = folder / "address.json"
    return LabAddress.model_validate_json(path.read_bytes()) if path.exists() else None


def write_address(folder: Path, address: LabAddress) -> None:
    replace(folder / "address.json", address.model_dump_json())


def replace(path: Path, text: str) -> None:
    """Write a file such that a reader, or a kill, finds the old content or the new."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


@contextmanager
def claim(folder: Path, what: str) -> Iterator[None]:
    """Make a folder that is private to this user, and hold it against any other process."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"another {what} is using {folder}") from error
        yield
    finally:
        os.close(descriptor)
