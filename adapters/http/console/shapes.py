"""The JSON Schemas of what the console's routes give."""

from frontdesk.adapters.http.shapes import COUNT, TEXT, TIME, Schema, list_of, or_null, record


def _texts(names: str, nullable: str = "") -> Schema:
    return dict.fromkeys(names.split(), TEXT) | dict.fromkeys(nullable.split(), or_null(TEXT))


_FLAG: Schema = {"type": "boolean"}
_COUNTS: Schema = {"type": "object", "additionalProperties": COUNT}
_ROW = record(_texts("kind id status about", "flow order amount currency") | {"since": or_null(TIME)})
_PAGE = {"rows": list_of(_ROW), "next": or_null(TEXT)}
_LINE = _texts("id name unit_price") | {
    "options": list_of(TEXT),
    "quantity": COUNT,
    "left": COUNT,
    "final_sale": _FLAG,
}
_ORDER = _texts("id currency placed total captured refunded refundable", "email stage delivered") | {
    "lines": list_of(record(_LINE)),
    "payments": list_of(record(_texts("id kind method status amount") | {"duplicate": _FLAG})),
}
_TURN = record(_texts("said reply", "pressed event by") | {"at": TIME})
_CONVERSATION = _texts("flow session", "by ticket contact") | {"waiting": _FLAG, "turns": list_of(_TURN)}
_ENTRY = record(_texts("event subject", "flow") | {"at": TIME, "detail": {"type": "object"}})

SESSION = record({"name": TEXT, "can_sign_out": _FLAG})
PAGE = record(_PAGE)
MISSED = record(_PAGE | {"rows": list_of(record(_texts("flow session step message") | {"at": TIME}))})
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
        "codes": list_of(TEXT),
        "lines": list_of(record(_texts("line name reason goods tax fee refund") | {"quantity": COUNT})),
        "denied": list_of(record(_texts("line name code why"))),
        "rules": list_of(record(_texts("line setting rule"))),
    }
)
CASE = record(
    _texts("kind id")
    | {
        "record": or_null(RECORD),
        "order": or_null(record(_ORDER)),
        "conversation": or_null(record(_CONVERSATION)),
        "verdict": or_null(VERDICT),
        "trail": list_of(_ENTRY),
        "related": list_of(_ROW),
        "exception": or_null(record({"reasons": list_of(TEXT), "after": or_null(TEXT)})),
    }
)
OVERVIEW = record(
    {
        "days": list_of(TEXT),
        "outcomes": _COUNTS,
        "money": list_of(record(_texts("currency total") | {"amounts": list_of(TEXT)})),
        "conversations": list_of(COUNT),
        "needed_a_person": list_of(COUNT),
    }
)
