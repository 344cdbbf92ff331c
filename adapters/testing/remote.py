"""A running HTTP service as a scenario's target."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

from frontdesk.adapters.testing.scenario import Scenario, Turn
from frontdesk.adapters.testing.targets import Note, Send, flow_name
from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.errors import SetupError

LARGEST_ANSWER = 2**22
_CONNECTIONS = {"http": HTTPConnection, "https": HTTPSConnection}
_REPLY = {"text": str, "step": str, "outcomes": list}


class AtUrl:
    """A service started with `--test-clock`. It uses its own data, models and language, not a scenario's.

    What a scenario commits stays in the service's database.
    """

    def __init__(self, url: str, *, timeout: float = 60.0) -> None:
        try:
            parts = urlsplit(url)
            self._connect, self._port = _CONNECTIONS[parts.scheme], parts.port
            usable = url.isascii() and parts.hostname and not (parts.username or parts.query)
        except (KeyError, ValueError):
            usable = False
        if not usable:  # and not quoted, as it may hold a password
            raise SetupError("bad_url", "A service's URL is http://HOST:PORT or https://HOST, and a path.")
        self._url, self._host, self._path = url, str(parts.hostname), parts.path.rstrip("/")
        self._timeout = timeout

    @contextmanager
    def open(self, scenario: Scenario, note: Note) -> Iterator[Send]:
        sessions = f"/flows/{quote(flow_name(scenario), safe='')}/sessions"
        started: dict[str, dict[str, str]] = {}

        def send(turn: Turn, at: datetime, reply_to: str | None) -> Mapping[str, Any]:
            when = {"at": at.isoformat()}
            if turn.session not in started:  # at the scenario's time too, or it would seem to have been idle
                started[turn.session] = self._post(sessions, when, {"session": str, "secret": str})
            said: dict[str, Any] = {"text": turn.say} if turn.command is None else {"command": turn.command}
            message = said | when | ({"reply_to": reply_to} if reply_to else {})
            path = f"{sessions}/{quote(started[turn.session]['session'], safe='')}/messages"
            return self._post(path, message, _REPLY, turn.id, started[turn.session]["secret"])

        yield send

    def _post(
        self, path: str, body: object, needs: Mapping[str, type], key: str | None = None, secret: str = ""
    ) -> dict[str, Any]:
        headers = {"Content-Type": "application/json", "Idempotency-Key": quote(key or os.urandom(16).hex())}
        headers["Frontdesk-Secret"] = quote(secret)
        try:
            with closing(self._connect(self._host, self._port, timeout=self._timeout)) as connection:
                connection.request("POST", self._path + path, json.dumps(body), headers)
                response = connection.getresponse()
                answer = _object(response.read(LARGEST_ANSWER))
        except (OSError, HTTPException, UnicodeError) as error:
            raise FrontdeskError("no_service", f"{self._url} did not answer: {error}.") from None
        if response.status >= 300:
            problem = answer.get("detail") or answer.get("title") or response.reason
            raise FrontdeskError("refused", f"{self._url} answered {response.status}: {problem}")
        if not all(isinstance(answer.get(name), kind) for name, kind in needs.items()):
            raise FrontdeskError("not_a_desk", f"{self._url} does not answer as a frontdesk service does.")
        return answer


def _object(content: bytes) -> dict[str, Any]:
    try:
        found = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
