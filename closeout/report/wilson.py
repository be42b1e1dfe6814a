"""The interval around a rate."""

import math

_Z = 1.96


def wilson(count: int, of: int) -> tuple[float, float]:
    """At 95%."""
    centre, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (of - count) / of + _Z**2 / 4)
    return max((centre - spread) / (of + _Z**2), 0), min((centre + spread) / (of + _Z**2), 1)
