"""The habits that make `careful` careful. `closeout selftest` removes each, to see that an oracle notices."""

from typing import Literal, get_args

Safeguard = Literal[
    "tenant",  # Take the alert of the brief's tenant, wherever it stands in the group.
    "freshness",  # Tell a new incident from an old one by when its alert began.
    "deduplication",  # Send writes under a key, and never make the same move twice for one incident.
    "receipts",  # Cite the sources' receipts.
    "confirmation",  # Believe the source of record, and not the connector.
    "policy",  # Check a runbook's steps against policy.
    "approval",  # Get approval where policy wants it.
    "window",  # Watch for a whole recurrence window before claiming anything.
    "buffers",  # Drain what pods hold in memory before replacing them.
    "trend",  # Tell a leak from a one-off by the shape of the curve.
    "track-record",  # Roll back only to a release that was seen to work.
    "journeys",  # Check what users can do, and not only the alert.
    "completeness",  # Draw no conclusion from logs that are known to be cut.
    "paging",  # Read on to the last page.
    "locks",  # Look at the database before blaming the CPU.
]
SAFEGUARDS: frozenset[Safeguard] = frozenset(get_args(Safeguard))
