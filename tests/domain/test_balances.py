"""Orders that are partly paid, or whose shipping is partly refunded."""

from datetime import date

import pytest
from attrs import evolve

from frontdesk.domain import (
    Address,
    Amendment,
    Line,
    Money,
    Order,
    Payment,
    Policy,
    PolicyEngine,
    Return,
    ReturnItem,
    judge_address_change,
    judge_cancellation,
)
from frontdesk.domain.after_sale import change_objection
from frontdesk.domain.policy_rules import JOBS
from frontdesk.domain.return_life import objection
from frontdesk.domain.standing import amended

DAY = date(2027, 7, 1)
POLICY = Policy("shop", {"default": 30}, jobs=JOBS, seller_fault={"damaged"})
TENTS, STOVE = Line("tent", "Tent", 2, Money(5000, "USD")), Line("stove", "Stove", 1, Money(3000, "USD"))


def usd(amount):
    return Money.of(amount, "USD")


def order(paid=138, **more):
    """Of $138."""
    payments = (Payment("ch", "charge", usd(paid), "card"),) if paid else ()
    fields = {"shipping": usd(8), "stage": "open", "has_balance": paid < 138} | more
    return Order("1", "USD", DAY, (TENTS, STOVE), payments, **fields)


def damaged(bought):
    return PolicyEngine(POLICY).adjudicate(bought, [ReturnItem("tent", "damaged", 1)], DAY)


@pytest.mark.parametrize(
    ("paid", "lines", "refund"),
    [(0, (), 0), (20, (), 20), (20, ["stove"], 0), (108, ["stove"], 0), (108, ["tent"], 70)],
)
def test_a_cancellation_comes_first_off_what_is_unpaid(paid, lines, refund):
    change = judge_cancellation(POLICY, order(paid), lines)
    assert (change.refund, change.codes) == (usd(refund), ())
    assert change_objection(order(paid), change) is None


def test_what_is_unpaid_is_set_against_one_cancellation_only():
    first = Amendment.open("CAN-1", judge_cancellation(POLICY, order(108), ["stove"]), order(108), DAY)
    assert judge_cancellation(POLICY, amended(order(108), [first])).refund == usd(108)


def test_a_cancellation_is_quoted_again_once_the_balance_is_collected():
    assert change_objection(order(), judge_cancellation(POLICY, order(20))) == "order_changed"


def test_a_return_waits_for_the_balance_and_is_not_paid_short():
    assert damaged(order(20, delivered=DAY)).codes == ("not_paid",)
    assert objection(order(108, delivered=DAY), damaged(order(delivered=DAY))) == "order_changed"
    assert damaged(order(delivered=DAY, has_balance=True)).refund == usd(58)


def test_only_what_is_left_of_the_shipping_is_refunded():
    whole, partly = order(delivered=DAY), order(delivered=DAY, shipping_returned=usd(3))
    assert damaged(partly).refund == usd(55)
    assert judge_cancellation(POLICY, order(shipping_returned=usd(3))).shipping == usd(5)
    assert objection(partly, damaged(whole)) == "order_changed"
    cut = Return.open("RMA-1", damaged(whole), DAY).capped(partly)
    assert (cut.amount, cut.shipping, cut.capped(partly)) == (usd(55), usd(5), cut)


def test_a_download_that_is_delivered_holds_neither_the_shipping_nor_the_address():
    download = evolve(STOVE, needs_shipping=False, delivered=DAY)
    mixed = evolve(order(ship_to=Address(country="US")), lines=(TENTS, download))
    assert judge_cancellation(POLICY, mixed, ["tent"]).refund == usd(108)
    assert judge_cancellation(POLICY, mixed, ["stove"]).codes == ("too_late",)
    assert not judge_address_change(POLICY, mixed, Address("9 Oak Ave")).denied
