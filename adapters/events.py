"""Events as signed webhooks, in the Standard Webhooks format: `db.events.deliver(Webhook(url, secret))`."""

import base64
import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

import standardwebhooks

from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.errors import SetupError

URL_VARIABLE = "FRONTDESK_WEBHOOK_URL"
SECRET_VARIABLE = "FRONTDESK_WEBHOOK_SECRET"
_SHORTEST_KEY = 24  # bytes


__all__ = ["Webhook", "WebhookError"]


class WebhookError(FrontdeskError):
    """The host did not take an event. The message is saved, so it holds neither the URL nor the secret."""


class Webhook:
    """Posts an event to one URL. Only a 2xx status is a delivery: a redirect is not followed."""

    def __init__(self, url: str, secret: str, *, timeout: float = 15.0) -> None:
        self._url = _address(url)
        self._signer = standardwebhooks.Webhook(_key(secret))
        self._timeout = timeout

    @classmethod
    def from_environment(cls, url: str | None = None) -> Self | None:
        """None if no URL is given or set."""
        url = url or os.environ.get(URL_VARIABLE)
        if not url:
            return None
        if not os.environ.get(SECRET_VARIABLE):
            raise SetupError("no_webhook_secret", f"A webhook needs its secret in {SECRET_VARIABLE}.")
        return cls(url, os.environ[SECRET_VARIABLE])

    def __call__(self, event: Mapping[str, Any]) -> None:
        body = json.dumps(event, separators=(",", ":")).encode()
        try:
            status = self._post(body, self._headers(event["id"], body))
        except (OSError, HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise WebhookError("no_answer", f"The host gave no answer ({cause}).") from error
        if not 200 <= status < 300:
            raise WebhookError("refused", f"The host answered with status {status}.")

    def _headers(self, event_id: str, body: bytes) -> dict[str, str]:
        sent = datetime.now(UTC)  # of this attempt: the host refuses an old one as a replay
        return {
            "content-type": "application/json",
            "user-agent": "frontdesk",
            "webhook-id": event_id,
            "webhook-timestamp": str(int(sent.timestamp())),
            "webhook-signature": self._signer.sign(event_id, sent, body.decode()),
        }

    def _post(self, body: bytes, headers: dict[str, str]) -> int:
        url = self._url
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = kind(url.netloc, timeout=self._timeout)
        try:
            connection.request("POST", (url.path or "/") + (url.query and f"?{url.query}"), body, headers)
            with connection.getresponse() as response:
                return response.status
        finally:
            connection.close()


def _address(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        plain = url.isascii() and url.isprintable() and " " not in url and "@" not in parts.netloc
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    message = "A webhook's URL is https://HOST/PATH or http://HOST/PATH, in ASCII, with no user or password."
    raise SetupError("bad_webhook_url", message)


def _key(secret: str) -> bytes:
    encoded = secret.strip().removeprefix("whsec_")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _SHORTEST_KEY:
        raise SetupError(
            "bad_webhook_secret",
            f"A webhook's secret is whsec_ and {_SHORTEST_KEY} or more random bytes in base64. "
            "Make one with: echo whsec_$(openssl rand -base64 32)",
        )
    return key
