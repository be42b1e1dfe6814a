"""The built-in candidates. Like an outside agent, they have a brief and the gateway, and nothing else."""
