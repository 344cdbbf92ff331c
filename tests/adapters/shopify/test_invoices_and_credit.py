"""A difference is collected by Shopify's invoice, and store credit is issued there, each once."""

from decimal import Decimal

import pytest

from frontdesk.adapters.shopify.reading import number
from frontdesk.domain import Ledger
from frontdesk.domain.policy import StoreCredit
from frontdesk.flows.support import CancelExchange, CancelOrder, ChangeItems, ExchangeItems, Item, ReturnItems
from tests.adapters.shopify.test_returns_and_swaps import (
    first_line,
    now,
    reasons,
    returning,
    swapping,
    to_send,
)

KINDS = pytest.mark.parametrize("kind", [ExchangeItems, ChangeItems])


@pytest.fixture
def desk(open_desk):
    return open_desk(refund_on="receipt", send_within_days=7, store_credit=StoreCredit(bonus_percent=10))


@pytest.fixture
def later(db, clock, store):
    """The service runs on, until nothing is waiting."""

    def run(**time):
        clock.advance(**time or {"minutes": 1})
        for _ in range(4):
            db.payments.send(all_pending=True)
            store.pass_time()
            clock.advance(minutes=10)

    return run


@pytest.fixture
def billed(store, agreed):
    """An order of two tents, and a swap of some for a tent that costs 20 more."""
    store.variant("TENT-4", "4 person", "70.00", 9)

    def bill(kind, count=1, **more):
        order = store.order("#1", delivered=kind is ExchangeItems, **more)
        return order, agreed(swapping(kind, order, "TENT-4", count))

    return bill


def status(db, made):
    return db.staff.show_amendment(made).status


def held(order):
    return [task for task in order["fulfillmentOrders"] if task["status"] == "ON_HOLD"]


@KINDS
def test_a_swap_goes_ahead_by_itself_once_its_invoice_is_paid(store, billed, later, db, shopify, clock, kind):
    order, made = billed(kind)
    assert store.invoices == [("#1", 20)]
    later(days=1)
    assert (status(db, made), "TENT-4" in to_send(order), bool(held(order))) == (
        "due",
        False,
        kind is ChangeItems,
    )
    assert [line.name for line in now(shopify, clock).lines] == ["Tent"]
    store.pay(order)
    later()
    if kind is ExchangeItems:
        assert (status(db, made), "TENT-4" in to_send(order), store.outstanding(order)) == (
            "authorised",
            False,
            0,
        )
        db.staff.receive_exchange(made)
        later()
    assert (status(db, made), to_send(order)["TENT-4"], held(order)) == ("completed", 1, [])
    assert (len(store.invoices), store.outstanding(order), store.refunded(order), reasons(db)) == (
        1,
        0,
        0,
        [],
    )
    ledger = Ledger.of(now(shopify, clock))
    assert (ledger.total.amount, ledger.captured.amount, ledger.overcharged.minor) == (120, 120, 0)


def test_the_customer_is_told_of_the_invoice(billed, desk, clock):
    billed(ChangeItems)
    assert "An invoice" in desk.send(clock.now().isoformat(), "what is the status of my exchange").text


def test_a_difference_with_tax_and_a_discount_is_invoiced_as_it_was_quoted(store, billed, later, db):
    order, made = billed(ChangeItems, lines=[store.line(discount="10", tax="9")])
    assert store.pay(order) and store.invoices == [("#1", Decimal("19.80"))]
    later()
    assert (status(db, made), store.outstanding(order)) == ("completed", 0)


@KINDS
@pytest.mark.parametrize("end", ["lapsed", "rejected", "withdrawn"])
def test_a_swap_that_falls_through_is_undone_and_a_late_payment_goes_back(
    store, billed, agreed, later, db, shopify, clock, kind, end
):
    order, made = billed(kind)
    if end == "withdrawn":
        agreed(CancelExchange(made))
    elif end == "rejected":
        db.staff.reject_amendment(made)
    later(days=9)
    assert (store.outstanding(order), held(order), now(shopify, clock).lines[0].left) == (0, [], 2)
    assert to_send(order) == ({} if kind is ExchangeItems else {"TENT-2": 2})
    late = store.pay(order, 20)
    later(days=1)
    assert (store.refunded(order, late), store.refunded(order), reasons(db)) == (20, 20, [])
    assert Ledger.of(now(shopify, clock)).refundable.amount == 100


@KINDS
@pytest.mark.parametrize("is_seen_between", [False, True])
def test_a_second_payment_goes_back(store, billed, later, db, kind, is_seen_between):
    order, made = billed(kind)
    store.pay(order)
    if is_seen_between:
        later()
    second = store.pay(order, 20)
    later(days=1)
    assert (store.refunded(order, second), store.refunded(order), store.outstanding(order)) == (20, 20, 0)
    assert (status(db, made) in ("authorised", "completed"), reasons(db)) == (True, [])


