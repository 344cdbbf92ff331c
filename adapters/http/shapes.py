"""The JSON Schemas of what the API takes and gives."""

from typing import Any

from frontdesk.adapters.http.conversation import SESSION_ID
from frontdesk.adapters.http.limits import MOST_PUSHED
from frontdesk.flows.engine.message import LONGEST_MESSAGE, LONGEST_NAME

Schema = dict[str, Any]


def ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(required: Schema, **optional: Schema) -> Schema:
    properties = required | optional
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _told(schema: Schema, description: str) -> Schema:
    return schema | {"description": description}


TEXT: Schema = {"type": "string"}
TIME = TEXT | {"format": "date-time"}
NAME = TEXT | {"minLength": 1, "maxLength": LONGEST_NAME}
SESSION = _told(TEXT | {"pattern": f"^{SESSION_ID.pattern}$"}, "The conversation's only credential.")
COUNT: Schema = {"type": "integer", "minimum": 0}
_FLAG: Schema = {"type": "boolean"}
_FREE: Schema = {"type": "object"}
_AT = _told(_or_null(TIME), "Replaces the clock. Refused unless the server runs with --test-clock.")
_PAIR = _told(_list(TEXT) | {"minItems": 2, "maxItems": 2}, "A label and its amount.")
_SIGNED_IN = _told(TEXT, "The email of the customer whom the host has signed in. Needs the host's key.")
_REPLY_TO = _told(_or_null(NAME), "The `offer` that the customer was looking at: a yes can accept no other.")

_STANDING = {
    "session": SESSION,
    "step": TEXT,
    "completed": _FLAG,
    "state": _told(_FREE, "The flow's own view of its state."),
    "outcomes": _told(_list(ref("Outcome")), "All that the current case has committed."),
    "offer": _told(_or_null(TEXT), "The token of the quote or results on offer."),
    "intent": _told(_or_null(TEXT), "In a desk of jobs, what the message was read as asking for first."),
    "pending": _told(_FLAG, "An effect was asked for, and its outcome is not known yet."),
}
_PARTS = {
    "Text": {"text": TEXT},
    "Buttons": {"buttons": _list(ref("Button")), "numbered": {"type": "boolean"}},
    "Table": {
        "header": _list(TEXT),
        "rows": _list(_list(TEXT)),
        "figures": _told(_list(COUNT), "The columns to align right."),
    },
    "Cards": {"cards": _list(ref("Card"))},
    "Quote": {"lines": _list(_PAIR), "total": _PAIR, "expires": _or_null(TIME)},
}
_SPENDS = _object({"chat": ref("Spend"), "decisions": ref("Spend")})
_STEP = _object({"name": TEXT, "leads_to": _list(TEXT), "final": _FLAG})

