"""The API described in OpenAPI 3.1."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any

from frontdesk.adapters.http.console.access import COOKIE, HEADER
from frontdesk.adapters.http.console.operations import OPERATIONS, PREFIX, Operation
from frontdesk.adapters.http.conversation import SECRET_HEADER
from frontdesk.adapters.http.problems import PROBLEM_JSON
from frontdesk.adapters.http.shapes import COUNT, NAME, SCHEMAS, SESSION, TEXT, TIME, Schema, record, ref

_PROBLEMS = {
    400: "The request is malformed, or names a Host that the server does not answer to.",
    401: "The host's key is missing or wrong, or the server has none.",
    404: "There is no such flow, session, amendment, payment or gateway, or the secret does not fit.",
    408: "The body did not arrive in time.",
    409: "The Idempotency-Key was used for another message, or the record's state does not allow this."
    " For a push, the database holds the samples, or there is none.",
    413: "The body or the text is too long.",
    415: "The body is not plain application/json.",
    429: "The client or the session is over its rate.",
    500: "A fault in the server.",
    503: "The database cannot be used, or did not answer in time. The same request can be sent again.",
}
_STAFF_PROBLEMS = _PROBLEMS | {
    401: "There is no session, or the password is wrong.",
    403: "It is from another site or over plain HTTP, the host's check names nobody, or the role forbids it.",
    404: "The console is off, or there is no such record.",
    409: "The rules refuse it, and nothing was changed.",
    429: "There have been too many attempts to sign in.",
}
_ON_A_DESK = (404, 429, 503)

_WAIT = {"Retry-After": {"description": "Seconds to wait.", "required": True, "schema": COUNT}}
_TIME = {"Frontdesk-Time": {"description": "The desk's time.", "required": True, "schema": TIME}}
_LOCATION = {"Location": {"description": "The session's URL, relative.", "required": True, "schema": TEXT}}
_HOST: list[Schema] = [{"hostKey": []}]
_SECURITY = {
    "hostKey": {"type": "http", "scheme": "bearer"},
    "staffSession": {"type": "apiKey", "in": "cookie", "name": COOKIE},
}

Described = Iterator[tuple[str, Schema]]  # a method and a path, as in "get /flows", and its operation


def document(flows: Sequence[str], prefix: str) -> Schema:
    from importlib.metadata import version  # slow to import, and wanted only here

    paths: Schema = {}
    for route, operation in (*_server(), *_sessions(flows), *_shop(), *starmap(_console, OPERATIONS.items())):
        method, path = route.split()
        paths.setdefault(path, {})[method] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "frontdesk", "version": version("frontdesk")},
        "servers": [{"url": prefix or "/"}],
        "paths": paths,
        "components": {"schemas": SCHEMAS, "securitySchemes": _SECURITY},
    }


def _server() -> Described:
    flows = _answer("The flows, and whether replies carry traces.", "Flows")
    yield "get /flows", _operation("listFlows", "List the flows", flows, 429)
    health = _answer("The server and its database answer.", "Health")
    yield "get /health", _operation("checkHealth", "Check the server", health, 503)
    itself = _answer("This document.", "OpenApi")
    yield "get /openapi.json", _operation("describe", "Describe the API", itself)


def _sessions(flows: Sequence[str]) -> Described:
    flow = _parameter("flow", "path", TEXT | {"enum": list(flows)})
    own = [flow, _parameter("session", "path", SESSION), _parameter(SECRET_HEADER, "header", TEXT)]
    path = "/flows/{flow}/sessions/{session}"

    def on_a_desk(name: str, summary: str, answers: Schema, *problems: int, **more: Any) -> Schema:
        return _operation(name, summary, answers, *_ON_A_DESK, *problems, **{"parameters": own} | more)

    told = "The session's id and secret; with a sign-in, a reply too."
    started = _answer(told, "Started", _TIME | _LOCATION, 201)
    more: Schema = {"parameters": [flow], "requestBody": _body(ref("Start"), False), "security": [{}, *_HOST]}
    yield "post /flows/{flow}/sessions", on_a_desk("startSession", "Start a session", started, **more)
    standing = _answer("Where it stood after the last reply.", "Standing", _TIME)
    yield f"get {path}", on_a_desk("readSession", "See where a conversation stands", standing)
    erased = {"204": {"description": "Its words and state are gone. What it committed stays."}}
    yield f"delete {path}", on_a_desk("eraseSession", "Erase a session", erased, 409)
    told = "Marks a message, quoted or not. Sent again, it gets the stored reply and does nothing."
    key = _parameter("Idempotency-Key", "header", NAME, required=False, description=told)
    more |= {"parameters": [*own, key], "requestBody": _body(ref("Message"))}
    unknown = _answer(
        "An effect's outcome is not known yet. Send the same again.", "Reply", _TIME | _WAIT, 202
    )
    replies = _answer("The reply.", "Reply", _TIME) | unknown
    yield f"post {path}/messages", on_a_desk("sendMessage", "Send words or a command", replies, 409, **more)
    more = {"parameters": [*own, _parameter("after", "query", COUNT, required=False)]}
    updates = _answer("What staff have done since `after`, oldest first.", "Updates")
    yield f"get {path}/updates", on_a_desk("readUpdates", "Poll for the staff's messages", updates, **more)
    left = {"204": {"description": "Staff see that nobody reads it any more."}}
    yield f"post {path}/leave", on_a_desk("leaveSession", "Say that the customer has begun a new chat", left)
    turns = _answer("The turns, oldest first.", "Transcript", _TIME)
    yield f"get {path}/transcript", on_a_desk("readTranscript", "Read the transcript", turns)


def _shop() -> Described:
    def by_host(name: str, summary: str, body: str, answers: Schema, *problems: int) -> Schema:
        sent = _body(ref(body))
        return _operation(name, summary, answers, 409, 503, *problems, requestBody=sent, security=_HOST)

    pushed = _answer("All were stored, and every worker sees them.", "Pushed")
    told = "Take the orders as they are, even if they forget a refund or a shipment."
    correction = _parameter("allow_backwards", "query", {"type": "boolean"}, required=False, description=told)
    orders = by_host("pushOrders", "Add or replace orders", "Orders", pushed)
    yield "post /orders", orders | {"parameters": [correction]}
    yield "post /products", by_host("pushProducts", "Add or replace variants", "Products", pushed)
    decided = _answer("The amendment as it now stands.", "Amendment")
    decide = by_host("decideAmendment", "Decide on an amendment", "AmendmentDecision", decided, 404)
    yield "post /amendments/decisions", decide
    reported = _answer("The payment as it now stands.", "Payment")
    report = by_host("reportPayment", "Say how a payment went", "PaymentReport", reported, 404)
    yield "post /payments/reports", report
    heard = {"204": {"description": "The signature is good. An event about anything else is ignored."}}
    hear = _operation("hearGateway", "Take the gateway's signed event", heard, 404, 408, 413, 503)
    yield "post /payments/webhook", hear


def _console(name: str, operation: Operation) -> tuple[str, Schema]:
    done: Schema = {"204": {"description": "Done."}}
    if operation.answer:
        done = {
            "200": {"description": "Done.", "content": {operation.media_type: {"schema": operation.answer}}}
        }
    described: Schema = {
        **{"operationId": name, "summary": operation.summary, "tags": ["staff"]},
        "security": [] if name == "signIn" else [{"staffSession": []}],
        "responses": done | {str(status): _problem(why) for status, why in _STAFF_PROBLEMS.items()},
        "parameters": [_parameter(HEADER, "header", TEXT)],
    }
    if operation.method == "GET":
        described["parameters"] = [
            _parameter(key, "query", schema, required=key in operation.required)
            for key, schema in (operation.required | operation.optional).items()
        ]
    elif operation.method == "POST":
        described["requestBody"] = _body(record(operation.required, **operation.optional))
    return f"{operation.method.lower()} {PREFIX}{operation.path}", described


def _operation(name: str, summary: str, answers: Schema, *problems: int, **more: object) -> Schema:
    """A body and a key each bring their own problems."""
    statuses = [
        400,
        500,
        *problems,
        *(408, 413, 415) * ("requestBody" in more),
        *[401] * ("security" in more),
    ]
    for status in sorted(statuses):
        answers = answers | {
            str(status): _problem(_PROBLEMS[status], _WAIT if status in (429, 503) else None)
        }
    return {"operationId": name, "summary": summary, "responses": answers, **more}


def _parameter(name: str, where: str, schema: Schema, **more: object) -> Schema:
    return {"name": name, "in": where, "required": True, "schema": schema, **more}


def _body(schema: Schema, required: bool = True) -> Schema:
    return {"required": required, "content": {"application/json": {"schema": schema}}}


def _answer(description: str, shape: str, headers: Schema | None = None, status: int = 200) -> Schema:
    content = {"application/json": {"schema": ref(shape)}}
    return {str(status): {"description": description, "headers": headers or {}, "content": content}}


def _problem(description: str, headers: Schema | None = None) -> Schema:
    content = {PROBLEM_JSON: {"schema": ref("Problem")}}
    return {"description": description, "headers": headers or {}, "content": content}
