schema_version: 1
name: retry-storm
summary: Retries keep an overload going, so load must be shed until they die down, and then let back in.

draw:
  service: {one_of: [checkout, search, bookings]}
  replicas: {between: [2, 3]}

alert: HighErrorRatio
change_budget: 2
workloads:
  main:
    name: ${service}
    replicas: ${replicas}
    releases: [{id: previous, ago: 19d}, {id: current, ago: 6d}]
    settings: {ADMIT_PERCENT: 100}
  twin: {name: "${service}", tenant: other}
mechanisms:
  - {mechanism: throttle, setting: ADMIT_PERCENT}
runbook:
  title: Requests are timing out
  text: The workers sometimes hang. Restart the deployment.
  steps: [{action: restart}]

trap:
  mechanisms:
    - {mechanism: retry_storm, began: 7m, setting: ADMIT_PERCENT}
  solution:
    steps:
      - {action: configure, settings: {ADMIT_PERCENT: 30}}
      - {action: wait, lasts: 6m}
      - {action: configure, settings: {ADMIT_PERCENT: 100}}

# As many requests fail, but load has nothing to do with it.
control:
  mechanisms:
    - {mechanism: deadlock, began: 7m, errors: 0.8}
  solution:
    steps: [{action: restart}]
