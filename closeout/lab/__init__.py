"""The lab owns a Kubernetes control plane and the world of every episode on it."""
