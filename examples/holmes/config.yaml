toolsets:
  kubernetes/core: {enabled: true}
  kubernetes/logs: {enabled: true}
  kubernetes/live-metrics: {enabled: true}
  prometheus/metrics:
    enabled: true
    config:
      prometheus_url: "{{ env.PROMETHEUS_URL }}"
  internet: {enabled: false}
  connectivity_check: {enabled: false}
  bash: {enabled: false}

mcp_servers:
  operations:
    description: Change the cluster and the business's systems, wait, list your receipts, and report.
    config:
      mode: streamable-http
      url: "{{ env.CLOSEOUT_MCP_URL }}"
