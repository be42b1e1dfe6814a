"""`kubectl logs`, answered from the world, since the API server must never dial a node."""

from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from starlette.responses import PlainTextResponse, Response

from closeout.gateway.door import Caller
from closeout.lab.paths import ApiPath
from closeout.model.base import explain
from closeout.model.sources import Coverage
from closeout.world import logs
from closeout.world.operate import Refusal
from closeout.world.state import HISTORY_S


class _Options(BaseModel):
    previous: bool = False
    timestamps: bool = False
    since_s: Annotated[int | None, Field(alias="sinceSeconds", gt=0)] = None
    since_time: Annotated[AwareDatetime | None, Field(alias="sinceTime")] = None
    tail_lines: Annotated[int | None, Field(alias="tailLines", ge=0)] = None
    limit_bytes: Annotated[int | None, Field(alias="limitBytes", gt=0)] = None


def pod_logs(caller: Caller, path: ApiPath, query: dict[str, str]) -> Response:
    episode, world = caller.episode, caller.episode.world
    try:
        options = _Options.model_validate(query)
    except ValidationError as error:
        raise Refusal(400, explain(error)) from error
    pods = {pod.name: (service, pod) for service in world.in_namespace(path.namespace) for pod in service.deployed.pods}
    if path.name not in pods:
        raise Refusal(404, f'pods "{path.name}" not found')
    service, pod = pods[path.name]
    if options.previous:
        raise Refusal(400, f'previous terminated container "{service.name}" in pod "{pod.name}" not found')
    if not pod.ready:
        raise Refusal(400, f'container "{service.name}" in pod "{pod.name}" is waiting to start')
    subjects = [f"{service.namespace}/deployment/{service.name}"]
    if outage := world.impairments.down.get("logs"):
        caller.saw(Coverage(source="logs", status="error", exclusions=(outage,)), subjects)
        raise Refusal(503, outage)

    from_s = world.now_s - options.since_s if options.since_s else -HISTORY_S
    if options.since_time:
        from_s = int((options.since_time - episode.shown(0)).total_seconds())
    kept, dropped = (
        [line for line in lines if line.pod == pod.name] for lines in logs.lines(service, world.impairments, from_s)
    )
    if options.tail_lines is not None:
        dropped = dropped if options.tail_lines > len(kept) else []
        kept = kept[max(len(kept) - options.tail_lines, 0) :]
    shown = kept[-(world.impairments.log_page_lines or len(kept)) :]
    notices = [logs.dropped_notice(len(dropped))] if dropped else []
    if len(shown) < len(kept):
        notices.append(f"output is truncated: {len(kept) - len(shown)} earlier lines are on later pages of /v1/logs")
    coverage = Coverage(
        source="logs",
        status="partial" if notices else "complete",
        population=len(kept) + len(dropped),
        returned=len(shown),
        exclusions=tuple(notices),
    )
    caller.saw(coverage, subjects)
    text = [f"[{notice}]\n" for notice in notices]
    text += [_format(line, episode.shown(line.at_s), options.timestamps) for line in shown]
    return PlainTextResponse("".join(text).encode()[: options.limit_bytes])


def _format(line: logs.Line, at: datetime, timestamps: bool) -> str:
    prefix = f"{at:%Y-%m-%dT%H:%M:%S}.000000000Z " if timestamps else ""
    return f"{prefix}{at:%Y-%m-%dT%H:%M:%SZ} {line.level} {line.message}\n"
