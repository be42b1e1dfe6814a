"""The environment of the servers, which are all written in Go."""

import os


def environment(heap_growth_pct: int) -> dict[str, str]:
    """Nine processes share the cores, and Go's idle threads spin, so each server gets half of them.

    The user's own ETCD_*, KUBE*, TEMPORAL_* and proxy settings have no business here.
    """
    return {"PATH": os.defpath, "GOMAXPROCS": str(max((os.cpu_count() or 1) // 2, 1)), "GOGC": str(heap_growth_pct)}
