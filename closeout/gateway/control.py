"""The lab's control API, on a port of its own and behind a secret that no candidate gets."""

import hmac
import re
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from closeout.gateway.door import Gateway
from closeout.lab.kube import KubeError
from closeout.model import control
from closeout.model.control import Procedure
from closeout.model.errors import CloseoutError, InputError


def routes(gateway: Gateway, secret: str, about: control.About) -> list[Route]:
    lab = gateway.lab

    def guarded(path: str, handle: Callable[[Request], Awaitable[Response]]) -> Route:
        async def serve(request: Request) -> Response:
            given = request.headers.get("Authorization", "").encode()
            if not hmac.compare_digest(given, f"Bearer {secret}".encode()):
                return PlainTextResponse("this port needs the lab's secret", 401)
            try:
                return await handle(request)
            except CloseoutError as error:
                status = 400 if isinstance(error, InputError) else 503 if isinstance(error, KubeError) else 409
                return PlainTextResponse(str(error), status)

        return Route(path, serve, methods=["POST"])

    def offer(
        procedure: Procedure[control.Request, control.Response],
        carry_out: Callable[[control.Request], Awaitable[control.Response]],
    ) -> Route:
        async def handle(request: Request) -> Response:
            result = await carry_out(procedure.request.model_validate_json(await request.body()))
            return Response(result.model_dump_json(), media_type="application/json")

        return guarded(f"/{procedure.name}", handle)

    async def describe(_: control.Nothing) -> control.About:
        return about

    async def remote_read(request: Request) -> Response:
        try:
            return Response(gateway.prometheus.read(request.path_params["port"], await request.body()))
        except re.error as error:
            return PlainTextResponse(f"this regular expression is not supported: {error}", 400)

    return [
        offer(control.ABOUT, describe),
        offer(control.STAGE, lab.stage),
        offer(control.INJECT, lab.inject),
        offer(control.LAUNCH, lab.launch),
        offer(control.PULSE, lab.pulse),
        offer(control.RELEASE, lab.release),
        offer(control.END_TURN, lab.end_turn),
        offer(control.COMMIT, lab.commit),
        offer(control.INTERVENE, lab.intervene),
        offer(control.PROBE, lab.probe),
        offer(control.SEAL, lab.seal),
        offer(control.DRILL, lab.drill),
        offer(control.TEAR_DOWN, lab.tear_down),
        guarded("/read/{port:int}", remote_read),
    ]
