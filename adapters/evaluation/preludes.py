"""How a row with no `before` reaches a step of a built-in flow, on the sample data.

They are typed commands, so that no reader has a part in where a row starts.
"""

from datetime import date
from decimal import Decimal

from attrs import evolve

from frontdesk.adapters import files
from frontdesk.adapters.evaluation.rows import Call
from frontdesk.domain.cancellation import CancellationRule
from frontdesk.domain.orders import Order
from frontdesk.domain.tariff import Tariff

REGULAR = "ada@example.com"
_BUDGET = (Call("set_criteria", {"check_in": "2027-08-10", "check_out": "2027-08-13"}),)
_ROOM = (*_BUDGET, Call("set_criteria", {"max_nightly": "400"}))
_AMENITIES = (*_ROOM, Call("set_criteria", {"room": "two beds"}))
_DISTANCE = (*_AMENITIES, Call("set_criteria", {"add": ["free parking"]}))
_REVIEW = (*_DISTANCE, Call("set_criteria", {"airport_miles": "20"}))
_RESULTS = (*_REVIEW, Call("search"))
_CHOSEN = (*_RESULTS, Call("book", {"hotel": "Fernhill House"}))
_BOOKED = (*_CHOSEN, Call("set_guest", {"name": "Maria Okafor", "email": "maria@example.com"}), Call("agree"))
_FIND = (*_BOOKED, Call("aside", {"kind": "start_over"}), Call("find_booking"))
# Identifiers are seeded, so the first booking always gets this number.
_FOUND = (*_FIND, Call("find_booking", {"number": "795341", "email": "maria@example.com"}))

_TRIAGE = (Call("verify", {"order": "TR-1001", "secret": "97205"}),)
_APPROVAL = (*_TRIAGE, Call("return_items", {"items": [{"line": "L1", "reason": "too_small"}]}))

PRELUDES: dict[tuple[str, str], tuple[Call, ...]] = {
    ("hotel", "budget"): _BUDGET,
    ("hotel", "room"): _ROOM,
    ("hotel", "amenities"): _AMENITIES,
    ("hotel", "distance"): _DISTANCE,
    ("hotel", "review"): _REVIEW,
    ("hotel", "results"): _RESULTS,
    ("hotel", "compare"): (*_RESULTS, Call("compare", {"hotels": ["Cascade Gate Hotel", "Fernhill House"]})),
    ("hotel", "done"): _CHOSEN,
    ("hotel", "guest"): _CHOSEN,
    ("hotel", "find"): _FIND,
    ("hotel", "booking"): _FOUND,
    ("hotel", "cancel"): (*_FOUND, Call("cancel_booking")),
    ("hotel", "move"): (*_FOUND, Call("move_booking", {"check_in": "2027-08-17", "check_out": "2027-08-20"})),
    ("support", "code"): (Call("send_code", {"email": "ada@example.com"}),),
    ("support", "triage"): _TRIAGE,
    ("support", "return"): (*_TRIAGE, Call("return_items")),
    ("support", "change"): (*_TRIAGE, Call("exchange_items", {"items": [{"line": "L1"}]})),
    ("support", "approval"): _APPROVAL,
    ("support", "billing"): (Call("verify", {"order": "TR-1002", "secret": "02134"}), Call("show_charges")),
    ("support", "done"): (*_APPROVAL, Call("agree"), Call("aside", {"kind": "goodbye"})),
}
_STEPS_OF_FULL_TERMS = {("hotel", step) for step in ("guest", "find", "booking", "cancel", "move")}


def orders_of_a_regular(today: date) -> list[Order]:
    """The first two sample orders as one customer's, who is then asked which."""
    return [evolve(order, email=REGULAR) for order in files.sample_orders(today)[:2]]


def tariff_for(flow: str, step: str) -> Tariff | None:
    """The sample tariff with guest details and cancellation terms, for the steps that exist only then."""
    if (flow, step) not in _STEPS_OF_FULL_TERMS:
        return None
    sample = files.load_tariff(files.sample("tariff.toml"))
    return evolve(sample, guest_details=("name", "email"), cancellation=CancellationRule(2, Decimal(25)))
