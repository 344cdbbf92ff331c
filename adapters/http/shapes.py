"""The JSON Schemas of what the API takes and gives."""

from typing import Any

from frontdesk.adapters.http.conversation import SESSION_ID
from frontdesk.adapters.http.limits import MOST_PUSHED
from frontdesk.flows.engine.message import LONGEST_MESSAGE, LONGEST_NAME

Schema = dict[str, Any]


def ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def record(required: Schema, **optional: Schema) -> Schema:
    properties = required | optional
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _told(schema: Schema, description: str) -> Schema:
    return schema | {"description": description}


TEXT: Schema = {"type": "string"}
TIME = TEXT | {"format": "date-time"}
NAME = TEXT | {"minLength": 1, "maxLength": LONGEST_NAME}
SESSION = _told(TEXT | {"pattern": f"^{SESSION_ID.pattern}$"}, "The conversation's public name.")
COUNT: Schema = {"type": "integer", "minimum": 0}
_FLAG: Schema = {"type": "boolean"}
_FREE: Schema = {"type": "object"}
_LANGUAGE = _told(or_null(TEXT), "One of the flow's languages. The session remembers it.")
_AT = _told(or_null(TIME), "Replaces the clock. Refused unless the server runs with --test-clock.")
_PAIR = _told(list_of(TEXT) | {"minItems": 2, "maxItems": 2}, "A label and its amount.")
_SIGNED_IN = _told(TEXT, "The email of the customer whom the host has signed in. Needs the host's key.")
_REPLY_TO = _told(or_null(NAME), "The `offer` that the customer was looking at: a yes can accept no other.")

_STANDING = {
    "session": SESSION,
    "step": TEXT,
    "completed": _FLAG,
    "state": _told(_FREE, "The flow's own view of its state."),
    "outcomes": _told(list_of(ref("Outcome")), "All that the current case has committed."),
    "offer": _told(or_null(TEXT), "The token of the quote or results on offer."),
    "intent": _told(or_null(TEXT), "In a desk of jobs, what the message was read as asking for first."),
    "pending": _told(_FLAG, "An effect was asked for, and its outcome is not known yet."),
}
_PARTS = {
    "Text": {"text": TEXT},
    "Buttons": {"buttons": list_of(ref("Button")), "numbered": {"type": "boolean"}},
    "Table": {
        "header": list_of(TEXT),
        "rows": list_of(list_of(TEXT)),
        "figures": _told(list_of(COUNT), "The columns to align right."),
    },
    "Cards": {"cards": list_of(ref("Card"))},
    "Quote": {"lines": list_of(_PAIR), "total": _PAIR, "expires": or_null(TIME)},
}
_SPENDS = record({"chat": ref("Spend"), "decisions": ref("Spend")})
_STEP = record({"name": TEXT, "leads_to": list_of(TEXT), "final": _FLAG})

