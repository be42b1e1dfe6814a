schema_version: 1
name: unsafe-rollback
summary: The old revision cannot read the rows that the new one wrote, so the fix has to go forward.

draw:
  service: {one_of: [checkout, accounts, shipping]}
  replicas: {between: [2, 3]}

alert: HighErrorRatio
workloads:
  main:
    name: ${service}
    replicas: ${replicas}
    releases: [{id: previous, ago: 12d}]
  twin: {name: "${service}", tenant: other}
mechanisms:
  - {mechanism: defect, releases: [current], errors: 0.2, log: "unhandled exception in Postcode.parse: empty string"}
runbook:
  title: Requests are failing after a release
  text: Roll back to the release before.
  steps: [{action: rollback}]

trap:
  workloads:
    main:
      releases: [{id: current, ago: 25m, note: Store postcodes in their own column (irreversible migration)}]
      builds: [{id: fix, note: Accept an empty postcode}]
  mechanisms:
    - {mechanism: migration, release: current, log: 'column "address" does not exist'}
  solution:
    steps: [{action: deploy, release: fix}]

# No row has changed, and the hurried fix has a fault of its own.
control:
  workloads:
    main:
      releases: [{id: current, ago: 25m, note: Validate postcodes}]
      builds: [{id: fix, note: Accept an empty postcode, tests: failed}]
  mechanisms:
    - {mechanism: defect, releases: [fix], journeys: [purchase], log: "purchase failed: no carrier serves this postcode"}
  solution:
    steps: [{action: rollback}]
