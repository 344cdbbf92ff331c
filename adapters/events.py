"""Events as signed webhooks, in the Standard Webhooks format: `db.events.deliver(Webhook(url, secret))`."""

import base64
import json
import os
import socket
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Event, Thread
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

import standardwebhooks

from frontdesk.adapters.database.event_queue import HostError
from frontdesk.ports.errors import SetupError

URL_VARIABLE = "FRONTDESK_WEBHOOK_URL"
SECRET_VARIABLE = "FRONTDESK_WEBHOOK_SECRET"
OLD_SECRET_VARIABLE = "FRONTDESK_WEBHOOK_OLD_SECRET"
_SHORTEST_KEY = 24  # bytes


__all__ = ["Webhook", "WebhookError"]


class WebhookError(HostError):
    """The host did not take an event. The message is saved, so it holds neither the URL nor the secret."""


class Webhook:
    """Posts each event to one URL, signed in the Standard Webhooks format.

    Only a 2xx status is a delivery. Redirects are not followed, and proxy variables are ignored. `timeout`
    covers the whole delivery. The secret is `whsec_` and at least 24 bytes in base64. While it is being
    replaced, `old_secret` signs each event too.
    """

    def __init__(
        self, url: str, secret: str, *, timeout: float = 15.0, old_secret: str | None = None
    ) -> None:
        self._url = _address(url)
        keys = [_key(secret, "secret"), *([_key(old_secret, "old secret")] if old_secret else [])]
        self._signers = [standardwebhooks.Webhook(key) for key in keys]
        self._timeout = timeout

    @classmethod
    def from_environment(cls, url: str | None = None) -> Self | None:
        """Make one from the `FRONTDESK_WEBHOOK_*` variables. Returns None if no URL is given or set."""
        url = url or os.environ.get(URL_VARIABLE)
        if not url:
            return None
        if not os.environ.get(SECRET_VARIABLE):
            raise SetupError("no_webhook_secret", f"A webhook needs its secret in {SECRET_VARIABLE}.")
        return cls(url, os.environ[SECRET_VARIABLE], old_secret=os.environ.get(OLD_SECRET_VARIABLE))

    def __call__(self, event: Mapping[str, Any]) -> None:
        body = json.dumps(event, separators=(",", ":")).encode()
        try:
            status, retry_after = self._post(body, self._headers(event["id"], body))
        except (OSError, HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise WebhookError("no_answer", f"The host gave no answer ({cause}).") from error
        if not 200 <= status < 300:
            code = "gone" if status == 410 else "refused"
            refusal = WebhookError(code, f"The host answered with status {status}.")
            refusal.retry_after = _delay(retry_after)
            raise refusal

    def _headers(self, event_id: str, body: bytes) -> dict[str, str]:
        sent = datetime.now(UTC)  # of this attempt: the host refuses an old one as a replay
        return {
            "content-type": "application/json",
            "user-agent": "frontdesk",
            "webhook-id": event_id,
            "webhook-timestamp": str(int(sent.timestamp())),
            "webhook-signature": " ".join(key.sign(event_id, sent, body.decode()) for key in self._signers),
        }

    def _post(self, body: bytes, headers: dict[str, str]) -> tuple[int, str]:
        """The status and Retry-After. A socket's timeout restarts with each byte, and leaves out the name's
        look-up, so the call is made in a thread that is waited for only once."""
        url = self._url
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = kind(url.netloc, timeout=self._timeout)
        answer, abandoned = Future[tuple[int, str]](), Event()

        def call() -> None:
            try:
                connection.connect()
                if not abandoned.is_set():
                    connection.request(
                        "POST", (url.path or "/") + (url.query and f"?{url.query}"), body, headers
                    )
                    with connection.getresponse() as response:
                        answer.set_result((response.status, response.getheader("retry-after", "")))
            except Exception as error:
                answer.set_exception(error)
            finally:
                connection.close()

        Thread(target=call, name="frontdesk-webhook", daemon=True).start()
        try:
            return answer.result(self._timeout)
        finally:
            abandoned.set()
            if not answer.done() and (open_socket := connection.sock) is not None:
                with suppress(OSError):  # beneath TLS, whose state belongs to the other thread
                    socket.socket.shutdown(open_socket, socket.SHUT_RDWR)


def _delay(retry_after: str) -> timedelta | None:
    """Retry-After is seconds or a date. One that is neither, or is past, asks for nothing."""
    try:
        if retry_after.strip().isdecimal():
            return timedelta(seconds=min(int(retry_after), 10**9))
        at = parsedate_to_datetime(retry_after)
        return max(at.replace(tzinfo=at.tzinfo or UTC) - datetime.now(UTC), timedelta(0))
    except (ValueError, OverflowError):
        return None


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


def _key(secret: str, what: str) -> bytes:
    encoded = secret.strip().removeprefix("whsec_")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _SHORTEST_KEY:
        raise SetupError(
            "bad_webhook_secret",
            f"A webhook's {what} is whsec_ and {_SHORTEST_KEY} or more random bytes in base64. "
            "Make one with: echo whsec_$(openssl rand -base64 32)",
        )
    return key
