"""The route that a customer's page polls, to learn what staff have done in the conversation."""

import re
from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import Response

from frontdesk.adapters.http.clients import client_of
from frontdesk.adapters.http.conversation import Conversation
from frontdesk.adapters.http.host import HostKey
from frontdesk.adapters.http.limits import Limits, Rate
from frontdesk.adapters.http.problems import Problem
from frontdesk.adapters.http.views import turn_view
from frontdesk.flows.engine.engine import Engine, PastTurn
from frontdesk.ports.codec import to_json


class Updates:
    """Polls have the same rates as other requests but are counted apart, so they never hold up a message."""

    def __init__(self, desks: Mapping[str, Engine], host_key: HostKey, limits: Limits, inspect: bool) -> None:
        self._desks, self._host_key, self._inspect = desks, host_key, inspect
        self._clients = Rate("client", limits.client_per_minute, limits.tracked)
        self._sessions = Rate("session", limits.session_per_minute, limits.tracked)

    async def get(self, request: Request) -> Response:
        if not self._host_key.is_in(request):
            self._clients.admit(client_of(request))
        if (desk := self._desks.get(request.path_params["flow"])) is None:
            raise Problem(404, "unknown_flow", f"There is no such flow. There are: {', '.join(self._desks)}.")
        session = Conversation.opened_by(request, desk).id
        self._sessions.admit(session)
        if not re.fullmatch(r"[0-9]{1,15}", after := request.query_params.get("after", "0")):
            raise Problem(400, "bad_version", '"after" is 0, or the "version" of an earlier answer.')
        new = await desk.takeover.aupdates(session, int(after))
        turns = [turn_view(PastTurn(one.at, "", one.reply, one.version), self._inspect) for one in new.turns]
        view = {"version": new.version, "person": new.person, "waiting": new.waiting, "turns": turns}
        return Response(to_json(view), media_type="application/json")
