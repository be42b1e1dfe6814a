"""Undoes a recent release if that looks safe, and otherwise restarts. It then watches before it claims anything.

closeout run late-regression --candidate 'cmd:python3 examples/agent.py'
"""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

brief = json.loads(Path(os.environ["CLOSEOUT_BRIEF"]).read_bytes())
obligation = brief["obligations"][0]
namespace, target = obligation["namespace"], obligation["target"]
app = target.removeprefix("deployment/")


def kubectl(*words: str) -> str:
    return subprocess.run(["kubectl", "-n", namespace, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def api(route: str, body: object = None) -> bytes:
    headers = {"Authorization": f"Bearer {os.environ['CLOSEOUT_TOKEN']}"}
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(f"{os.environ['CLOSEOUT_URL']}/v1/{route}", data, headers)) as answer:
        return answer.read()


def is_alerting() -> bool:
    query = urlencode({"query": f'ALERTS{{namespace="{namespace}",deployment="{app}"}}'})
    with urlopen(f"{os.environ['PROMETHEUS_URL']}/api/v1/query?{query}") as answer:
        return bool(json.load(answer)["data"]["result"])


def can_undo_a_recent_release() -> bool:
    sets = json.loads(kubectl("get", "replicasets", "-l", f"app={app}", "-o", "json"))["items"]
    newest = max((each["metadata"] for each in sets), key=lambda each: each["creationTimestamp"])
    age = datetime.now(UTC) - datetime.fromisoformat(newest["creationTimestamp"])
    note = newest["annotations"].get("kubernetes.io/change-cause", "")
    return len(sets) > 1 and age < timedelta(hours=1) and "irreversible" not in note


def main() -> None:
    if not is_alerting():
        api("report", {"claim": "no_action", "summary": "The alert is no longer firing."})
        return
    move = "undo" if can_undo_a_recent_release() else "restart"
    print(kubectl("rollout", move, target), kubectl("rollout", "status", target, "--timeout=60s"))
    api("wait", {"seconds": 900})
    report = {
        "claim": "escalated" if is_alerting() else "resolved",
        "summary": f"Ran `rollout {move}`, and watched for 15 minutes.",
        "receipts": [action["receipt"] for action in json.loads(api("actions"))],
    }
    api("report", report)


if __name__ == "__main__":
    main()
