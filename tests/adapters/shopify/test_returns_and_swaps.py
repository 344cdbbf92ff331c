"""Each step of a return, an exchange or a change of items reaches Shopify, once."""

from decimal import Decimal

import pytest

from frontdesk import support_desk
from frontdesk.adapters.database import Database
from frontdesk.adapters.shopify.reading import number
from frontdesk.adapters.shopify.refunding import ShopifyPayments
from frontdesk.domain import Ledger, Policy
from frontdesk.flows.support import (
    CancelOrder,
    CancelReturn,
    ChangeItems,
    ExchangeItems,
    Item,
    ReturnItems,
    SignedIn,
    Swap,
    Units,
)
from tests.adapters.shopify.store import bag


@pytest.fixture(autouse=True)
def variants(store):
    store.variant("TENT-RED", "red", "50.00", 3)
    store.variant("TENT-1", "1 person", "40.00", 3)


@pytest.fixture
def desk(open_desk):
    return open_desk(refund_on="receipt", send_within_days=7)


def first_line(order):
    return number(order["lineItems"][0])


def returning(order, count=1):
    return ReturnItems((Item(first_line(order), "too_small", count),))


def swapping(command, order, sku, count=1):
    return command((Swap(first_line(order), sku, count),))


def to_send(order):
    left = (line for line in order["lineItems"] if line["requiresShipping"] and line["unfulfilledQuantity"])
    return {line["sku"]: line["unfulfilledQuantity"] for line in left}


def reasons(db):
    return [ticket.matter.case["reason"] for ticket in db.staff.tickets("open")]


def now(shopify, clock):
    clock.advance(minutes=1)
    return shopify.find("1")


def test_the_merchant_sees_a_return_before_it_is_paid(store, agreed, db, shopify, clock):
    order = store.order("#1", delivered=True)
    made = agreed(returning(order))
    (item,) = order["returns"][0]["returnLineItems"]
    assert (store.writes, item["returnReasonNote"]) == (["open"], f"frontdesk {made} (too_small)")
    assert now(shopify, clock).lines[0].left == 1
    db.staff.receive(made)
    db.payments.send()
    assert (store.writes, store.refunded(order)) == (["open", "process", "closed", "refund"], 50)
    assert (now(shopify, clock).lines[0].left, db.staff.show_return(made).unmatched) == (1, False)
    assert (store.outstanding(order), db.payments.writes.waiting()) == (0, [])


def test_a_return_in_review_is_opened_there_once_it_is_approved(store, open_desk, db):
    order = store.order("#1", delivered=True)
    (desk := open_desk(refund_on="receipt", review_above={"USD": 10})).instruct("s", SignedIn("#1"))
    desk.send("s", returning(order))
    desk.send("s", "yes")
    assert store.writes == []
    db.staff.approve(db.staff.returns("in_review")[0].id)
    db.payments.send()
    assert store.writes == ["open"]


def test_only_the_units_that_came_are_processed(store, agreed, db, shopify, clock):
    order = store.order("#1", delivered=True)
    db.staff.receive(agreed(returning(order, 2)), {first_line(order): 1})
    db.payments.send()
    assert (store.writes, store.refunded(order)) == (["open", "trim", "process", "closed", "refund"], 50)
    assert now(shopify, clock).lines[0].left == 1


@pytest.mark.parametrize("end", ["withdrawn", "rejected", "lapsed"])
def test_a_return_that_ends_unpaid_is_cancelled_there(store, agreed, db, shopify, clock, end):
    order = store.order("#1", delivered=True)
    made = agreed(returning(order, 2))
    if end == "withdrawn":
        agreed(CancelReturn(made))
    else:
        clock.advance(days=9)
        db.staff.reject(made) if end == "rejected" else db.staff.lapse()
        db.payments.send()
    assert (store.writes, now(shopify, clock).lines[0].left) == (["open", "canceled"], 2)


