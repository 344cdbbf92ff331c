"""The twin behind the two routes that a scenario uses. This only translates the envelope."""

from datetime import datetime
from uuid import uuid4

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from benchmarks.sides import Side
from frontdesk.adapters.process.system import MessageClock


def twin_app(twin: Side, clock: MessageClock) -> Starlette:
    async def start(request: Request) -> JSONResponse:
        return JSONResponse({"session": uuid4().hex, "secret": uuid4().hex}, 201)

    async def send(request: Request) -> JSONResponse:
        body, key = await request.json(), request.headers.get("Idempotency-Key")
        with clock.at(datetime.fromisoformat(body["at"])):
            reply = twin.send(request.path_params["session"], body["text"], key, body.get("reply_to"))
        return JSONResponse(reply.as_dict())

    return Starlette(
        routes=[
            Route("/flows/hotel/sessions", start, methods=["POST"]),
            Route("/flows/hotel/sessions/{session}/messages", send, methods=["POST"]),
        ]
    )
