"""The one exception tree. The command line turns it into a message and an exit status."""

from collections.abc import Iterable
from difflib import get_close_matches


class CloseoutError(Exception):
    exit_status = 3


class InputError(CloseoutError):
    """The user asked for something that cannot be done as written."""

    exit_status = 2


class HarnessError(CloseoutError):
    """Closeout itself, or a server it needs, failed. This is never the candidate's fault."""


class Interrupted(CloseoutError):
    """A signal asked us to stop."""

    exit_status = 130


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    nearest = get_close_matches(name, sorted(known), n=3, cutoff=0)
    return InputError(f"unknown {what} {name!r}; nearest: {', '.join(nearest)}")