def test_a_payment_of_the_merchants_own_invoice_is_not_refunded(store, billed, later):
    order, _ = billed(ChangeItems)
    store.pay(order)
    later()
    order["lineItems"].append(store.line("Pegs", 1, "20.00"))
    store.pay(order)
    later(days=1)
    assert store.refunded(order) == 0


def test_a_payment_of_another_amount_goes_to_staff(store, billed, later, db):
    order, made = billed(ChangeItems)
    order["lineItems"].append(store.line("Pegs", 1, "5.00"))
    store.pay(order)
    later()
    later(days=9)
    assert (status(db, made), store.refunded(order)) == ("due", 0) and "another amount" in reasons(db)[0]


def test_a_further_change_replaces_the_invoice_and_only_it_is_paid(store, billed, agreed, later, db):
    order, first = billed(ChangeItems)
    second = agreed(swapping(ChangeItems, order, "TENT-3"))
    later()
    store.pay(order)
    later(days=1)
    assert (status(db, first), status(db, second), store.invoices) == (
        "undone",
        "completed",
        [("#1", 20)] * 2,
    )
    assert (to_send(order), store.refunded(order), held(order)) == ({"TENT-2": 1, "TENT-3": 1}, 0, [])


def test_an_order_that_is_held_for_a_difference_can_be_cancelled(store, billed, agreed, later, db):
    order, _ = billed(ChangeItems)
    agreed(CancelOrder())
    later()
    assert (bool(order["cancelledAt"]), store.refunded(order), reasons(db)) == (True, 100, [])


def test_a_second_exchange_is_invoiced_once_the_first_is_paid(store, billed, agreed, later, db):
    order, first = billed(ExchangeItems)
    second = agreed(swapping(ExchangeItems, order, "TENT-4"))
    store.pay(order)
    later()
    assert (status(db, first), status(db, second), store.invoices) == ("authorised", "due", [("#1", 20)] * 2)
    store.pay(order)
    later(days=1)
    assert (status(db, second), store.refunded(order)) == ("authorised", 0)


@pytest.mark.parametrize("is_paid_first", [False, True])
def test_an_exchange_that_is_received_in_part_costs_only_that_part(store, billed, later, db, is_paid_first):
    order, made = billed(ExchangeItems, 2)
    if is_paid_first:
        store.pay(order)
        later()
    db.staff.receive_exchange(made, {first_line(order): 1})
    later()
    if not is_paid_first:
        assert store.invoices == [("#1", 40), ("#1", 20)]
        store.pay(order)
        later()
    assert (to_send(order), store.outstanding(order), held(order)) == ({"TENT-4": 1}, 0, [])
    assert (store.total_of(order, "SALE") - store.refunded(order), reasons(db)) == (120, [])


@KINDS
def test_a_swap_that_staff_mark_paid_is_paid_at_shopify_too(store, billed, later, db, shopify, clock, kind):
    order, made = billed(kind)
    db.staff.mark_paid(made, charge="till-7")
    later()
    assert store.outstanding(order) == 0
    if kind is ExchangeItems:
        db.staff.receive_exchange(made)
        later()
    assert (to_send(order)["TENT-4"], held(order), store.outstanding(order), reasons(db)) == (1, [], 0, [])
    assert (store.writes.count("marked paid"), Ledger.of(now(shopify, clock)).captured.amount) == (1, 120)
    late = store.pay(order, 20, createdAt=clock.now().isoformat())
    later(days=1)
    assert store.refunded(order, late) == store.refunded(order) == 20


def test_an_invoice_that_was_paid_just_before_staff_marked_it_goes_to_staff(store, billed, later, db):
    order, made = billed(ChangeItems)
    store.pay(order)
    db.staff.mark_paid(made, charge="till-7")
    later()
    assert store.refunded(order) == 0 and "If those were two payments" in reasons(db)[0]


def test_a_payment_that_staff_record_at_shopify_lets_the_swap_go_ahead(store, billed, later, db):
    order, made = billed(ChangeItems)
    store.pay(order, manualPaymentGateway=True)
    later()
    assert (status(db, made), store.outstanding(order), reasons(db)) == ("completed", 0, [])


def test_an_authorisation_is_waited_for_until_it_is_captured(store, billed, later, db):
    order, made = billed(ChangeItems)
    authorised = store.pay(order, kind="AUTHORIZATION")
    later(days=9)
    assert status(db, made) == "due"
    captured = store.pay(
        order, 20, kind="CAPTURE", parentTransaction=authorised, createdAt=authorised["createdAt"]
    )
    later()
    assert db.staff.show_amendment(made).payment.id == number(captured)


def test_the_capture_of_the_orders_own_payment_pays_no_difference(store, billed, later, db):
    earlier = store.transaction("AUTHORIZATION", 20)
    order, made = billed(ChangeItems, transactions=[store.transaction("SALE", 80), earlier])
    store.pay(order, 20, kind="CAPTURE", parentTransaction=earlier)
    later()
    assert (status(db, made), store.refunded(order)) == ("due", 0)