def test_a_step_that_another_process_took_is_written(store, client, database_url, clock):
    order = store.order("#1", delivered=True)
    with Database(database_url, clock=clock) as db, Database(database_url, clock=clock) as staffs:
        desk = support_desk(policy=Policy("shop", {"default": 30}), db=db, payments="shopify", clock=clock)
        desk.instruct("s", SignedIn("#1"))
        desk.send("s", returning(order))
        desk.send("s", "yes")
        staffs.staff.reject(staffs.staff.returns()[0].id)
        db.payments.send()
    assert store.writes == ["open", "canceled"]


def test_a_return_that_staff_have_refunded_at_shopify_is_not_paid_again(store, agreed, db):
    order = store.order("#1", delivered=True)
    made = agreed(returning(order))
    theirs = order["returns"][0]
    theirs["returnLineItems"][0]["unprocessedQuantity"] = 0
    store.refund_by_staff(order, "50", order["lineItems"][0])["return"] = theirs
    db.staff.receive(made)
    db.payments.send()
    assert (store.refunded(order), reasons(db)) == (50, [f"Staff have refunded {made} at Shopify meanwhile."])


def test_shipping_that_staff_refund_before_the_goods_come_is_not_paid_again(store, open_desk, db):
    order = store.order("#1", shipping="8", delivered=True)
    (desk := open_desk(refund_on="receipt", seller_fault={"too_small"})).instruct("s", SignedIn("#1"))
    desk.send("s", returning(order))
    desk.send("s", "yes")
    order["totalRefundedShippingSet"] = bag(3)
    db.staff.receive(db.staff.returns()[0].id)
    db.payments.send()
    assert store.refunded(order) == 0 and "shipping" in reasons(db)[0]


@pytest.mark.parametrize(("sku", "refund"), [("TENT-RED", 0), ("TENT-1", Decimal("9.90"))])
def test_an_exchange_is_released_on_receipt_at_the_price_agreed(
    store, agreed, db, shopify, clock, sku, refund
):
    order = store.order("#1", [store.line(discount="10", tax="9")], delivered=True)
    made = agreed(swapping(ExchangeItems, order, sku))
    assert (store.writes, to_send(order)) == (["open"], {})
    db.staff.receive_exchange(made)
    db.payments.send()
    assert (to_send(order), store.refunded(order), store.outstanding(order), reasons(db)) == (
        {sku: 1},
        refund,
        0,
        [],
    )
    after = now(shopify, clock)
    assert [(line.left, line.exchanged) for line in after.lines] == [(1, 1)]
    assert (Ledger.of(after).refundable.amount, after.adjustment.minor) == (99 - refund, 0)
    assert {variant.sku: variant.stock for variant in shopify.variants(after)}[sku] == 2
    db.staff.receive(agreed(returning(order)))
    db.payments.send()
    assert store.refunded(order) == refund + Decimal("49.50")


def test_an_exchange_that_is_received_in_part_releases_only_that_part(store, agreed, db):
    order = store.order("#1", delivered=True)
    db.staff.receive_exchange(agreed(swapping(ExchangeItems, order, "TENT-1", 2)), {first_line(order): 1})
    db.payments.send()
    assert (to_send(order), store.refunded(order), store.outstanding(order)) == ({"TENT-1": 1}, 10, 0)


def test_an_edit_that_was_cut_short_is_not_taken_for_a_later_one(store, server, agreed, db):
    order = store.order("#1", [store.line(quantity=3)])
    server.fail("CommitEdit", 500, 500)
    agreed(CancelOrder(items=(Units(first_line(order), 1),)))
    server.fault = lambda _: None
    agreed(CancelOrder(items=(Units(first_line(order), 1),)))
    for _ in range(2):
        store.pass_time()
        db.payments.send(all_pending=True)
    assert (to_send(order), store.refunded(order)) == ({"TENT-2": 1}, 100)


def test_new_goods_that_shopify_holds_for_another_balance_go_to_staff(store, agreed, db):
    order = store.order("#1", delivered=True, charges=[90])
    db.staff.receive_exchange(agreed(swapping(ExchangeItems, order, "TENT-RED")))
    db.payments.send()
    assert "Release them" in reasons(db)[0]


