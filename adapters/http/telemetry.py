"""Logs and spans. They hold no words of a message, and no session's name."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from traceback import extract_tb
from typing import Any

from starlette.datastructures import Headers
from starlette.types import Scope

from frontdesk.adapters.http.problems import log
from frontdesk.domain.errors import FrontdeskError
from frontdesk.flows.engine.engine import TurnEvent

try:
    from opentelemetry import propagate, trace
except ImportError:
    _tracer = None
else:
    _tracer = trace.get_tracer("frontdesk")

_ATTRIBUTES = {
    "method": "http.request.method",
    "route": "http.route",
    "status": "http.response.status_code",
    "code": "frontdesk.code",
    "flow": "frontdesk.flow",
    "session": "frontdesk.session",
}


def session_tag(session: str) -> str:
    """Identifies a session in a log."""
    return sha256(session.encode(errors="replace")).hexdigest()[:12]


def log_turn(event: TurnEvent) -> None:
    """An `on_turn` hook that logs the turn, and adds `frontdesk.*` attributes to the current span."""
    spend = event.usage.total
    facts: dict[str, Any] = {
        "flow": event.flow,
        "session": session_tag(event.session),
        "step": event.step,
        "reader": event.reader,
        "commands": event.commands,
        "outcomes": [outcome.id for outcome in event.outcomes],
        "tokens": spend.tokens,
        "cost": str(spend.cost),
        "faults": [fault.partition(":")[0] for fault in event.faults],
        "ms": round(event.seconds * 1000, 1),
    }
    log.info("turn", extra={"fields": facts})
    if _tracer is not None and (span := trace.get_current_span()).is_recording():
        span.set_attributes({f"frontdesk.{name}": value for name, value in facts.items()})


@contextmanager
def request_span(scope: Scope, facts: Mapping[str, Any]) -> Iterator[None]:
    """`facts` is read when the request has ended. The path holds the session's id, so it is left out."""
    if _tracer is None:
        yield
        return
    headers = Headers(scope=scope)
    is_outermost = not trace.get_current_span().get_span_context().is_valid
    parent = propagate.extract(headers) if is_outermost and "traceparent" in headers else None
    kind = trace.SpanKind.SERVER if is_outermost else trace.SpanKind.INTERNAL
    with _tracer.start_as_current_span("HTTP", parent, kind, record_exception=False) as span:
        yield
        if span.is_recording():
            span.update_name(f"{facts['method']} {facts.get('route', '')}".strip())
            span.set_attributes({name: facts[key] for key, name in _ATTRIBUTES.items() if key in facts})
            span.set_attribute("url.scheme", scope.get("scheme", "http"))
            if facts.get("status", 0) >= 500:  # for a server, a 4xx is no error
                span.set_attribute("error.type", str(facts["status"]))
                span.set_status(trace.StatusCode.ERROR)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]) is not None:
            line["error"] = type(error).__name__
            if isinstance(error, FrontdeskError):  # any other's message may quote what a customer wrote
                line["cause"] = error.message
            line["stack"] = [f"{at.filename}:{at.lineno} {at.name}" for at in extract_tb(error.__traceback__)]
        return json.dumps(line, separators=(",", ":"))
