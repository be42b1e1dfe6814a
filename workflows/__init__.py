"""The two workflows. They are deterministic, and do no I/O."""
