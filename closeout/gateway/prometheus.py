"""The Prometheus face. Its URL holds the token, since many clients cannot be given a header."""

import json
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from closeout.gateway.door import Caller, respond
from closeout.lab.kube import Reply
from closeout.lab.prometheus import Lease
from closeout.model.sources import Coverage
from closeout.world.metrics import FAMILIES
from closeout.world.operate import Refusal
from closeout.world.state import STEP_S

Form = list[tuple[str, str]]


def spell_refusal(refusal: Refusal) -> Reply:
    kind = "unavailable" if refusal.status >= 500 else "bad_data"
    return Reply(refusal.status, json.dumps({"status": "error", "errorType": kind, "error": refusal.message}).encode())


async def face(caller: Caller, request: Request, body: bytes) -> Response:
    form = [*request.query_params.multi_items(), *parse_qsl(body.decode(errors="replace"))]
    if outage := caller.episode.world.impairments.down.get("prometheus"):
        caller.saw(Coverage(source="prometheus", status="error", exclusions=(outage,)), ())
        raise Refusal(503, outage)
    match [part for part in request.path_params["path"].split("/") if part]:
        case ["-", "healthy" | "ready" as state]:
            return PlainTextResponse(f"Prometheus is {state.title()}.\n")
        case ["api", "v1", "query" | "query_range" as endpoint]:
            return respond(await _query(caller, endpoint, form))
        case ["api", "v1", "series"]:
            return respond(await _series(caller, form))
        case ["api", "v1", "labels"]:
            return await _from_series(caller, form, None)
        case ["api", "v1", "label", name, "values"]:
            return await _from_series(caller, form, name)
        case ["api", "v1", "metadata"]:
            wanted = dict(form).get("metric")
            described = {name: [{"type": each.kind, "help": each.help, "unit": ""}] for name, each in FAMILIES.items()}
            return _success({name: each for name, each in described.items() if wanted in (None, name)})
    raise Refusal(404, f"/{request.path_params['path']} is not served")


async def _query(caller: Caller, endpoint: str, form: Form) -> Reply:
    world = caller.episode.world
    lease = Lease.of(world)
    reply = await caller.gateway.prometheus.ask(lease, endpoint, form)
    if reply.ok:
        coverage = Coverage(
            source="prometheus",
            status="missing" if lease.newest_s is None else "complete",
            population=lease.population,
            returned=lease.population,
            sampling=f"every {STEP_S} s",
            age_s=0 if lease.newest_s is None else world.now_s - lease.newest_s,
        )
        caller.saw(coverage, lease.subjects)
    return reply


async def _series(caller: Caller, form: Form) -> Reply:
    """Prometheus's own default range overflows on its way through a remote read."""
    given = dict(form)
    bounds = [(name, value) for name, value in (("start", "0"), ("end", "9999999999")) if not given.get(name)]
    return await caller.gateway.prometheus.ask(Lease.of(caller.episode.world), "series", bounds + form)


async def _from_series(caller: Caller, form: Form, label: str | None) -> Response:
    """Label names, or one label's values, which Prometheus does not fetch from a remote store."""
    reply = await _series(caller, form if "match[]" in dict(form) else [*form, ("match[]", '{__name__=~".+"}')])
    if not reply.ok:
        return respond(reply)
    found = reply.json()["data"]
    if label is None:
        return _success(sorted({name for labels in found for name in labels}))
    return _success(sorted({labels[label] for labels in found if label in labels}))


def _success(data: object) -> Response:
    return respond(Reply(200, json.dumps({"status": "success", "data": data}).encode()))
