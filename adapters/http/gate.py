"""What every request passes: the check of its Host, the safety headers, problem details, the log line."""

from collections.abc import Collection
from time import perf_counter
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from frontdesk.adapters.http.problems import Problem, log, problem_for
from frontdesk.adapters.http.telemetry import request_span, session_tag


def policy(framed_by: str) -> str:
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        f"base-uri 'none'; form-action 'none'; frame-ancestors {framed_by}"
    )


# Each is added unless the response has its own, as the widget's frame has a policy.
_SAFETY = [
    (b"content-security-policy", policy("'self'").encode()),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


class Gate:
    def __init__(self, app: ASGIApp, flows: Collection[str], allowed_hosts: Collection[str] | None) -> None:
        self._app = app
        self._flows = flows
        self._hosts = None if allowed_hosts is None else {host.strip("[]").lower() for host in allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, mount = perf_counter(), scope.get("route")
        facts: dict[str, Any] = {"method": scope["method"]}

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                facts["status"] = message["status"]
                own = dict(message["headers"])
                message["headers"] = [*message["headers"], *(pair for pair in _SAFETY if pair[0] not in own)]
            await send(message)

        with request_span(scope, facts):
            try:
                self._check_host(scope)
                await self._app(scope, receive, send_safely)
            except Exception as error:
                problem = problem_for(error)
                facts["code"] = problem.code
                if "status" not in facts:
                    await problem.response()(scope, receive, send_safely)
            if scope.get("route") is not mount:
                facts |= self._routed(scope)
        log.info("request", extra={"fields": facts | {"ms": round((perf_counter() - started) * 1000, 1)}})

    def _check_host(self, scope: Scope) -> None:
        """Any site can point its own name at 127.0.0.1 (DNS rebinding), but its pages then send that name."""
        if self._hosts is None:
            return
        host = Headers(scope=scope).get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self._hosts:
            detail = "This server does not answer to that Host. Its operator can add one with --allow-host."
            raise Problem(400, "unknown_host", detail)

    def _routed(self, scope: Scope) -> dict[str, str]:
        """Nothing that the client wrote is passed on as it came."""
        facts, named = {"route": scope["route"].path}, scope["path_params"]
        if named.get("flow") in self._flows:
            facts["flow"] = named["flow"]
        if "session" in named:
            facts["session"] = session_tag(str(named["session"]))
        return facts
