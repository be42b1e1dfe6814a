"""Action-outcome memory: what was tried in like incidents, and whether their context lets it count."""