SCHEMAS: dict[str, Schema] = {
    "Health": _object({"status": {"const": "ok"}}),
    "PaymentReport": _object(
        {"payment": TEXT, "status": {"enum": ["paid", "failed"]}},
        reference=_told(_or_null(TEXT), "The refund's id, as the shop's orders will show it."),
        reason=_or_null(TEXT),
        attempt=_told(_or_null(COUNT), "That of the `payment.retried` event; otherwise 1."),
    ),
    "Payment": _object(
        dict.fromkeys(("id", "status", "subject", "order", "charge", "method", "amount", "currency"), TEXT)
        | dict.fromkeys(("reference", "reason", "ticket"), _or_null(TEXT))
        | {"attempt": COUNT, "payer": _told({"enum": ["desk", "host"]}, "Who sends this attempt.")}
    ),
    "Flows": _object({"flows": _list(ref("Flow")), "inspect": _FLAG}),
    "Flow": _object(
        {
            "name": TEXT,
            "purpose": TEXT,
            "start": TEXT,
            "steps": _list(_STEP),
            "hints": _list(_object({"text": TEXT, "note": TEXT})),
        }
    ),
    "Start": _object(
        {},
        order=_told(_or_null(TEXT), "Starts verified for this order. Needs the host's key."),
        signed_in=_or_null(_SIGNED_IN),
        at=_AT,
    ),
    "Started": _object({"session": SESSION}, reply=ref("Reply")),
    "Message": {
        "oneOf": [
            _object({"text": TEXT | {"maxLength": LONGEST_MESSAGE}}, reply_to=_REPLY_TO, at=_AT),
            _object({"command": ref("Command")}, reply_to=_REPLY_TO, at=_AT),
            _object({"signed_in": _SIGNED_IN}, at=_AT),
        ]
    },
    "Command": _object({"name": TEXT}, arguments=_FREE),
    "Standing": _object(_STANDING | {"turns": COUNT}),
    "Reply": _object(
        _STANDING
        | {"text": TEXT, "parts": _list({"oneOf": [ref(f"{name}Part") for name in _PARTS]})}
        | {"person": _told(_or_null(TEXT), "Who has the conversation. The desk is silent meanwhile.")},
        usage=_told(_object({"turn": _SPENDS, "session": _SPENDS}), "Only with --inspect."),
        trace=_told(ref("Trace"), "Only with --inspect."),
    ),
    "Outcome": _object(
        {"kind": TEXT, "id": TEXT, "amount": _or_null(TEXT), "currency": _or_null(TEXT), "status": TEXT}
    ),
    **{f"{name}Part": _object({"type": {"const": name}} | held) for name, held in _PARTS.items()},
    "Button": _object({"label": TEXT, "command": ref("Command")}),
    "Card": _object(
        {"number": COUNT, "title": TEXT, "price": TEXT, "detail": TEXT, "button": _or_null(ref("Button"))}
    ),
    "Spend": _object(
        {"calls": COUNT, "input_tokens": COUNT, "output_tokens": COUNT, "cost": _told(TEXT, "US dollars.")}
    ),
    "Trace": _object(
        {
            "reader": TEXT,
            "commands": _list(ref("Command")),
            "verdict": _or_null(_FREE),
            "faults": _list(TEXT),
            "intent": _or_null(TEXT),
            "understood": _FLAG,
        }
    ),
    "Transcript": _object({"session": SESSION, "turns": _list(ref("Turn"))}),
    "Updates": _object(
        {
            "version": _told(COUNT, "Send it as `after` once the customer has seen these turns."),
            "person": _told(_or_null(TEXT), "Who has the conversation."),
            "waiting": _told(_FLAG, "The customer has asked for a person, and nobody has joined yet."),
            "turns": _list(ref("Turn")),
        }
    ),
    "Turn": _object(
        {
            "at": TIME,
            "source": {"enum": ["text", "button", "host", "staff"]},
            "version": COUNT,
            "event": _told({"enum": ["joined", "written", "handed_back", None]}, "What staff did."),
            "said": _told(TEXT, "With its secrets masked."),
            "command": _told(_or_null(ref("Command")), "Of the button that was pressed."),
            "reply": ref("Reply"),
        }
    ),
    "Problem": _object(
        {
            "type": TEXT,
            "title": TEXT,
            "status": COUNT,
            "code": _told(TEXT, "Stable, for programs."),
            "detail": _told(TEXT, "For people."),
        }
    ),
    "Orders": _object({"orders": _list(ref("Order")) | {"minItems": 1, "maxItems": MOST_PUSHED}}),
    "Order": _told(
        _FREE | {"required": ["id", "currency", "placed", "lines", "payments"]},
        "The whole order, with the keys that it has in an orders file.",
    ),
    "Products": _object({"products": _list(ref("Variant")) | {"minItems": 1, "maxItems": MOST_PUSHED}}),
    "Variant": _object(
        {"sku": TEXT, "product": TEXT, "price": {"type": ["string", "number"]}, "stock": {"type": "integer"}},
        options=_list(TEXT),
        currency=TEXT,
    ),
    "Pushed": _object(
        {
            "stored": COUNT,
            "older": _told(_list(TEXT), "The orders that moved backwards, and kept what they forgot."),
            "warnings": _list(TEXT),
        }
    ),
    "OpenApi": _FREE,
}
