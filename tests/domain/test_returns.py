from datetime import date, timedelta

import pytest
from attrs import astuple, evolve

from frontdesk.domain import Denial, Ledger, Line, Money, Payment, PolicyEngine, ReturnItem
from frontdesk.domain.line_terms import line_terms
from frontdesk.domain.verdicts import DeniedLine, Payout, RefundedLine, Verdict, Window
from tests.domain.builders import (
    DELIVERED,
    PLACED,
    POLICY,
    TODAY,
    charge,
    item,
    judge,
    line,
    order,
    refund,
    refused,
    usd,
)


def gist(verdict):
    return verdict.decision, str(verdict.refund.amount), *verdict.codes


def opened(price="100", quantity=1, category="electronics"):
    return line(price, quantity, category=category, opened=True)


def test_a_verdict_lists_each_code_line_and_amount_and_names_its_policy():
    watch = line("200", 2, category="electronics", opened=True, discount=usd(20), tax=usd(30))
    bought = order(watch, line(50, id="L2"), line(20, id="L3", final_sale=True), shipping=usd(9))
    assert judge(bought, item("L9"), item("L3"), item("L2", reason="damaged"), item("L1", 1)) == Verdict(
        decision="confirm",
        refund=usd("235.50"),
        codes=("final_sale", "unknown_line", "restocking_fee"),
        order="A-1",
        policy="standard",
        lines=(
            RefundedLine("L1", "Item L1", "too_small", 1, 0, usd(190), usd(15), usd("28.50")),
            RefundedLine("L2", "Item L2", "damaged", 1, 0, usd(50), usd(0), usd(0), sellers_fault=True),
        ),
        denied=(
            DeniedLine("L3", "Item L3", "final_sale", "It was a final sale, which cannot be returned."),
            DeniedLine("L9", "L9", "unknown_line", "The order has no such line."),
        ),
        shipping=usd(9),
        payouts=(Payout("C1", "visa 4242", usd("235.50")),),
    )


@pytest.mark.parametrize(
    ("bought", "quantity", "code", "why"),
    [
        (order(delivered=None), 1, "not_delivered", "It has not been delivered yet."),
        (order(delivered=TODAY + timedelta(1)), 1, "not_delivered", "It has not been delivered yet."),
        (order(line(returned=1)), None, "already_returned", "It has already been returned."),
        (order(line(9, 3, returned=1)), 3, "already_returned", "Only 2 of the 3 bought can be returned."),
        (
            order(placed=date(2027, 6, 14), delivered=date(2027, 6, 14)),
            1,
            "window_expired",
            "Its 30-day return window ended on July 14, 2027.",
        ),
        (
            order(line(9, 2), payments=[charge(18), refund(18, status="pending")], shipping=usd(5)),
            1,
            "nothing_left_to_refund",
            "Nothing is left to refund on this order.",
        ),
    ],
)
def test_a_denial_pays_nothing_and_says_why(bought, quantity, code, why):
    denied = (DeniedLine("L1", "Item L1", code, why),)
    verdict = judge(bought, item("L1", quantity, "damaged"))
    assert verdict == Verdict("deny", usd(0), (code,), "A-1", "standard", (), denied, usd(0))


@pytest.mark.parametrize(("category", "days"), [("apparel", 60), ("toys", 30), (None, 30)])
def test_the_window_runs_from_delivery_to_its_categorys_last_day(category, days):
    bought = order(line(category=category))
    decisions = [judge(bought, today=DELIVERED + timedelta(n)).decision for n in (0, days, days + 1)]
    assert decisions == ["approve", "approve", "deny"]


def test_a_window_counts_a_leap_day_and_stops_at_the_calendars_end():
    assert line_terms(POLICY, order(delivered=date(2028, 2, 1)), line()).window == Window(
        30, date(2028, 3, 2)
    )
    assert line_terms(POLICY, order(delivered=date.max), line()).window.ends == date.max


def test_a_refund_above_the_limit_needs_confirming_and_one_at_it_does_not():
    assert gist(judge(order(line("250.00")))) == ("approve", "250.00")
    assert gist(judge(order(line("250.01")))) == ("confirm", "250.01", "above_limit")


@pytest.mark.parametrize(
    ("currency", "answer"), [("JPY", ("approve", "333")), ("KWD", ("confirm", "0.333", "above_limit"))]
)
def test_a_third_is_rounded_to_the_minor_unit_and_an_unlisted_currency_is_confirmed(currency, answer):
    tea = Line("L1", "Tea", 3, Money(400, currency), discount=Money(200, currency))
    bought = order(tea, currency=currency, payments=[Payment("C1", "charge", Money(1000, currency), "visa")])
    assert gist(judge(bought, item("L1", 1))) == answer


