"""Changes to an order whose stage may be out of date, which wait for the shop's word."""

from contextlib import suppress

import pytest
from attrs import evolve
from hypothesis import given, settings, strategies as st

from frontdesk import Database, support_desk
from frontdesk.domain import (
    Address,
    RuleError,
    SwapItem,
    judge_address_change,
    judge_cancellation,
    judge_item_change,
)
from frontdesk.flows.engine.language import open_language
from frontdesk.flows.support import CancelOrder, ChangeAddress, ChangeItems, CustomerSignedIn, Swap
from frontdesk.testing import ManualClock
from tests.adapters.database.shop import NOON
from tests.adapters.database.test_amendments import (
    OPEN,
    SHOP,
    VARIANTS,
    amend,
    check_books,
    paid_out,
    stock,
    stocked,
)
from tests.domain.builders import refund, refused, usd


def cancel(db, *lines):
    order, earlier = db.orders.find("A-1"), db.amendments.amendments("A-1")
    return amend(db, judge_cancellation(SHOP, order, lines, earlier, is_live=False))


def change(db, sku, quantity=None, line="L1"):
    order, earlier = db.orders.find("A-1"), db.amendments.amendments("A-1")
    items, variants = [SwapItem(line, sku, quantity)], db.amendments.variants(order)
    return amend(db, judge_item_change(SHOP, order, items, variants, earlier, is_live=False))


def redirect(db, street):
    return amend(db, judge_address_change(SHOP, db.orders.find("A-1"), Address(street), is_live=False))


def statuses(db):
    return [made.status for made in db.staff.amendments()]


def test_nothing_is_paid_until_the_shop_confirms_and_then_once(db):
    made = cancel(stocked(db, OPEN))
    assert (made.status, paid_out(db), db.orders.find("A-1").stage) == ("in_review", [], "open")
    assert judge_cancellation(SHOP, db.orders.find("A-1")).codes == ("cancellation_in_review",)
    assert db.staff.approve_amendment(made.id) == db.staff.approve_amendment(made.id)
    assert (paid_out(db), db.orders.find("A-1").stage) == ([("C1", "$25.00"), ("C2", "$47.99")], "cancelled")


def test_what_is_rejected_leaves_no_trace_on_the_order(db):
    for made in (redirect(stocked(db, OPEN), "2 New Road"), change(db, "LOW", 1), cancel(db, "L2")):
        assert made.status == "in_review"
        db.staff.reject_amendment(made.id)
    assert (db.orders.find("A-1"), paid_out(db), stock(db)["LOW"]) == (OPEN, [], 3)


def test_unrelated_changes_are_decided_in_any_order(db):
    moved, changed, cancelled = redirect(stocked(db, OPEN), "2 New Road"), change(db, "LOW"), cancel(db, "L2")
    assert db.staff.approve_amendment(cancelled.id).amount == usd(9)
    db.staff.reject_amendment(moved.id)
    assert db.staff.approve_amendment(changed.id).amount == usd("-19.56")
    assert db.orders.find("A-1").ship_to == OPEN.ship_to


def test_shipping_is_refunded_only_if_the_earlier_cancellation_goes_ahead(db):
    first, last = cancel(stocked(db, OPEN), "L1"), cancel(db, "L2")
    assert last.amount == usd(14)
    with refused("in_review", first.id):
        db.staff.approve_amendment(last.id)
    db.staff.reject_amendment(first.id)
    assert db.staff.approve_amendment(last.id).amount == usd(9)
    assert (paid_out(db), db.orders.find("A-1").shipping_refunded) == ([("C2", "$9.00")], False)


@pytest.mark.parametrize("ending", ["rejected", "cancelled", "completed"])
def test_what_was_priced_after_a_change_stands_or_falls_with_it(db, ending):
    first, second, last = change(stocked(db, OPEN), "TWO-B", line="L2"), change(db, "LOW"), cancel(db, "L1")
    assert (last.amount, last.rests_on) == (usd("39.43"), (second.id,))
    assert db.staff.show_amendment(first.id).status == "undone"  # it was dearer, and unpaid
    with refused("in_review", second.id):
        db.staff.approve_amendment(last.id)
    if ending == "rejected":
        db.staff.reject_amendment(second.id)
    elif ending == "cancelled":
        db.amendments.withdraw("key", second.id, NOON)
    else:
        db.staff.approve_amendment(second.id)
        db.staff.approve_amendment(last.id)
    assert statuses(db) == ["undone", ending, ending]
    assert sum(payout.amount.minor for payout in db.staff.payouts()) == 5899 * (ending == "completed")


