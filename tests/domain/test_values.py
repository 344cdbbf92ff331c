"""What a value refuses to be made of: figures that break a rule, and an embedder's wrong types."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from attrs import evolve

from frontdesk.domain import (
    CancellationRule,
    Criteria,
    Denial,
    Guest,
    Holidays,
    ImpactBands,
    Ledger,
    Line,
    Money,
    Policy,
    PolicyEngine,
    Reservation,
    Season,
    StayLimits,
    Tariff,
    Tax,
    Weekend,
    price_stay,
)
from tests.domain.builders import (
    PLACED,
    POLICY,
    TODAY,
    charge,
    hotel,
    item,
    line,
    order,
    refused,
    stay,
    usd,
)

TARIFF, ENGINE = Tariff("USD", {"single": 1}), PolicyEngine(POLICY)
RULE, NOON = CancellationRule(2, 50), datetime.fromisoformat("2027-07-15T12:00Z")
CENT, YEN = usd("0.01"), Money(1, "JPY")
DEBT = usd("-0.01")

# A value, its field, the last setting that is allowed, the first that is not, and the error.
EDGES = [
    (line(), "quantity", 1, 0, "bad_quantity", "L1: quantity"),
    (line(), "returned", 1, 2, "bad_quantity", "from 0 to 1"),
    (line(), "returned", 0, -1, "bad_quantity", "from 0 to 1"),
    (line(), "unit_price", usd(0), DEBT, "negative_amount", "Line L1"),
    (line(), "discount", usd(0), DEBT, "negative_amount", "Line L1"),
    (line(), "tax", usd(0), DEBT, "negative_amount", "Line L1"),
    (line(), "tax", CENT, YEN, "mixed_currencies", "JPY"),
    (line(), "discount", usd(100), usd("100.01"), "discount_too_large", "Line L1"),
    (charge(1), "kind", "refund", "credit", "bad_payment", "C1: kind"),
    (charge(1), "status", "failed", "paid", "bad_payment", "C1: status"),
    (charge(1), "amount", usd(0), DEBT, "negative_amount", "Payment C1"),
    (order(), "lines", [line()], [], "no_lines", "one line"),
    (order(), "lines", [line(), line(id="L2")], [line(), line()], "repeated_id", "lines have the id L1"),
    (order(), "payments", [], [charge(1), charge(2)], "repeated_id", "payments have the id C1"),
    (order(), "payments", [], [evolve(charge(1), amount=YEN)], "mixed_currencies", "JPY"),
    (order(), "currency", "USD", "EUR", "mixed_currencies", "EUR"),
    (order(), "shipping", usd(0), DEBT, "negative_amount", "negative"),
    (order(), "discount", usd(0), DEBT, "negative_amount", "negative"),
    (order(), "discount", usd(100), usd("100.01"), "discount_too_large", "order's discount"),
    (order(), "delivered", PLACED, PLACED - timedelta(1), "delivered_before_placed", "on or after"),
    (item(), "quantity", 1, 0, "bad_quantity", "Line L1"),
    (POLICY, "window_days", {"default": 1}, {"toys": 1}, "no_default_window", "default"),
    (POLICY, "window_days", {"default": 0}, {"default": -1}, "bad_window", "default: days"),
    (POLICY, "send_within_days", 36500, 36501, "bad_window", "send_within_days: days"),
    (POLICY, "restocking_percent", {"toys": 100}, {"toys": "100.1"}, "bad_percent", "toys"),
    (POLICY, "restocking_percent", {"toys": 0}, {"toys": -1}, "bad_percent", "toys"),
    (POLICY, "confirm_above", {"USD": 0}, {"USD": -1}, "negative_amount", "USD"),
    (POLICY, "review_above", {"JPY": 1}, {"JPY": "0.5"}, "too_precise", "JPY"),
    (POLICY, "seller_fault", [], ["late"], "unknown_reason", "late"),
    (POLICY, "review_reasons", [], ["late"], "unknown_reason", "late"),
    (POLICY, "refund_on", "receipt", "delivery", "bad_refund_on", "receipt"),
    (ImpactBands(), "medium_from", 250, 251, "bad_impact", "high_above"),
    (ImpactBands(), "medium_from", 0, -1, "bad_impact", "high_above"),
    (TARIFF, "currency", "KWD", "dollars", "unknown_currency", "dollars"),
    (TARIFF, "rooms", {"cot": 1}, {}, "no_rooms", "room type"),
    (TARIFF, "rooms", {"cot": "0.01"}, {"cot": 0}, "bad_factor", "above 0"),
    (TARIFF, "rooms", {"cot": "1.6"}, {"cot": 1.6}, "not_exact", "1.6"),
    (TARIFF, "billing", "days", "hours", "bad_billing", "nights"),
    (TARIFF, "seasons", [Season([5], 1)], [Season([5], 1), Season([5, 6], 2)], "seasons_overlap", "Month 5"),
    (TARIFF, "taxes", [Tax("a", per_night=CENT)], [Tax("a", per_night=YEN)], "mixed_currencies", "'a'"),
    (TARIFF, "guest_details", ["email"], ["phone"], "bad_guest_detail", "phone"),
    (TARIFF, "capacity", {"single": 1}, {"single": 0}, "bad_capacity", "single"),
    (TARIFF, "capacity", {}, {"attic": 1}, "unknown_room", "attic"),
    (Season([1], 1), "months", range(1, 13), [13], "bad_month", "1 to 12"),
    (Season([1], 1), "months", [1], [0], "bad_month", "1 to 12"),
    (Weekend([5], 1), "days", range(7), [7], "bad_weekday", "Monday"),
    (Tax("city", 5), "percent", 0, "-0.1", "bad_tax", "'city' cannot be negative"),
    (Tax("city", 5), "percent", 1, None, "bad_tax", "either"),
    (Tax("city", 5), "per_night", None, CENT, "bad_tax", "either"),
    (Tax("city", per_night=CENT), "per_night", usd(0), DEBT, "bad_tax", "negative"),
    (StayLimits(), "max_nights", 1, 0, "bad_limit", "max_nights"),
    (StayLimits(), "max_years_ahead", 1, 0, "bad_limit", "max_years_ahead"),
    (RULE, "free_days", 0, -1, "bad_cancellation", "free_days"),
    (RULE, "free_days", 3650, 3651, "bad_cancellation", "free_days"),
    (RULE, "fee_percent", 0, -1, "bad_cancellation", "fee_percent"),
    (RULE, "fee_percent", 100, 101, "bad_cancellation", "fee_percent"),
    (hotel(), "name", "A", " ", "no_name", "name"),
    (hotel(), "base_rate", usd(0), DEBT, "negative_rate", "rate"),
    (hotel(), "airport_miles", 0, -1, "negative_distance", "distance"),
    (hotel(), "centre_miles", 0, -1, "negative_distance", "distance"),
    (hotel(), "room_count", 0, -1, "negative_room_count", "count"),
    (hotel(), "room_count", {"suite": 0}, {"suite": -1}, "negative_room_count", "count"),
    (hotel(), "room_count", {"suite": 1}, {"": 1}, "unknown_room", "Inn has no room type ''"),
    (Guest(), "party", 1, 0, "bad_party", "1 person"),
]


@pytest.mark.parametrize("edge", EDGES, ids=lambda edge: f"{type(edge[0]).__name__}.{edge[1]}")
def test_a_value_is_allowed_up_to_its_limit_and_refused_beyond(edge):
    value, field, allowed, beyond, code, words = edge
    evolve(value, **{field: allowed})
    with refused(code, words):
        evolve(value, **{field: beyond})


WRONG_TYPES = {
    "Line.unit_price must be Money, not float": lambda: Line("L1", "Hat", 1, 19.99),
    "Line.quantity must be int, not float": lambda: line(quantity=1.5),
    "Line.returned must be int, not bool": lambda: line(returned=True),
    "Line.final_sale must be bool, not str": lambda: line(final_sale="false"),
    "Payment.id must be str, not int": lambda: charge(1, 5001),
    "Order.placed must be date, not str": lambda: order(placed="2027-07-01"),
    "Order.delivered must be date, not datetime": lambda: order(delivered=NOON),
    "Order.email must be str, not dict": lambda: order(email={}),
    "Each of Order.lines must be Line, not dict": lambda: order({"id": "L1"}),
    "Order.payments must be a list or a tuple, not Payment": lambda: order(payments=charge(1)),
    "Policy.window_days must be Mapping, not int": lambda: Policy("p", 30),
    "Each of Policy.window_days must be int, not str": lambda: Policy("p", {"default": "30"}),
    "A key of Policy.window_days must be str, not NoneType": lambda: Policy("p", {None: 30}),
    "Policy.refund_to must be a list or a tuple, not str": lambda: evolve(POLICY, refund_to="gift card"),
    "ReturnItem.quantity must be int, not str": lambda: item(quantity="2"),
    "Denial.why must be str, not NoneType": lambda: Denial("no", None),
    "Each policy must be Policy, not list": lambda: PolicyEngine([POLICY]),
    "rules must be a list or a tuple, not function": lambda: PolicyEngine(POLICY, rules=order),
    "Each of rules must be a function": lambda: PolicyEngine(POLICY, rules=["no sale items"]),
    "order must be Order, not dict": lambda: ENGINE.adjudicate({}, [item()], TODAY),
    "order must be Order, not NoneType": lambda: Ledger.of(None),
    "request must be a list or a tuple, not ReturnItem": lambda: ENGINE.adjudicate(order(), item(), TODAY),
    "Each of request must be ReturnItem, not str": lambda: ENGINE.adjudicate(order(), ["L1"], TODAY),
    "today must be date, not datetime": lambda: ENGINE.adjudicate(order(), [item()], NOON),
    "today must be date, not str": lambda: StayLimits().check(stay(), "2027-07-15"),
    "today must be date, not NoneType": lambda: RULE.fee(stay(), CENT, None),
    "charge_ids must be a list or a tuple, not str": lambda: Ledger.of(order()).dispute("C1"),
    "Hotel.amenities must be a list or a tuple, not str": lambda: hotel(amenities="wifi"),
    "Hotel.room_count must be int, not str": lambda: hotel(room_count="3"),
    "Criteria.max_nightly must be Money, not int": lambda: Criteria(stay(), "single", max_nightly=200),
    "Each of Weekend.days must be int, not str": lambda: Weekend(["sat"], 1),
    "Each of Holidays.dates must be date, not str": lambda: Holidays(["2027-07-04"], 1),
    "Holidays.dates must be a list or a tuple, not str": lambda: Holidays("US", 1),
    "Holidays.dates must be Container, not date": lambda: Holidays(TODAY, 1),
    "Reservation.total must be Money, not Decimal": lambda: Reservation("Inn", "suite", stay(), Decimal(1)),
    "base_rate must be Money, not int": lambda: price_stay(100, "single", stay(), TARIFF),
    "room must be str, not Stay": lambda: price_stay(CENT, stay(), "single", TARIFF),
    "stay must be Stay, not tuple": lambda: price_stay(CENT, "single", (TODAY, TODAY), TARIFF),
    "tariff must be Tariff, not dict": lambda: price_stay(CENT, "single", stay(), {}),
}


@pytest.mark.parametrize("message", WRONG_TYPES)
def test_a_wrong_type_is_named_where_it_is_given(message):
    with refused("wrong_type", message):
        WRONG_TYPES[message]()


def test_lists_and_mappings_are_copied_so_a_value_stays_as_it_was_made():
    payments, windows, days = [charge(1)], {"default": 30}, [date(2027, 7, 4)]
    bought, policy, holidays = order(payments=payments), Policy("p", windows), Holidays(days, 2)
    for given in (payments, windows, days):
        given.clear()
    assert {bought} == {order(payments=(charge(1),))}
    assert (policy.window(None), holidays.dates) == (30, {date(2027, 7, 4)})


def test_an_order_does_not_print_its_secrets():
    shown = repr(order(email="ada@example.com", postal_code="97205"))
    assert "ada@" not in shown
    assert "97205" not in shown


def test_an_order_finds_a_line_by_its_id():
    bought = order(line(), line(id="L2"))
    assert (bought.line("L2"), bought.line("L3")) == (line(id="L2"), None)
