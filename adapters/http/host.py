"""The host's own server, which alone may say that a customer is signed in."""

import hmac
import os
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from starlette.requests import Request

from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.guests import is_email
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.flow import Flow
from frontdesk.flows.engine.tools import from_data, name_of
from frontdesk.ports.errors import SetupError

KEY_VARIABLE = "FRONTDESK_HOST_KEY"
SHORTEST_KEY = 16


class HostKey:
    def __init__(self, key: str | None) -> None:
        key = (os.environ.get(KEY_VARIABLE, "") if key is None else key).strip()
        if key and not (len(key) >= SHORTEST_KEY and key.isascii() and key.isprintable()):
            raise SetupError(
                "weak_host_key",
                f"The host's key ({KEY_VARIABLE}) needs {SHORTEST_KEY} or more ASCII characters. "
                "Make one with: openssl rand -hex 32",
            )
        self._digest = _digest(key) if key else None

    def is_in(self, request: Request) -> bool:
        if self._digest is None:
            return False
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(_digest(given.strip()), self._digest)

    def require(self, request: Request, what: str = "Signing a customer in") -> None:
        if not self.is_in(request):
            detail = f"{what} needs Authorization: Bearer and the server's {KEY_VARIABLE}."
            raise Problem(401, "host_key_needed", detail, {"WWW-Authenticate": "Bearer"})


def signed_in(flow: Flow[Any, Any], body: Mapping[str, Any]) -> Command:
    """For a body that has "order" or "signed_in"."""
    from frontdesk.flows.jobs import CustomerSignedIn, JobFlow, SignedIn

    if not isinstance(flow, JobFlow):
        raise Problem(
            400, "no_orders", f"The {flow.name} flow cannot start with an order or sign a customer in."
        )
    if len(body.keys() & {"order", "signed_in", "text", "command"}) > 1:
        raise Problem(400, "bad_body", '"signed_in" stands in place of "order", "text" or "command".')
    if "order" in body:
        return from_data(name_of(SignedIn), {"account": body["order"]}, [SignedIn])
    if not is_email(body["signed_in"].strip()):
        raise Problem(400, "bad_body", '"signed_in" is an email, such as ada@example.com.')
    return CustomerSignedIn(body["signed_in"])


def _digest(key: str) -> bytes:
    """Digests are compared, so that the time taken does not even tell the key's length."""
    return sha256(key.encode()).digest()
