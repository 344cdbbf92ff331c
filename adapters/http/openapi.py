"""The API described in OpenAPI 3.1."""

from collections.abc import Sequence

from frontdesk.adapters.http.console import operations as console
from frontdesk.adapters.http.conversation import SECRET_HEADER
from frontdesk.adapters.http.problems import PROBLEM_JSON
from frontdesk.adapters.http.shapes import COUNT, NAME, SCHEMAS, SESSION, TEXT, TIME, Schema, ref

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
_ANYWHERE = (400, 500)
_ON_A_DESK = (404, 429, 503)
_WITH_A_BODY = (*_ON_A_DESK, 408, 413, 415)

_WAIT = {"Retry-After": {"description": "Seconds to wait.", "required": True, "schema": COUNT}}
_TIME = {"Frontdesk-Time": {"description": "The desk's time.", "required": True, "schema": TIME}}
_LOCATION = {"Location": {"description": "The session's URL, relative.", "required": True, "schema": TEXT}}
_SECRET = {"name": SECRET_HEADER, "in": "header", "required": True, "schema": TEXT}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Marks a message, quoted or not. Sent again, it gets the stored reply and does nothing.",
    "schema": NAME,
}


def document(flows: Sequence[str], prefix: str) -> Schema:
    from importlib.metadata import version  # slow to import, and wanted only here

    return {
        "openapi": "3.1.0",
        "info": {"title": "frontdesk", "version": version("frontdesk")},
        "servers": [{"url": prefix or "/"}],
        "paths": _about_the_server()
        | _about_sessions(flows)
        | _about_the_shop()
        | _about_payments()
        | console.paths(),
        "components": {
            "schemas": SCHEMAS,
            "securitySchemes": {"hostKey": {"type": "http", "scheme": "bearer"}} | console.SECURITY,
        },
    }


def _about_the_server() -> Schema:
    flows = {200: _answer("The flows, and whether replies carry traces.", "Flows")}
    health = {200: _answer("The server and its database answer.", "Health")}
    return {
        "/flows": {"get": _operation("listFlows", "List the flows", flows, 429)},
        "/health": {"get": _operation("checkHealth", "Check the server", health, 503)},
        "/openapi.json": {
            "get": _operation("describe", "Describe the API", {200: _answer("This document.", "OpenApi")})
        },
    }


def _about_payments() -> Schema:
    reported = {200: _answer("The payment as it now stands.", "Payment")}
    heard = {204: {"description": "The signature is good. An event about anything else is ignored."}}
    return {
        "/payments/reports": {
            "post": _operation(
                "reportPayment", "Say how a payment went", reported, 401, 404, 408, 409, 413, 415, 503
            )
            | {"requestBody": {"required": True, "content": _content("PaymentReport")}}
            | {"security": [{"hostKey": []}]}
        },
        "/payments/webhook": {
            "post": _operation("hearGateway", "Take the gateway's signed event", heard, 404, 408, 413, 503)
        },
    }


def _about_sessions(flows: Sequence[str]) -> Schema:
    flow = {"name": "flow", "in": "path", "required": True, "schema": TEXT | {"enum": list(flows)}}
    both = [flow, {"name": "session", "in": "path", "required": True, "schema": SESSION}, _SECRET]
    started = {
        201: _answer(
            "The session's id and secret; with a sign-in, a reply too.", "Started", _TIME | _LOCATION
        )
    }
    replies = {
        200: _answer("The reply.", "Reply", _TIME),
        202: _answer("An effect's outcome is not known yet. Send the same again.", "Reply", _TIME | _WAIT),
    }
    standing = {200: _answer("Where it stood after the last reply.", "Standing", _TIME)}
    turns = {200: _answer("The turns, oldest first.", "Transcript", _TIME)}
    updates = {200: _answer("What staff have done since `after`, oldest first.", "Updates")}
    erased = {204: {"description": "Its words and state are gone. What it committed stays."}}
    return {
        "/flows/{flow}/sessions": {
            "parameters": [flow],
            "post": _operation("startSession", "Start a session", started, 401, *_WITH_A_BODY)
            | {"requestBody": {"content": _content("Start")}, "security": [{}, {"hostKey": []}]},
        },
        "/flows/{flow}/sessions/{session}": {
            "parameters": both,
            "get": _operation("readSession", "See where a conversation stands", standing, *_ON_A_DESK),
            "delete": _operation("eraseSession", "Erase a session", erased, 409, *_ON_A_DESK),
        },
        "/flows/{flow}/sessions/{session}/messages": {
            "parameters": both,
            "post": _operation(
                "sendMessage", "Send words or a button's command", replies, 401, 409, *_WITH_A_BODY
            )
            | {"requestBody": {"required": True, "content": _content("Message")}, "parameters": [_KEY]}
            | {"security": [{}, {"hostKey": []}]},
        },
        "/flows/{flow}/sessions/{session}/updates": {
            "parameters": [*both, {"name": "after", "in": "query", "schema": COUNT}],
            "get": _operation("readUpdates", "Poll for the staff's messages", updates, *_ON_A_DESK),
        },
        "/flows/{flow}/sessions/{session}/transcript": {
            "parameters": both,
            "get": _operation("readTranscript", "Read the transcript", turns, *_ON_A_DESK),
        },
    }


def _about_the_shop() -> Schema:
    def push(name: str, what: str, shape: str) -> Schema:
        taken = {200: _answer("All were stored, and every worker sees them.", "Pushed")}
        return _operation(name, f"Add or replace {what}", taken, 401, 408, 409, 413, 415, 503) | {
            "requestBody": {"required": True, "content": _content(shape)},
            "security": [{"hostKey": []}],
        }

    correction = {"name": "allow_backwards", "in": "query", "schema": {"type": "boolean"}}
    correction["description"] = "Take the orders as they are, even if they forget a refund or a shipment."
    decided = {200: _answer("The amendment as it now stands.", "Amendment")}
    return {
        "/amendments/decisions": {
            "post": _operation(
                "decideAmendment",
                "Approve or reject an amendment",
                decided,
                401,
                404,
                408,
                409,
                413,
                415,
                503,
            )
            | {"requestBody": {"required": True, "content": _content("AmendmentDecision")}}
            | {"security": [{"hostKey": []}]}
        },
        "/orders": {"post": push("pushOrders", "orders", "Orders") | {"parameters": [correction]}},
        "/products": {"post": push("pushProducts", "variants", "Products")},
    }


def _operation(name: str, summary: str, answers: dict[int, Schema], *problems: int) -> Schema:
    responses = answers | {status: _problem(status) for status in sorted((*_ANYWHERE, *problems))}
    by_status = {str(status): response for status, response in responses.items()}
    return {"operationId": name, "summary": summary, "responses": by_status}


def _answer(description: str, shape: str, headers: Schema | None = None) -> Schema:
    return {"description": description, "headers": headers or {}, "content": _content(shape)}


def _problem(status: int) -> Schema:
    headers = _WAIT if status in (429, 503) else {}
    return {
        "description": _PROBLEMS[status],
        "headers": headers,
        "content": _content("Problem", PROBLEM_JSON),
    }


def _content(shape: str, media_type: str = "application/json") -> Schema:
    return {media_type: {"schema": ref(shape)}}
