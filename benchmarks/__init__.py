"""Measurements against the targets in docs/performance.md. `python -m benchmarks [NAME...]` runs them."""
