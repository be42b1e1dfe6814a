"""Outlives a parent that was killed, just long enough to clean up after it.

The parent writes lines to standard input: `+PID` and `-PID` as it starts and reaps process groups. The
pipe closes however the parent ends. The groups that are left are then killed, and the folders named as
arguments are removed. This file runs by itself, so it imports only the standard library.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path


def main() -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    for folder in sys.argv[1:]:
        # A child's own warden may still be killing the servers that write here.
        for _ in range(50):
            shutil.rmtree(folder, ignore_errors=True)
            if not Path(folder).exists():
                break
            time.sleep(0.1)


if __name__ == "__main__":
    main()
