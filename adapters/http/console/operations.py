"""The console's JSON routes, as one table that checks each request and describes it in OpenAPI."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from frontdesk.adapters.database.accounts import LONGEST_PASSWORD
from frontdesk.adapters.database.staff import RETURN_STATUSES
from frontdesk.adapters.http.console import cases, lists, shapes
from frontdesk.adapters.http.problems import Problem
from frontdesk.adapters.http.shapes import COUNT, NAME, TEXT, Schema
from frontdesk.flows.engine.message import LONGEST_MESSAGE

PREFIX = "/staff/api/"
_NOTE = TEXT | {"maxLength": 1000, "description": "Why, for the trail, which is never erased."}
_UNITS = {"type": "object", "additionalProperties": COUNT, "description": "How many units, by line."}
_AFTER = TEXT | {"maxLength": 4000, "description": "The `next` of the page before."}
_CHAT = {
    "flow": NAME,
    "session": NAME | {"description": "The reference in the queue or the case, or its id."},
}
_QUOTED = NAME | {"description": "The quote's `fingerprint`. Any other result is refused."}
_DEDUCTION = NAME | {"description": "Digits and a decimal point, such as 7.50."}
_RECEIPT: dict[str, Schema] = {"units": _UNITS, "deduction": _DEDUCTION}
_EXCEPTION = {"order": NAME, "units": _UNITS, "reason": NAME}


@frozen
class Operation:
    """A GET takes its arguments in the query, and a POST in a JSON body."""

    method: str
    path: str
    summary: str
    answer: Schema | None  # None is a 204
    required: Schema = field(factory=dict)
    optional: Schema = field(factory=dict)
    media_type: str = "application/json"

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known = self.required | self.optional
        for key in given.keys() - known.keys():
            raise Problem(
                400, "unknown_key", f"{key[:40]!r} is not known here. There are: {', '.join(known)}."
            )
        present = {key: value for key, value in given.items() if value is not None}
        for key, schema in known.items():
            if (key in present or key in self.required) and (wanted := _misfit(present.get(key), schema)):
                raise Problem(400, "bad_arguments", f'"{key}" must be {wanted}.')
        return present


def _one_of(*values: str) -> Schema:
    return TEXT | {"enum": list(values)}


def _change(path: str, summary: str, **optional: Schema) -> Operation:
    return Operation("POST", path, summary, shapes.RECORD, {"id": NAME}, {"note": _NOTE, **optional})


OPERATIONS = {
    "whoAmI": Operation("GET", "session", "See who is signed in", shapes.SESSION),
    "signIn": Operation(
        *("POST", "session", "Sign in, and get the cookie", shapes.SESSION),
        {"name": NAME, "password": TEXT | {"maxLength": LONGEST_PASSWORD}},
    ),
    "signOut": Operation("DELETE", "session", "End this session", None),
    "listQueue": Operation(
        *("GET", "queue", "List what needs a person: customers, then the oldest", shapes.QUEUE),
        optional={"kind": _one_of(*lists.KINDS), "after": _AFTER},
    ),
    "listReturns": Operation(
        *("GET", "returns", "List returns, newest first", shapes.PAGE),
        optional={"status": _one_of(*RETURN_STATUSES), "after": _AFTER},
    ),
    "search": Operation(
        "GET", "search", "Search by order, email or id", shapes.PAGE, {"q": TEXT | {"maxLength": 320}}
    ),
    "showCase": Operation(
        *("GET", "case", "Show a case", shapes.CASE),
        {"kind": _one_of(*cases.KINDS), "id": NAME},
        {"flow": NAME},
    ),
    "showOverview": Operation(
        "GET",
        "overview",
        "Count outcomes, money and conversations",
        shapes.OVERVIEW,
        {},
        {"days": _one_of("7", "30")},
    ),
    "listNotUnderstood": Operation(
        "GET",
        "not-understood",
        "List the messages that were not understood",
        shapes.MISSED,
        {},
        {"after": _AFTER},
    ),
    "exportNotUnderstood": Operation(
        "GET",
        "not-understood.jsonl",
        "Export them for `frontdesk eval`",
        TEXT,
        media_type="application/jsonl",
    ),
    "approveReturn": _change("returns/approve", "Approve a return that is in review"),
    "rejectReturn": _change("returns/reject", "End an open return unpaid"),
    "quoteReceipt": Operation(
        "POST", "returns/quote-receipt", "See what a receipt would pay", shapes.RECORD, {"id": NAME}, _RECEIPT
    ),
    "receiveReturn": _change(
        "returns/receive", "Refund what came, less any deduction", **_RECEIPT, quoted=_QUOTED
    ),
    "quoteException": Operation(
        "POST", "returns/quote-exception", "See what an exception would pay", shapes.VERDICT, _EXCEPTION
    ),
    "makeException": Operation(
        *("POST", "returns/exception", "Open a return that the policy denies", shapes.RECORD),
        _EXCEPTION | {"note": _NOTE},
        {"after": NAME | {"description": "The order's last exception, if it has one."}, "quoted": _QUOTED},
    ),
    "approveAmendment": _change("amendments/approve", "Approve an amendment that is in review"),
    "rejectAmendment": _change("amendments/reject", "End an open amendment"),
    "quoteExchangeReceipt": Operation(
        *("POST", "amendments/quote-receipt", "See what an exchange's receipt would do", shapes.RECORD),
        *({"id": NAME}, {"units": _UNITS}),
    ),
    "receiveExchange": _change("amendments/receive", "Exchange what came", units=_UNITS, quoted=_QUOTED),
    "markPaid": _change("amendments/paid", "Record that a difference was paid", charge=NAME, method=NAME),
    "retryPayment": Operation(
        *("POST", "payments/retry", "Order a failed payment again", shapes.RECORD),
        {
            "id": NAME,
            "attempt": COUNT | {"description": "The one that failed, so that a repeat retries once."},
        },
        {"note": _NOTE},
    ),
    "settlePayment": _change("payments/settle", "Record that it was paid another way", reference=NAME),
    "closeTicket": _change("tickets/close", "Close a ticket"),
    "joinConversation": Operation("POST", "conversations/join", "Take over", None, _CHAT, {"name": NAME}),
    "writeInConversation": Operation(
        *("POST", "conversations/write", "Write to the customer, once for each key", None),
        _CHAT | {"text": TEXT | {"maxLength": LONGEST_MESSAGE}},
        {"key": NAME | {"maxLength": 100}},
    ),
    "handBack": Operation("POST", "conversations/hand-back", "Let the desk answer again", None, _CHAT),
    "eraseCustomer": Operation(
        *("POST", "customers/erase", "Erase a customer's details and conversations", shapes.ERASED),
        {"email": TEXT | {"maxLength": 320}},
    ),
}
# What each role may do. An operation that is not listed is nobody's.
_AGENT = {
    *("whoAmI", "signOut", "listQueue", "listReturns", "search", "showCase", "showOverview"),
    *("listNotUnderstood", "exportNotUnderstood"),
    *("joinConversation", "writeInConversation", "handBack", "closeTicket"),
    *("approveReturn", "rejectReturn", "quoteReceipt", "receiveReturn"),
    *("approveAmendment", "rejectAmendment", "quoteExchangeReceipt", "receiveExchange"),
}
_MANAGER = {"quoteException", "makeException", "retryPayment", "settlePayment", "markPaid", "eraseCustomer"}
ALLOWED = {"agent": _AGENT, "manager": _AGENT | _MANAGER}


def _misfit(value: object, schema: Schema) -> str | None:
    """What the value should be, unless it is."""
    if schema["type"] == "object":
        fits = isinstance(value, dict) and all(type(count) is int and count >= 0 for count in value.values())
        return None if fits else "an object of whole numbers, 0 or more"
    if schema["type"] == "integer":
        return None if type(value) is int and value >= 0 else "a whole number, 0 or more"
    if "enum" in schema:
        return None if value in schema["enum"] else f"one of: {', '.join(schema['enum'])}"
    least, most = schema.get("minLength", 0), schema["maxLength"]
    fits = isinstance(value, str) and least <= len(value) <= most
    return None if fits else f"a string of {least} to {most:,} characters"