def test_the_middle_third_takes_the_odd_cent():
    thirds = [judge(order(line(10, 3, discount=usd(20), returned=n)), item("L1", 1)) for n in range(3)]
    assert [one.refund for one in thirds] == [usd("3.33"), usd("3.34"), usd("3.33")]


def test_the_orders_discount_follows_value_after_line_discounts():
    lines = line(200, discount=usd(50)), line(60, id="L2"), line(0, id="gift")
    assert order(*lines, discount=usd(42)).goods() == {"L1": usd(120), "L2": usd(48), "gift": usd(0)}


def test_tax_is_added_unless_prices_include_it():
    assert judge(order(line(tax=usd(8)))).refund == usd(108)
    assert judge(order(line(tax=usd(8)), prices_include_tax=True)).refund == usd(100)


@pytest.mark.parametrize(
    ("bought", "reason", "answer"),
    [
        (opened(), "too_small", ("confirm", "85.00", "restocking_fee")),
        (opened(), "damaged", ("approve", "100.00")),
        (opened(category="apparel"), "too_small", ("approve", "100.00")),
        (line(category="electronics"), "too_small", ("approve", "100.00")),
        (opened("0.03"), "too_small", ("approve", "0.03")),
    ],
)
def test_a_fee_is_kept_on_opened_items_unless_the_seller_is_at_fault(bought, reason, answer):
    assert gist(judge(order(bought), item(reason=reason))) == answer


@pytest.mark.parametrize(("category", "paid"), [("toys", 90), (None, 90), ("books", 100)])
def test_a_default_fee_covers_the_categories_that_are_not_listed(category, paid):
    percents = {"default": 10, "books": 0}
    assert judge(order(opened(category=category)), restocking_percent=percents).refund == usd(paid)


def test_the_fee_is_rounded_once_for_a_line_with_several_reasons():
    reasons = ("too_small", "too_large", "damaged")
    verdict = judge(order(opened("10.10", 3)), *(item("L1", 1, reason) for reason in reasons))
    assert [(one.reason, one.after, one.fee) for one in verdict.lines] == [
        ("damaged", 0, usd(0)),
        ("too_large", 1, usd("1.52")),
        ("too_small", 2, usd("1.51")),
    ]


def test_shipping_is_refunded_once_and_only_for_a_fault_in_a_line_that_qualifies():
    bought = order(line(), line(id="L2"), line(id="L3", final_sale=True), shipping=usd(7))
    damaged = [item(name, reason="damaged") for name in ("L1", "L2", "L3")]
    assert judge(bought, *damaged).refund == usd(207)
    assert judge(evolve(bought, shipping_refunded=True), *damaged).refund == usd(200)
    assert judge(bought, item("L1"), damaged[2]).refund == usd(100)


@pytest.mark.parametrize(
    ("payments", "answer"),
    [
        ([charge(100)], ("approve", "100.00")),
        ([charge(100), refund(60, status="pending")], ("confirm", "40.00", "capped_at_paid")),
        ([charge(100), refund(60, status="failed")], ("approve", "100.00")),
        ([charge(30), charge(70, "C2", status="pending")], ("confirm", "30.00", "capped_at_paid")),
        ([charge(100), refund(120)], ("deny", "0.00", "nothing_left_to_refund")),
        ([], ("deny", "0.00", "nothing_left_to_refund")),
    ],
)
def test_no_refund_exceeds_what_is_left_of_what_was_captured(payments, answer):
    assert gist(judge(order(payments=payments))) == answer


def test_a_free_item_goes_back_for_nothing_even_when_nothing_was_paid():
    for bought in (order(line(0), payments=[]), order(line(5), discount=usd(5), payments=[])):
        verdict = judge(bought)
        assert (gist(verdict), len(verdict.lines), verdict.payouts) == (("approve", "0.00"), 1, ())


@pytest.mark.parametrize(
    ("items", "units"),
    [
        ([item("L1", 1), item("L1", 2)], [("too_small", 3)]),
        ([item("L1", 2), item("L1", 2)], []),
        ([item(), item()], [("too_small", 3)]),
        ([item(), item("L1", 1, "damaged")], [("damaged", 1), ("too_small", 2)]),
        ([item(), item("L1", 3, "damaged")], [("damaged", 3)]),
        ([item(), item("L1", 4, "damaged")], []),
        ([item(), item(reason="damaged")], []),
    ],
)
def test_a_line_named_twice_is_never_paid_beyond_the_units_left(items, units):
    verdict = judge(order(line(10, 4, returned=1)), *items)
    assert [(one.reason, one.quantity) for one in verdict.lines] == units
    assert verdict.codes == (() if units else ("already_returned",))