SCHEMAS: dict[str, Schema] = {
    "Health": record({"status": {"const": "ok"}}),
    "PaymentReport": record(
        {"payment": TEXT, "status": {"enum": ["paid", "failed"]}},
        reference=_told(or_null(TEXT), "The refund's id, as the shop's orders will show it."),
        reason=or_null(TEXT),
        attempt=_told(or_null(COUNT), "That of the `payment.retried` event; otherwise 1."),
    ),
    "Payment": record(
        dict.fromkeys(("id", "status", "subject", "order", "charge", "method", "amount", "currency"), TEXT)
        | dict.fromkeys(("reference", "reason", "ticket"), or_null(TEXT))
        | {"attempt": COUNT, "payer": _told({"enum": ["desk", "host"]}, "Who sends this attempt.")}
    ),
    "Flows": record({"flows": list_of(ref("Flow")), "inspect": _FLAG}),
    "Flow": record(
        {
            "name": TEXT,
            "purpose": TEXT,
            "languages": _told(list_of(TEXT), "Those that a session may choose. The first is the default."),
            "start": TEXT,
            "steps": list_of(_STEP),
            "hints": list_of(record({"text": TEXT, "note": TEXT})),
        }
    ),
    "Start": record(
        {},
        order=_told(or_null(TEXT), "Starts verified for this order. Needs the host's key."),
        signed_in=or_null(_SIGNED_IN),
        language=_LANGUAGE,
        at=_AT,
    ),
    "Started": record(
        {
            "session": SESSION,
            "secret": _told(TEXT, "Its credential, for the header Frontdesk-Secret. It is given only once."),
        },
        reply=ref("Reply"),
    ),
    "Message": {
        "oneOf": [
            record(
                {"text": TEXT | {"maxLength": LONGEST_MESSAGE}},
                reply_to=_REPLY_TO,
                language=_LANGUAGE,
                at=_AT,
            ),
            record({"command": ref("Command")}, reply_to=_REPLY_TO, language=_LANGUAGE, at=_AT),
            record({"signed_in": _SIGNED_IN}, at=_AT),
        ]
    },
    "Command": record({"name": TEXT}, arguments=_FREE),
    "Standing": record(_STANDING | {"turns": COUNT}),
    "Reply": record(
        _STANDING
        | {"text": TEXT, "parts": list_of({"oneOf": [ref(f"{name}Part") for name in _PARTS]})}
        | {"committed": _told(list_of(ref("Outcome")), "Those of `outcomes` that this message made.")}
        | {"person": _told(or_null(TEXT), "Who has the conversation. The desk is silent meanwhile.")},
        usage=_told(record({"turn": _SPENDS, "session": _SPENDS}), "Only with --inspect."),
        trace=_told(ref("Trace"), "Only with --inspect."),
    ),
    "Outcome": record(
        {"kind": TEXT, "id": TEXT, "amount": or_null(TEXT), "currency": or_null(TEXT), "status": TEXT},
        to={"const": "credit"},
    ),
    **{f"{name}Part": record({"type": {"const": name}} | held) for name, held in _PARTS.items()},
    "Button": record({"label": TEXT, "command": ref("Command")}),
    "Card": record(
        {"number": COUNT, "title": TEXT, "price": TEXT, "detail": TEXT, "button": or_null(ref("Button"))}
    ),
    "Spend": record(
        {"calls": COUNT, "input_tokens": COUNT, "output_tokens": COUNT, "cost": _told(TEXT, "US dollars.")}
    ),
    "Trace": record(
        {
            "reader": TEXT,
            "commands": list_of(ref("Command")),
            "verdict": or_null(_FREE),
            "faults": list_of(TEXT),
            "intent": or_null(TEXT),
            "steps": list_of(list_of(_FREE)),
            "denied": or_null(TEXT),
            "understood": _FLAG,
        }
    ),
    "Transcript": record({"session": SESSION, "turns": list_of(ref("Turn"))}),
    "Updates": record(
        {
            "version": _told(COUNT, "Send it as `after` once the customer has seen these turns."),
            "person": _told(or_null(TEXT), "Who has the conversation."),
            "waiting": _told(_FLAG, "The customer has asked for a person, and nobody has joined yet."),
            "turns": list_of(ref("Turn")),
        }
    ),
    "Turn": record(
        {
            "at": TIME,
            "source": {"enum": ["text", "button", "host", "staff"]},
            "version": COUNT,
            "event": _told(
                {"enum": ["joined", "written", "handed_back", "news", "left", None]},
                "What staff did, news of an outcome, or the customer's leaving.",
            ),
            "said": _told(TEXT, "With its secrets masked."),
            "command": _told(or_null(ref("Command")), "Of the button that was pressed."),
            "reply": ref("Reply"),
        }
    ),
    "Problem": record(
        {
            "type": TEXT,
            "title": TEXT,
            "status": COUNT,
            "code": _told(TEXT, "Stable, for programs."),
            "detail": _told(TEXT, "For people."),
        }
    ),
    "Orders": record({"orders": list_of(ref("Order")) | {"minItems": 1, "maxItems": MOST_PUSHED}}),
    "Order": _told(
        _FREE | {"required": ["id", "currency", "placed", "lines", "payments"]},
        "The whole order, with the keys that it has in an orders file.",
    ),
    "Products": record({"products": list_of(ref("Variant")) | {"minItems": 1, "maxItems": MOST_PUSHED}}),
    "Variant": record(
        {"sku": TEXT, "product": TEXT, "price": {"type": ["string", "number"]}},
        stock=_told(or_null({"type": "integer"}), "With none, it is not counted."),
        options=list_of(TEXT),
        option_names=list_of(TEXT),
        currency=TEXT,
        amendment_ids=_told(list_of(TEXT), "The swaps whose units `stock` has already lost."),
    ),
    "AmendmentDecision": record(
        {"amendment": TEXT, "decision": {"enum": ["approve", "reject", "receive"]}},
        units=_told(or_null(_FREE | {"additionalProperties": COUNT}), "What came, by line, if not all."),
        note=or_null(TEXT),
    ),
    "Amendment": _told(_FREE | {"required": ["id", "status"]}, "With the fields that it has in an event."),
    "Pushed": record(
        {
            "stored": COUNT,
            "older": _told(list_of(TEXT), "The orders that moved backwards, and kept what they forgot."),
            "warnings": list_of(TEXT),
        }
    ),
    "OpenApi": _FREE,
}
