"""The JSON Schemas of what the console's routes give."""

from frontdesk.adapters.http.shapes import COUNT, TEXT, TIME, Schema


def record(required: Schema, **optional: Schema) -> Schema:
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


def _texts(names: str, nullable: str = "") -> Schema:
    return dict.fromkeys(names.split(), TEXT) | dict.fromkeys(nullable.split(), _or_null(TEXT))


_FLAG: Schema = {"type": "boolean"}
_COUNTS: Schema = {"type": "object", "additionalProperties": COUNT}
_ROW = record(_texts("kind id status about", "flow order amount currency") | {"since": _or_null(TIME)})
_PAGE = {"rows": _list(_ROW), "next": _or_null(TEXT)}
_LINE = _texts("id name unit_price") | {
    "options": _list(TEXT),
    "quantity": COUNT,
    "left": COUNT,
    "final_sale": _FLAG,
}
_ORDER = _texts("id currency placed total captured refunded refundable", "email stage delivered") | {
    "lines": _list(record(_LINE)),
    "payments": _list(record(_texts("id kind method status amount") | {"duplicate": _FLAG})),
}
_TURN = record(_texts("said reply", "pressed event by") | {"at": TIME})
_CONVERSATION = _texts("flow session", "by ticket contact") | {"waiting": _FLAG, "turns": _list(_TURN)}
_ENTRY = record(_texts("event subject", "flow") | {"at": TIME, "detail": {"type": "object"}})

SESSION = record({"name": TEXT, "can_sign_out": _FLAG})
PAGE = record(_PAGE)
MISSED = record(_PAGE | {"rows": _list(record(_texts("flow session step message") | {"at": TIME}))})
QUEUE = record(_PAGE | {"counts": _COUNTS})
RECORD: Schema = {
    "type": "object",
    "description": "The record as it now stands, with the fields of `frontdesk export`.",
    "properties": _texts("id status"),
    "required": ["id", "status"],
}
VERDICT = record(
    _texts("decision order policy currency refund shipping")
    | {
        "paid_on_receipt": _FLAG,
        "codes": _list(TEXT),
        "lines": _list(record(_texts("line name reason goods tax fee refund") | {"quantity": COUNT})),
        "denied": _list(record(_texts("line name code why"))),
        "rules": _list(record(_texts("line setting rule"))),
    }
)
CASE = record(
    _texts("kind id")
    | {
        "record": _or_null(RECORD),
        "order": _or_null(record(_ORDER)),
        "conversation": _or_null(record(_CONVERSATION)),
        "verdict": _or_null(VERDICT),
        "trail": _list(_ENTRY),
        "related": _list(_ROW),
        "exception": _or_null(record({"reasons": _list(TEXT), "after": _or_null(TEXT)})),
    }
)
OVERVIEW = record(
    {
        "days": _list(TEXT),
        "outcomes": _COUNTS,
        "money": _list(record(_texts("currency total") | {"amounts": _list(TEXT)})),
        "conversations": _list(COUNT),
        "needed_a_person": _list(COUNT),
    }
)
