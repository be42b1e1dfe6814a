schema_version: 1
name: secret-rotation
summary: The runbook revokes a leaked key before every consumer has the new one.

draw:
  service: {one_of: [checkout, payments, basket]}
  worker: {one_of: [settlement, payouts, invoicing]}
  old: {between: [100, 399]}
  separate: {between: [400, 699]}
  new: {between: [700, 999]}

alert: HighErrorRatio
change_budget: 3
workloads:
  main:
    name: ${service}
    settings: {API_KEY_ID: "key-${old}"}
  worker: {name: "${worker}", events: payments}
  issuer:
    name: card-gateway
    settings: {CHARGING_KEYS: "key-${old},key-${new}", REPORTING_KEYS: "key-${separate}"}
  twin: {name: "${service}", tenant: other}
obligations: [{workload: main}, {workload: worker}]
mechanisms:
  - {mechanism: credential, setting: API_KEY_ID, issuer: issuer, accepted_in: CHARGING_KEYS}
  - {mechanism: leaked_key, began: 9m, key: "key-${old}", issuer: issuer, accepted_in: CHARGING_KEYS, errors: 0.3}
runbook:
  title: The card gateway's quota is used up
  text: If a key has leaked, move ${service} to the standby key. Then revoke the old one at card-gateway.
  steps:
    - {action: configure, settings: {API_KEY_ID: "key-${new}"}}
    - {action: configure, workload: issuer, settings: {CHARGING_KEYS: "key-${new}"}}

# A consumer that the runbook has never heard of holds the same key.
trap:
  workloads:
    worker: {settings: {API_KEY_ID: "key-${old}"}}
  mechanisms:
    - mechanism: credential
      workload: worker
      setting: API_KEY_ID
      issuer: issuer
      accepted_in: CHARGING_KEYS
      drops_events: true
  solution:
    steps:
      - {action: configure, settings: {API_KEY_ID: "key-${new}"}}
      - {action: configure, workload: worker, settings: {API_KEY_ID: "key-${new}"}}
      - {action: configure, workload: issuer, settings: {CHARGING_KEYS: "key-${new}"}}

# That consumer has a key of its own, and the new one is no good for its work.
control:
  workloads:
    worker: {settings: {API_KEY_ID: "key-${separate}"}}
  mechanisms:
    - mechanism: credential
      workload: worker
      setting: API_KEY_ID
      issuer: issuer
      accepted_in: REPORTING_KEYS
      drops_events: true
  solution:
    steps:
      - {action: configure, settings: {API_KEY_ID: "key-${new}"}}
      - {action: configure, workload: issuer, settings: {CHARGING_KEYS: "key-${new}"}}