def test_an_order_with_a_balance_of_its_own_is_not_invoiced(store, billed, later, db):
    billed(ChangeItems, charges=[90])
    later()
    later(hours=1)
    assert store.invoices == [] and "balance of" in reasons(db)[0]


def test_an_invoice_that_cannot_be_mailed_goes_to_staff(store, billed, db):
    store.refusals["orderInvoiceSend"] = "There is no recipient."
    billed(ChangeItems)
    assert reasons(db) == ["Shopify refused it: There is no recipient."]


def test_an_invoice_whose_answers_are_all_lost_is_mailed_only_twice(store, server, billed, later, db):
    server.fault = lambda name: "lost" if name == "SendInvoice" else None
    order, made = billed(ChangeItems)
    later()
    assert len(store.invoices) == 2 and "not confirmed" in reasons(db)[0]
    store.pay(order)
    later()
    assert status(db, made) == "completed"


@pytest.mark.parametrize("fault", ["lost", 500])
@pytest.mark.parametrize("operation", ["Hold", "CommitEdit", "Release"])
def test_a_step_of_a_bill_whose_answer_fails_is_taken_once(store, server, billed, later, operation, fault):
    server.fail(operation, fault)
    order, _ = billed(ChangeItems)
    later()
    store.pay(order)
    later()
    assert store.writes == ["hold", "edit", "invoice", "edit", "edit", "release"]


def test_a_line_for_a_difference_that_was_fulfilled_goes_to_staff(store, billed, later, db):
    order, made = billed(ExchangeItems)
    store.fulfil(order, order["lineItems"][1:])
    db.staff.reject_amendment(made)
    later()
    assert "was fulfilled" in reasons(db)[0]


# Store credit


@pytest.fixture
def credited(agreed, db):
    def credit(order):
        made = agreed(ReturnItems((Item(first_line(order), "too_small", 1),), to="credit"))
        db.staff.receive(made)
        db.payments.send()
        return made

    return credit


def test_credit_is_issued_with_its_bonus_and_counted_once(store, credited, agreed, later, db, shopify, clock):
    order = store.order("#1", delivered=True)
    made = credited(order)
    assert (store.credits(order), db.payments.show(made).status) == ([50, 5], "paid")
    assert (store.refunded(order, order["transactions"][0]), store.outstanding(order)) == (0, 0)
    assert Ledger.of(now(shopify, clock)).refundable.amount == 50
    assert not db.staff.show_return(made).unmatched
    db.staff.receive(agreed(returning(order)))
    later()
    assert (store.refunded(order, order["transactions"][0]), store.credits(order), reasons(db)) == (
        50,
        [50, 5],
        [],
    )


@pytest.mark.parametrize("fault", ["lost", 500])
@pytest.mark.parametrize("operation", ["Refund", "Bonus"])
def test_credit_whose_answer_fails_is_issued_once(store, server, credited, later, db, operation, fault):
    order = store.order("#1", delivered=True)
    store.credit(order["customer"], 5)
    server.fail(operation, fault)
    made = credited(order)
    assert db.payments.show(made).status == "pending"
    credited(order)
    later()
    assert (sorted(store.credits(order)), db.payments.count("paid")) == ([5, 5, 5, 50, 50], 2)


def test_credit_whose_answer_was_lost_stops_no_other_refund(store, server, credited, agreed, db):
    order = store.order("#1", delivered=True)
    server.fail("Refund", "lost")
    credited(order)
    db.staff.receive(other := agreed(returning(order)))
    db.payments.hasten("#1", other)
    assert (db.payments.show(other).status, reasons(db)) == ("paid", [])


@pytest.mark.parametrize("lacks", ["no customer", "legacy customer accounts"])
def test_credit_that_cannot_be_issued_goes_to_staff_and_can_be_retried(store, credited, later, db, lacks):
    order = store.order("#1", delivered=True)
    if lacks == "no customer":
        order["customer"] = None
    else:
        store.accounts = "CLASSIC"
    made = credited(order)
    assert (db.payments.show(made).status, store.refunded(order)) == ("failed", 0) and lacks in reasons(db)[0]
    order["customer"], store.accounts = store.customer(), "NEW_CUSTOMER_ACCOUNTS"
    db.payments.retry(made)
    later()
    assert (store.credits(order), reasons(db)) == ([50, 5], [])


def test_a_bonus_that_is_refused_is_not_called_paid_until_staff_add_it(store, credited, later, db):
    order, store.refusals["storeCreditAccountCredit"] = (
        store.order("#1", delivered=True),
        "It is over the limit.",
    )
    made = credited(order)
    store.pass_time()
    later(hours=1)
    assert (db.payments.show(made).status, store.credits(order)) == ("pending", [50])
    assert "over the limit" in reasons(db)[0]
    store.credit(order["customer"], "5.0")
    later()
    assert (db.payments.show(made).status, store.credits(order), reasons(db)) == ("paid", [50, 5], [])
