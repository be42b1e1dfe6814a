"""Loopback ports."""

import random
import socket

from closeout.model.errors import HarnessError

LOOPBACK = "127.0.0.1"
# Below the kernel's range for outgoing connections, one of which could take a port while its server restarts.
_RANGE = range(20_000, 32_000)
_handed_out: set[int] = set()


def is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def free_port() -> int:
    for port in random.sample(_RANGE, 200):
        if port not in _handed_out and is_free(port):
            _handed_out.add(port)
            return port
    raise HarnessError(f"found no free port from {_RANGE.start} to {_RANGE.stop}")
