"""Reading a request's body: bounded, JSON, and with no key that the route does not know."""

import asyncio
import json
import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import accumulate
from typing import Any

from starlette.requests import ClientDisconnect, Request

from frontdesk.adapters.http.limits import Limits
from frontdesk.adapters.http.problems import Problem
from frontdesk.domain.typecheck import is_a

_KINDS: dict[type, str] = {str: "a string", dict: "an object", int: "a whole number"}
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(rb"[][{}]")


async def read_object(request: Request, limits: Limits) -> dict[str, Any]:
    """No body is an empty object."""
    raw = await read_json(request, limits)
    if not raw:
        return {}
    try:
        data = json.loads(raw.decode("utf-8-sig"), parse_float=Decimal)
    except RecursionError:
        raise _too_deep(limits) from None
    except (ValueError, ArithmeticError):
        raise Problem(400, "bad_json", "The body is not JSON in UTF-8.") from None
    if not isinstance(data, dict):
        raise Problem(400, "bad_body", "The body must be a JSON object.")
    return data


async def read_json(request: Request, limits: Limits) -> bytearray:
    """Not yet parsed."""
    raw = await read_bytes(request, limits)
    if not raw:
        return raw
    # Another site's form can post any text, but cannot call it JSON without the browser asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Problem(415, "not_json", "Send the body with Content-Type: application/json.")
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise Problem(415, "compressed", "Send the body without a Content-Encoding.")
    if _is_deeper(raw, limits.nesting):
        raise _too_deep(limits)
    return raw


def fields(data: Mapping[str, Any], kinds: Mapping[str, type], where: str = "the body") -> dict[str, Any]:
    """Those that are not null. An unknown key is refused: a misspelt `reply_to` would lose its protection."""
    for key, value in data.items():
        if key not in kinds:
            detail = f"{key[:40]!r} is not a key of {where}. There are: {', '.join(kinds)}."
            raise Problem(400, "unknown_key", detail)
        if value is not None and not is_a(value, kinds[key]):
            raise Problem(400, "bad_body", f'"{key}" must be {_KINDS[kinds[key]]}.')
    return {key: value for key, value in data.items() if value is not None}


async def read_bytes(request: Request, limits: Limits) -> bytearray:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and Decimal(declared) > limits.body_bytes:
        raise _too_large(limits)
    raw = bytearray()
    try:
        async with asyncio.timeout(limits.body_seconds):
            async for chunk in request.stream():
                raw += chunk
                if len(raw) > limits.body_bytes:
                    raise _too_large(limits)
    except TimeoutError:
        detail = f"A body must arrive within {limits.body_seconds:g} s."
        raise Problem(408, "body_too_slow", detail, {"Connection": "close"}) from None
    except ClientDisconnect:
        raise Problem(400, "body_cut_short", "The connection closed before the body ended.") from None
    return raw


def _is_deeper(raw: bytearray, most: int) -> bool:
    """Counted before parsing, since the depth at which the parser gives up differs between Pythons."""
    brackets = _BRACKET.findall(_STRING.sub(b"", raw))
    return any(depth > most for depth in accumulate(1 if bracket in b"[{" else -1 for bracket in brackets))


def _too_large(limits: Limits) -> Problem:
    return Problem(413, "body_too_large", f"A body can be at most {limits.body_bytes:,} bytes.")


def _too_deep(limits: Limits) -> Problem:
    return Problem(400, "too_deep", f"A body can be nested at most {limits.nesting} levels deep.")
