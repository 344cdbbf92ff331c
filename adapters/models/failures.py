"""A provider's failures as `ModelError`s.

Error bodies echo keys and customers' words, so no message quotes one.
"""

import json
import math
from collections.abc import Container, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from frontdesk.ports.model import ModelAnswer, ModelError

_OUT_OF_ORDER = ("unavailable", "is out of order")
_REFUSED = ("rejected", "rejected the request")
_STATUSES = {
    401: ("unauthorized", "did not accept the key"),
    402: ("unauthorized", "wants payment for this key"),
    403: ("unauthorized", "is not open to this key"),
    404: ("unknown_model", "was not found: check its name and base URL"),
    408: ("timeout", "timed out"),
    429: ("rate_limited", "is over its rate limit or quota"),
}
# OpenAI sends the first as 429 and Gemini the second as 400. These are the statuses that they mean.
_MEANT = {"insufficient_quota": 402, "API_KEY_INVALID": 401}
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_DECLINED = ("content_filter", "refusal", "safety", "prohibited_content", "guardrail_intervened")


def timed_out(name: str) -> ModelError:
    return ModelError("timeout", f"{name} did not answer in time.", retryable=True)


def unreachable(name: str) -> ModelError:
    return ModelError("connection", f"{name} could not be reached.", retryable=True)


def unusable(name: str, cause: BaseException) -> ModelError:
    return ModelError("bad_answer", f"{name} gave no usable answer ({type(cause).__name__}).")


def refused(name: str, status: int, headers: Mapping[str, str], body: object = None) -> ModelError:
    details = _details(body)
    labels = [str(detail.get(key)) for detail in details for key in ("code", "type", "reason")]
    meant = next((_MEANT[label] for label in labels if label in _MEANT), status)
    code, reason = _STATUSES.get(meant, _OUT_OF_ORDER if meant >= 500 else _REFUSED)
    return ModelError(
        code,
        f"{name} {reason} (HTTP {status}).",
        retryable=meant in (408, 429) or meant >= 500,
        retry_after=_seconds_to_wait(headers, details),
    )


def diagnose(name: str, error: Exception, trusted: Container[int] = range(400, 600)) -> ModelError:
    """Libraries wrap each other's errors, so the causes are searched, by name: none need be installed.

    With no HTTP response among them, the error's own status is believed if it is in `trusted`.
    """
    causes: list[Any] = list(_causes(error))
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    for cause in reversed(causes):
        if type(cause).__name__ == "HTTPStatusError":  # httpx's, or httpx2's under the OpenAI client
            return refused(name, cause.response.status_code, cause.response.headers, _body(cause.response))
    if kinds & {"TimeoutError", "TimeoutException", "Timeout", "APITimeoutError"}:
        return timed_out(name)
    if kinds & {"TransportError", "OSError"}:
        return unreachable(name)
    if isinstance(status := getattr(error, "status_code", None), int) and status in trusted:
        return refused(name, status, getattr(error, "headers", None) or {}, getattr(error, "body", None))
    return unusable(name, error)


def finished(name: str, answer: ModelAnswer, stop: object) -> ModelAnswer:
    """The answer, if the model got to its end. Half of a tool call can pass for a whole one."""
    if str(stop).lower() in _CUT_OFF:
        raise ModelError("cut_off", f"{name} ran out of tokens before it had answered.", spend=answer.spend)
    if str(stop).lower() in _DECLINED:
        raise ModelError("declined", f"{name} declined to answer, or was filtered.", spend=answer.spend)
    if not (answer.calls or answer.text.strip()):
        raise ModelError("bad_answer", f"{name} gave an empty answer.", spend=answer.spend)
    return answer


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _body(response: Any) -> object:
    try:
        return json.loads(response.content)
    except (ValueError, RuntimeError):  # not JSON, or a stream that was never read
        return None


def _details(body: object) -> list[dict[str, Any]]:
    """The error object, and the `details` that Google lists in it."""
    match body:
        case [inner] | {"error": inner}:
            return _details(inner)
        case {"details": list(details)}:
            return [part for part in (body, *details) if isinstance(part, dict)]
    return [body] if isinstance(body, dict) else []


def _seconds_to_wait(headers: Mapping[str, str], details: list[dict[str, Any]]) -> float | None:
    """OpenAI's milliseconds, the standard header (RFC 9110, 10.2.3), or Gemini's "37s"."""
    waits = (
        _number(headers.get("retry-after-ms", "")) / 1000,
        _number(headers.get("retry-after", "")),
        _seconds_until(headers.get("retry-after", "")),
        *(_number(str(detail.get("retryDelay")).removesuffix("s")) for detail in details),
    )
    return next((max(wait, 0.0) for wait in waits if math.isfinite(wait)), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds_until(text: str) -> float:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return math.nan
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
