"""The JSON Schemas of what the console's routes give."""

from frontdesk.adapters.http.shapes import COUNT, TEXT, TIME, Schema, list_of, or_null, record


def _texts(names: str, nullable: str = "") -> Schema:
    return dict.fromkeys(names.split(), TEXT) | dict.fromkeys(nullable.split(), or_null(TEXT))


_FLAG: Schema = {"type": "boolean"}
_COUNTS: Schema = {"type": "object", "additionalProperties": COUNT}
_ROW = record(
    _texts("kind id status about", "flow order amount currency to contact said") | {"since": or_null(TIME)}
)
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
_TURN = record(_texts("said reply", "pressed event by check") | {"at": TIME})
_CONVERSATION = _texts("flow session", "by ticket contact") | {
    "waiting": _FLAG,
    "left": _FLAG,
    "turns": list_of(_TURN),
}
_SUMS = list_of(record(_texts("currency total") | {"amounts": list_of(TEXT)}))
_ENTRY = record(_texts("event subject", "flow") | {"at": TIME, "detail": {"type": "object"}})

SESSION = record(_texts("name role") | {"may": list_of(TEXT), "can_sign_out": _FLAG})
ERASED = record({"orders": list_of(TEXT), "bookings": list_of(TEXT), "sessions": COUNT})
PAGE = record(_PAGE)
MISSED = record(_PAGE | {"rows": list_of(record(_texts("flow session step message") | {"at": TIME}))})
QUEUE = record(_PAGE | {"counts": _COUNTS, "most_counted": COUNT})
RECORD: Schema = {
    "type": "object",
    "description": "The record as it stands, or as a quote would leave it, with the fields of an export.",
    "properties": _texts("id status fingerprint")
    | {"already": TEXT | {"description": "Only if the action changed nothing: who had done what."}},
    "required": ["id", "status"],
}
VERDICT = record(
    _texts("decision order policy currency refund shipping", "credit")
    | {
        "paid_on_receipt": _FLAG,
        "codes": list_of(TEXT),
        "lines": list_of(record(_texts("line name reason goods tax fee refund") | {"quantity": COUNT})),
        "denied": list_of(record(_texts("line name code why"))),
        "rules": list_of(record(_texts("line setting rule"))),
    },
    fingerprint=TEXT,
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
        "money": _SUMS,
        "credit": _SUMS,
        "conversations": list_of(COUNT),
        "needed_a_person": list_of(COUNT),
    }
)
