"""The host runs candidates, on a task queue of its own, so that killing a worker never costs one its turn."""
