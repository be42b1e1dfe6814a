"""The simulated business: mechanisms stepped from a seed and snapshots of the cluster. No I/O."""
