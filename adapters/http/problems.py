"""Errors as RFC 9457 problem details. What is not the client's fault is logged, and never described to it."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import Response

from frontdesk.ports.errors import MessageError, StoreError

log = logging.getLogger("frontdesk.http")
PROBLEM_JSON = "application/problem+json"
# Any other MessageError is a 400.
_STATUSES = {
    "session_erased": 404,
    "unknown_session": 404,
    "taken": 409,
    "not_joined": 409,
    "effect_pending": 409,
    "message_too_long": 413,
}


class Problem(Exception):
    def __init__(self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(code)
        self.status = status
        self.code = code
        self.detail = detail
        self.headers = headers

    def response(self) -> Response:
        title = HTTPStatus(self.status).phrase
        body = {"type": "about:blank", "title": title, "status": self.status}
        text = json.dumps(body | {"code": self.code, "detail": self.detail})
        return Response(text, self.status, self.headers, PROBLEM_JSON)


def unavailable() -> Problem:
    detail = "The desk cannot reach its records. Send the same request again in a moment."
    return Problem(503, "unavailable", detail, {"Retry-After": "2"})


def problem_for(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, MessageError):
        return Problem(_STATUSES.get(error.code, 400), error.code, error.message)
    if isinstance(error, StoreError):
        log.error("store_failed", extra={"fields": {"code": error.code}}, exc_info=error)
        return unavailable()
    log.error("request_failed", exc_info=error)
    return Problem(500, "internal_error", "Something went wrong on the server. Its log has the cause.")
