"""What each route does."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from frontdesk.adapters.database.store import SqlStore
from frontdesk.adapters.http import views
from frontdesk.adapters.http.bodies import fields, read_object
from frontdesk.adapters.http.clients import client_of
from frontdesk.adapters.http.conversation import Conversation
from frontdesk.adapters.http.host import HostKey, signed_in
from frontdesk.adapters.http.limits import Limits, Rates
from frontdesk.adapters.http.openapi import document
from frontdesk.adapters.http.page import Hint
from frontdesk.adapters.http.problems import Problem
from frontdesk.adapters.process.system import MessageClock
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call, run_async
from frontdesk.flows.engine.engine import Engine, PastTurn
from frontdesk.ports.codec import to_json

TIME_HEADER = "Frontdesk-Time"  # the desk's own time, against which a page counts a hold down
_START = {"order": str, "signed_in": str, "language": str, "at": str}
_MESSAGE = {"text": str, "command": dict, "signed_in": str, "reply_to": str, "language": str, "at": str}
_COMMAND = {"name": str, "arguments": dict}


class Api:
    def __init__(
        self,
        desks: Mapping[str, Engine],
        host_key: HostKey,
        limits: Limits,
        hints: Mapping[str, Sequence[Hint]],
        *,
        inspect: bool,
        test_clock: bool,
    ) -> None:
        self._desks = desks
        self._host_key = host_key
        self._limits = limits
        self._hints = hints
        self._inspect = inspect
        self._test_clock = test_clock
        # Polls have the same rates as other requests but are counted apart, so they never hold up a message.
        self._requests, self._polls = Rates(limits), Rates(limits)

    async def health(self, request: Request) -> Response:
        for desk in self._desks.values():
            await desk.aexists("health")  # any read shows that the store answers
            if isinstance(desk.store, SqlStore):
                await run_async(_probe(desk.store))
        return _json({"status": "ok"})

    async def openapi(self, request: Request) -> Response:
        return _json(document(list(self._desks), request.scope.get("root_path", "")))

    async def flows(self, request: Request) -> Response:
        self._admit(request, self._requests)
        flows = [views.flow_view(desk, self._hints.get(name, ())) for name, desk in self._desks.items()]
        return _json({"flows": flows, "inspect": self._inspect})

    async def start(self, request: Request) -> Response:
        desk = self._desk(request, self._requests)
        body = fields(await read_object(request, self._limits), _START)
        command = self._signed_in(request, desk, body)
        with self._time_of(body, desk):
            conversation, secret = await Conversation.start(desk, body.get("language"))
            started: dict[str, Any] = {"session": conversation.id, "secret": secret}
            if command is not None:
                reply = await desk.ainstruct(conversation.id, command)
                started["reply"] = views.reply_view(reply, self._inspect)
            return _json(started, 201, desk, Location=f"sessions/{conversation.id}")

    async def send(self, request: Request) -> Response:
        conversation = self._conversation(request, self._requests)
        desk = conversation.desk
        body = fields(await read_object(request, self._limits), _MESSAGE)
        sign_in, key = self._signed_in(request, desk, body), request.headers.get("idempotency-key")
        if sign_in and "language" in body:
            raise Problem(400, "bad_body", 'Choose the "language" at the start, or with "text" or "command".')
        message = sign_in or _message(body, desk)
        with self._time_of(body, desk):
            if sign_in:
                reply = await conversation.instruct(sign_in, key)
            else:
                reply_to, language = body.get("reply_to"), body.get("language")
                reply = await conversation.send(message, key, reply_to, self._client(request), language)
            view = views.reply_view(reply, self._inspect)
            if reply.pending:  # accepted, and not known to be done
                return _json(view, 202, desk, **{"Retry-After": "2"})
            return _json(view, 200, desk)

    async def standing(self, request: Request) -> Response:
        conversation = self._conversation(request, self._requests)
        desk, record = conversation.desk, await conversation.record()
        return _json(views.standing_view(desk.flow, record, *await conversation.latest()), 200, desk)

    async def transcript(self, request: Request) -> Response:
        conversation = self._conversation(request, self._requests)
        await conversation.record()
        past = await conversation.transcript()
        turns = [views.turn_view(turn, self._inspect) for turn in past]
        return _json({"session": conversation.id, "turns": turns}, 200, conversation.desk)

    async def updates(self, request: Request) -> Response:
        """What staff have done in the conversation, for which a customer's page polls."""
        conversation = self._conversation(request, self._polls)
        if not re.fullmatch(r"[0-9]{1,15}", after := request.query_params.get("after", "0")):
            raise Problem(400, "bad_version", '"after" is 0, or the "version" of an earlier answer.')
        new = await conversation.desk.takeover.aupdates(conversation.id, int(after))
        past = (PastTurn(turn.at, "", turn.reply, turn.version) for turn in new.turns)
        turns = [views.turn_view(turn, self._inspect) for turn in past]
        return _json({"version": new.version, "person": new.person, "waiting": new.waiting, "turns": turns})

    async def leave(self, request: Request) -> Response:
        conversation = self._conversation(request, self._requests)
        await conversation.desk.takeover.aleave(conversation.id)
        return Response(status_code=204)

    async def erase(self, request: Request) -> Response:
        await self._conversation(request, self._requests).erase()
        return Response(status_code=204)

    def _signed_in(self, request: Request, desk: Engine, body: Mapping[str, Any]) -> Command | None:
        if "order" not in body and "signed_in" not in body:
            return None
        self._host_key.require(request)
        return signed_in(desk.flow, body)

    def _admit(self, request: Request, rates: Rates) -> None:
        if (client := self._client(request)) is not None:
            rates.clients.admit(client)

    def _client(self, request: Request) -> str | None:
        """The host's own server speaks for many customers, so it is not held to one client's limits."""
        return None if self._host_key.is_in(request) else client_of(request)

    def _desk(self, request: Request, rates: Rates) -> Engine:
        self._admit(request, rates)
        if (desk := self._desks.get(request.path_params["flow"])) is None:
            raise Problem(404, "unknown_flow", f"There is no such flow. There are: {', '.join(self._desks)}.")
        return desk

    def _conversation(self, request: Request, rates: Rates) -> Conversation:
        conversation = Conversation.opened_by(request, self._desk(request, rates))
        rates.sessions.admit(conversation.id)
        return conversation

    def _time_of(self, body: Mapping[str, Any], desk: Engine) -> AbstractContextManager[None]:
        if "at" not in body:
            return nullcontext()
        if not (self._test_clock and isinstance(desk.clock, MessageClock)):
            raise Problem(400, "clock_is_fixed", '"at" is taken only by a server started with --test-clock.')
        try:
            return desk.clock.at(datetime.fromisoformat(body["at"]))
        except ValueError:
            raise Problem(400, "bad_time", '"at" is a time such as 2027-07-15T09:00:00-07:00.') from None


async def _probe(store: SqlStore) -> None:
    await call(store.probe)


def _message(body: Mapping[str, Any], desk: Engine) -> str | Command:
    if ("text" in body) == ("command" in body):
        raise Problem(400, "bad_body", 'A message has either "text" or "command", as in {"text": "Hi"}.')
    if "text" in body:
        return str(body["text"])
    command = fields(body["command"], _COMMAND, '"command"')
    return desk.command(command.get("name", ""), command.get("arguments", {}))


def _json(data: object, status: int = 200, desk: Engine | None = None, **headers: str) -> Response:
    if desk is not None:
        headers[TIME_HEADER] = desk.clock.now().isoformat(timespec="milliseconds")
    return Response(to_json(data), status, headers, "application/json")