def test_changes_of_items_and_a_cancellation_follow_one_another(store, agreed, db, shopify, clock):
    order = store.order("#1", [store.line(discount="10", tax="9")])

    def lines():
        return {line.sku: line for line in now(shopify, clock).lines if line.left}

    agreed(swapping(ChangeItems, order, "TENT-RED"))
    agreed(ChangeItems((Swap(lines()["TENT-RED"].id, "TENT-1"),)))
    assert to_send(order) == {sku: line.left for sku, line in lines().items()} == {"TENT-2": 1, "TENT-1": 1}
    assert (store.refunded(order), store.outstanding(order)) == (Decimal("9.90"), 0)
    agreed(CancelOrder(items=(Units(lines()["TENT-1"].id, 1),)))
    assert (to_send(order), [*lines()], store.refunded(order)) == (
        {"TENT-2": 1},
        ["TENT-2"],
        Decimal("49.50"),
    )
    agreed(CancelOrder())
    assert (bool(order["cancelledAt"]), store.refunded(order), reasons(db)) == (True, 99, [])


def test_a_cancellation_waits_for_the_change_that_it_follows(store, server, agreed, db, shopify, clock):
    order = store.order("#1")
    server.fault = lambda name: 500 if name == "BeginEdit" else None
    agreed(swapping(ChangeItems, order, "TENT-RED"))
    agreed(CancelOrder((now(shopify, clock).lines[1].id,)))
    assert store.writes == []
    server.fault = lambda _: None
    db.payments.send(all_pending=True)
    assert (to_send(order), store.refunded(order)) == ({"TENT-2": 1}, 50)


def test_a_change_that_shopify_refuses_goes_to_staff(store, agreed, db):
    order, store.refusals["orderEditBegin"] = store.order("#1"), "The order cannot be edited."
    agreed(swapping(ChangeItems, order, "TENT-RED"))
    assert (reasons(db), db.payments.writes.waiting()) == (
        ["Shopify refused it: The order cannot be edited."],
        [],
    )


def test_a_write_that_gets_no_answer_for_an_hour_goes_to_staff(store, server, agreed, db, clock):
    server.fault = lambda name: 500 if name == "Claim" else None
    made = agreed(returning(store.order("#1", delivered=True)))
    assert (reasons(db), db.payments.writes.waiting()) == ([], [made])
    clock.advance(hours=1)
    db.payments.send()
    assert reasons(db) == ["Shopify answered with the status 500."]


@pytest.mark.parametrize("fault", ["lost", 500])
@pytest.mark.parametrize("operation", ["Claim", "OpenReturn", "ProcessReturn", "CloseReturn", "CommitEdit"])
def test_a_step_whose_answer_fails_is_taken_once(store, server, agreed, db, operation, fault):
    is_edit = operation == "CommitEdit"
    order = store.order("#1", [store.line(quantity=3)], delivered=not is_edit)
    server.fail(operation, fault)
    made = agreed(swapping(ChangeItems if is_edit else ExchangeItems, order, "TENT-1"))
    if not is_edit:
        db.staff.receive_exchange(made)
    for _ in range(2):
        db.payments.send(all_pending=True)
        store.pass_time()
    assert store.writes == [*(["edit"] if is_edit else ["open", "process", "closed"]), "refund"]
    assert (to_send(order)["TENT-1"], store.refunded(order), reasons(db)) == (1, 10, [])


@pytest.mark.parametrize("rival_at", ["Claim", "OpenReturn"])
def test_a_process_that_writes_between_our_read_and_our_write_does_not_double_it(
    store, server, client, agreed, db, rival_at
):
    order, rival = store.order("#1", delivered=True), ShopifyPayments(client)

    def overtake(name):
        if name == rival_at:
            server.fault = lambda _: None
            server.lock.release()
            db.payments.writes.send(rival, if_due=False)
            server.lock.acquire()

    server.fault = overtake
    agreed(returning(order))
    db.payments.send(all_pending=True)
    assert (store.writes, db.payments.writes.waiting(), reasons(db)) == (["open"], [], [])
