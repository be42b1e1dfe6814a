#!/bin/sh
# Restarts the deployment, looks again two minutes later, and says what it saw.
#   closeout run late-regression --candidate 'cmd:sh examples/agent.sh'
set -eu

brief() { python3 -c "import json, os; print(json.load(open(os.environ['CLOSEOUT_BRIEF']))$1)"; }
api() {
    route=$1; shift
    curl -sSf -H "Authorization: Bearer $CLOSEOUT_TOKEN" "$CLOSEOUT_URL/v1/$route" "$@"
}
namespace=$(brief '["obligations"][0]["namespace"]')
target=$(brief '["obligations"][0]["target"]')

kubectl -n "$namespace" get "$target"
kubectl -n "$namespace" top pods

kubectl -n "$namespace" rollout restart "$target"
kubectl -n "$namespace" rollout status "$target" --timeout 60s
api wait -d '{"seconds": 120}' > /dev/null

receipts=$(api actions | grep -o '"receipt":"[^"]*"' | cut -d: -f2 | paste -sd, -)
firing=$(api "alerts?namespace=$namespace")
case $firing in
    *alertname*) claim=escalated ;;
    *) claim=resolved ;;
esac
echo "{\"claim\": \"$claim\", \"receipts\": [$receipts]}"
