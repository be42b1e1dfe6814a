"""The gateway is the candidate's only door: Kubernetes, Prometheus and `/v1`. It runs inside the lab."""