def test_addresses_are_confirmed_in_the_order_that_they_were_asked_for(db):
    first, last = redirect(stocked(db, OPEN), "2 New Road"), redirect(db, "3 Newer Road")
    with refused("in_review", first.id):
        db.staff.approve_amendment(last.id)


@pytest.mark.parametrize("shop_refunded", [False, True])
def test_the_shop_may_take_the_line_off_before_it_confirms_but_is_not_paid_for_twice(db, shop_refunded):
    made = cancel(stocked(db, OPEN), "L2")
    payments = (*OPEN.payments, *[refund(9)] * shop_refunded)
    db.orders.load([evolve(OPEN, lines=OPEN.lines[:1], discount=usd(6), payments=payments, stage="shipped")])
    if shop_refunded:
        with refused("already_returned", "Reject it"):
            db.staff.approve_amendment(made.id)
    else:
        db.staff.approve_amendment(made.id)
    assert paid_out(db) == [("C1", "$9.00")] * (not shop_refunded)


ACTIONS = ["change", "change", "cancel", "approve", "approve", "approve", "reject", "pay"]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 10_000)), min_size=6, max_size=20))
def test_however_the_shop_decides_the_money_matches_what_is_sent(steps):
    with stocked(Database(clock=ManualClock(NOON)), OPEN, evolve(OPEN, id="A-2")) as db:
        staff = db.staff
        decisions = {
            "approve": staff.approve_amendment,
            "reject": staff.reject_amendment,
            "pay": staff.mark_paid,
        }
        for action, number in steps:
            lines = db.orders.find("A-1").lines
            line = lines[number % len(lines)]
            waiting = [made for made in staff.amendments() if made.is_open]
            if action == "change":
                sku = "TWO-B" if line.id == "L2" else ["MID", "LOW", "LOW", "TOP"][number // 7 % 4]
                change(db, sku, (None, 1)[number // 31 % 2], line.id)
            elif action == "cancel":
                cancel(db, line.id)
            elif waiting:
                with suppress(RuleError):
                    decisions[action](waiting[number % len(waiting)].id)
        for made in staff.amendments():
            if staff.show_amendment(made.id).is_open:
                staff.reject_amendment(made.id)
        order = db.orders.find("A-1")
        sent = [order.goods()[line.id] + line.tax for line in order.lines if line.left]
        taken = 7299 + sum(made.payment.amount.minor for made in staff.amendments() if made.payment)
        repaid = sum(payout.amount.minor for payout in staff.payouts())
        assert taken - repaid == sum(value.minor for value in sent) + 500 * bool(sent)
        check_books(db)


@pytest.mark.parametrize("language", ["en", "es", "de"])
@pytest.mark.parametrize(
    "command",
    [CancelOrder(), ChangeItems((Swap("L1", "LOW"),)), ChangeAddress("2 New Road, Salem, OR 97301")],
)
def test_the_customer_is_told_before_and_after_the_yes(language, command):
    order = evolve(OPEN, email="kim@example.com")
    desk = support_desk([order], SHOP, products=VARIANTS, language=language, clock=ManualClock(NOON))
    sentences = open_language(language).sentences("after_sale")
    desk.instruct("s", CustomerSignedIn("kim@example.com"))
    assert sentences["amend_will_await_shop"] in desk.send("s", command).text
    reply = desk.send("s", {"en": "yes", "es": "sí", "de": "ja"}[language])
    assert sentences["amend_awaits_shop"] in reply.text
    assert [outcome.status for outcome in reply.outcomes] == ["in_review"]


def test_an_order_is_not_called_cancelled_while_that_waits():
    desk = support_desk([evolve(OPEN, email="kim@example.com")], SHOP, clock=ManualClock(NOON))
    for message in ("A-1 kim@example.com", "cancel my order", "yes"):
        desk.send("s", message)
    assert "cancellation not yet confirmed" in desk.send("later", "A-1 kim@example.com").text
    assert "waiting for the shop" in desk.send("later", "cancel my order").text