@pytest.mark.parametrize(
    ("policy", "reviewed"),
    [
        ({}, False),
        ({"review_above": {"USD": 100}}, False),
        ({"review_above": {"USD": "99.99"}}, True),
        ({"review_above": {"EUR": 500}}, True),
        ({"review_reasons": ["too_small"]}, True),
        ({"review_reasons": ["damaged"]}, False),
    ],
)
def test_staff_look_first_above_an_amount_for_a_reason_or_in_an_unlisted_currency(policy, reviewed):
    verdict = judge(order(), **policy)
    assert (verdict.decision, verdict.needs_review) == ("approve", reviewed)
    assert verdict.codes == (("staff_review",) if reviewed else ())


def test_a_verdict_says_when_the_money_moves():
    verdict = judge(order(), refund_on="receipt", send_within_days=14)
    assert (verdict.paid_on_receipt, verdict.send_within_days) == (True, 14)


def test_the_policy_in_force_on_the_day_of_the_order_governs_it():
    old, new, later = (evolve(POLICY, name=str(n), effective=PLACED + timedelta(n)) for n in (-9, 0, 1))
    assert PolicyEngine(later, new, old).adjudicate(order(), [item()], TODAY).policy == new.name
    assert PolicyEngine(old, later).policy_for(order()) == old
    with refused("no_policy", "July 1, 2027, the day of A-1"):
        PolicyEngine(later).policy_for(order())


def test_an_engine_needs_exactly_one_policy_for_each_day():
    with refused("no_policy", "at least one"):
        PolicyEngine()
    with refused("policies_overlap", "'standard' and 'twin' take effect"):
        PolicyEngine(POLICY, evolve(POLICY, name="twin"))


def test_every_unknown_line_is_listed():
    assert [one.line for one in judge(order(), item("L9"), item("L8")).denied] == ["L8", "L9"]


def test_a_request_names_something():
    with refused("empty_request", "at least one item"):
        PolicyEngine(POLICY).adjudicate(order(), [], TODAY)


def test_a_shops_own_rule_sees_what_the_policy_allows_and_may_deny_it():
    seen = []

    def watching(*what):
        seen.append(what)

    def no_second_lines(order, line, item, today):
        return Denial("second_line", "Not that one.") if line.id == "L2" else None

    bought = order(line(10, 2), line(id="L2"), line(id="L3", final_sale=True))
    verdict = judge(bought, item("L1"), item("L2"), item("L3"), rules=[watching, no_second_lines])
    assert gist(verdict) == ("confirm", "20.00", "second_line", "final_sale")
    assert astuple(verdict.denied[0])[:4] == ("L2", "Item L2", "second_line", "Not that one.")
    assert seen == [
        (bought, one, ReturnItem(one.id, "too_small", one.left), TODAY) for one in bought.lines[:2]
    ]


@pytest.mark.parametrize("answer", [False, True, "no"])
def test_a_rule_that_answers_with_anything_else_is_an_error_and_not_a_yes(answer):
    with refused("wrong_type", "A rule's answer, unless it is None or a Review, must be Denial"):
        judge(order(), rules=[lambda *_: answer])


def test_a_line_is_judged_by_its_own_day_of_delivery():
    lines = line("30", delivered=TODAY), line("20", id="L2")
    partly_sent = order(*lines, delivered=None)
    assert judge(partly_sent, item("L1")).refund == usd(30)
    assert judge(partly_sent, item("L2")).codes == ("not_delivered",)
    assert judge(order(line("30", delivered=date.max)), item()).codes == ("not_delivered",)
    with refused("delivered_before_placed", "on or after"):
        order(line("30", delivered=date.min))


def test_a_tip_is_part_of_the_total_and_of_no_refund():
    tipped = order(line("80"), tip=usd(8), payments=[charge(88)])
    assert (Ledger.of(tipped).total, Ledger.of(tipped).overcharged) == (usd(88), usd(0))
    assert judge(tipped, item()).refund == usd(80)


@pytest.mark.parametrize(("policys", "lines"), [("electronics", "Electronics"), ("Straße", " STRASSE")])
def test_a_category_is_matched_without_regard_to_case(policys, lines):
    bought = order(line(category=lines, opened=True))
    assert judge(bought, restocking_percent={policys: 15}).refund == usd(85)
    assert judge(bought, window_days={"default": 30, policys: 5}).codes == ("window_expired",)


def test_the_review_limit_counts_earlier_refunds_but_not_a_duplicate_taken_back():
    def reviewed(*payments):
        bought = order(line("90", 2), payments=[charge(180), *payments])
        return judge(bought, item(quantity=1), review_above={"USD": 100}).needs_review

    assert reviewed(refund(90)) and reviewed(refund("10.01", status="pending"))
    assert not reviewed(refund(10)) and not reviewed(refund(90, status="failed"))
    assert not reviewed(charge(180, "C2"), refund(180, reverses="C2"))
