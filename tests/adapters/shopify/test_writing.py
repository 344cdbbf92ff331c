import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from frontdesk import support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.files import sample
from frontdesk.adapters.process.fakes import ManualClock
from frontdesk.domain import Ledger, Policy
from frontdesk.domain.policy_rules import JOBS
from frontdesk.flows.support import CancelOrder, ChangeAddress, CustomerSignedIn, SignedIn
from frontdesk.ports.errors import SetupError

TO = ChangeAddress("9 Oak Ave", "", "Salem", "OR", "97301", "US")


@pytest.fixture
def clock():
    return ManualClock(datetime.now(UTC))


@pytest.fixture
def open_desk(server, db, clock):
    def opener(**settings):
        policy = Policy("shop", {"default": 30}, jobs=JOBS, **{"refund_on": "approval"} | settings)
        return support_desk(policy=policy, db=db, payments="shopify", clock=clock)

    return opener


def quoted(desk, message, order="#1"):
    desk.instruct("s", CustomerSignedIn("zoe@example.com") if message == TO else SignedIn(order))
    reply = desk.send("s", message)
    assert reply.step == "approval", reply.text


def statuses(db):
    return [one.status for one in db.payments.of_order("#1")]


def test_a_return_is_refunded_with_its_lines_and_counted_once(store, open_desk, db):
    order, desk = store.order("#1001", shipping="8", delivered=True), open_desk(seller_fault={"damaged"})
    assert "Tent" in desk.send("s", "Order #1001, zoe@example.com").text
    quote = desk.send("s", "one tent arrived damaged")
    reply = desk.send("s", "yes") if not quote.outcomes else quote
    assert "$58.00" in reply.text and store.refunded(order) == 58
    assert order["lineItems"][0]["refundableQuantity"] == 1
    desk.send("t", "Order #1001, zoe@example.com")
    now, (made,) = db.orders.find("1001"), db.staff.returns()
    assert (now.lines[0].left, str(Ledger.of(now).refundable), made.unmatched) == (1, "$50.00", False)
    assert len(now.payments) == 2 and now.payments[1].id.endswith(db.payments.show(made.id).reference)


def test_a_refund_of_cash_on_delivery_goes_to_staff_and_is_not_called_paid(store, open_desk, db):
    order, desk = store.order("#1", delivered=True), open_desk()
    order["transactions"][0] |= {"manualPaymentGateway": True, "formattedGateway": "Cash on Delivery"}
    quoted(desk, "one tent is too small")
    desk.send("s", "yes")
    assert (statuses(db), store.writes) == (["failed"], [])
    assert [ticket.matter.kind for ticket in db.staff.tickets()] == ["failed_payment"]


def test_a_refund_over_two_charges_takes_its_units_once(store, open_desk, db):
    order, desk = store.order("#1", charges=["20", "80"], delivered=True), open_desk()
    quoted(desk, "one tent is too small")
    desk.send("s", "yes")
    assert (statuses(db), store.refunded(order)) == (["paid", "paid"], 50)
    assert order["lineItems"][0]["refundableQuantity"] == 1


def test_what_staff_refund_during_the_quote_is_not_paid_again(store, open_desk):
    order, desk = store.order("#1", delivered=True), open_desk()
    quoted(desk, "both tents are too small")
    store.refund_by_staff(order, "50", order["lineItems"][0])
    assert not desk.send("s", "yes").outcomes and store.refunded(order) == 50


def test_what_staff_refund_before_the_goods_are_received_is_not_paid_again(store, open_desk, db):
    order = store.order("#1", [store.line(quantity=1), store.line("Stove")], delivered=True)
    quoted(desk := open_desk(refund_on="receipt"), "the tent is too small")
    (made,) = desk.send("s", "yes").outcomes
    store.refund_by_staff(order, "50", order["lineItems"][0])
    db.staff.receive(made.id)
    db.payments.send()
    assert (statuses(db), store.refunded(order)) == (["failed"], 50)
    assert "meanwhile" in db.staff.tickets("open")[0].matter.case["reason"]


@pytest.mark.parametrize(
    ("theirs", "ours"), [("PENDING", "pending"), ("UNKNOWN", "pending"), ("FAILURE", "failed")]
)
def test_a_refund_is_paid_only_when_its_transaction_says_so(store, open_desk, db, theirs, ours):
    store.order("#1", delivered=True)
    store.refund_status = theirs
    quoted(desk := open_desk(), "one tent is too small")
    desk.send("s", "yes")
    assert statuses(db) == [ours]


@pytest.mark.parametrize("fault", [None, "lost", "500 after", 500])
def test_a_cancellation_cancels_and_refunds_once(store, server, open_desk, db, fault):
    order, desk = store.order("#1", shipping="8"), open_desk()
    quoted(desk, CancelOrder())
    server.fail("Cancel", fault)
    desk.send("s", "yes")
    desk.recover()
    db.payments.send(all_pending=True)
    assert (sorted(store.writes), store.refunded(order), statuses(db)) == (
        ["cancel", "refund"],
        108,
        ["paid"],
    )
    desk.instruct("t", SignedIn("#1"))
    assert Ledger.of(db.orders.find("#1")).refunded.amount == 108


@pytest.mark.parametrize(("price", "refund"), [("30", 30), ("0", 0)])
def test_a_cancelled_line_is_no_longer_to_be_sent(store, open_desk, price, refund):
    order, desk = store.order("#1", [store.line(), store.line("Stove", 1, price)]), open_desk()
    quoted(desk, "cancel the stove")
    desk.send("s", "yes")
    assert [one["unfulfilledQuantity"] for one in order["lineItems"]] == [2, 0]
    assert (store.writes, store.refunded(order)) == (["refund"], refund)


def test_if_shopify_will_not_cancel_the_refund_takes_the_lines_off(store, open_desk):
    order, store.cancel_error = store.order("#1"), "It has a pending authorization."
    quoted(desk := open_desk(), CancelOrder())
    desk.send("s", "yes")
    assert (order["lineItems"][0]["unfulfilledQuantity"], store.refunded(order)) == (0, 100)


def test_goods_that_leave_before_the_cancellation_is_written_are_not_refunded(store, server, open_desk, db):
    order, desk = store.order("#1"), open_desk()
    quoted(desk, CancelOrder())
    server.fault = lambda name: 500 if name in ("Cancel", "Refund") else None
    assert desk.send("s", "yes").pending
    store.fulfil(order)
    server.fault = lambda _: None
    desk.recover()
    db.payments.send(all_pending=True)
    assert (store.writes, statuses(db), len(db.staff.tickets("open"))) == ([], ["failed"], 1)


@pytest.mark.parametrize("request_", [CancelOrder(), TO])
def test_an_order_that_is_packed_during_the_quote_is_left_alone(store, open_desk, request_):
    order, desk = store.order("#1"), open_desk()
    quoted(desk, request_)
    order["fulfillmentOrders"][0]["status"] = "IN_PROGRESS"
    assert not desk.send("s", "yes").outcomes and not store.writes


def test_an_address_is_written_once_and_keeps_the_name(store, server, open_desk, db):
    order, desk = store.order("#1"), open_desk()
    quoted(desk, TO)
    server.fail("Readdress", "lost")
    desk.send("s", "yes")
    address = order["shippingAddress"]
    assert (address["address1"], address["provinceCode"], address["lastName"]) == ("9 Oak Ave", "OR", "Park")
    desk.recover()
    assert (store.writes, [one.kind for one in db.staff.amendments()]) == (["address"], ["address_change"])


def test_an_address_whose_answer_was_lost_is_not_called_too_late_once_packing_starts(
    store, server, open_desk, db
):
    order, desk = store.order("#1"), open_desk()
    quoted(desk, TO)
    server.fault = lambda name: "lost" if name == "Readdress" else 500 if store.writes else None
    assert desk.send("s", "yes").pending
    server.fault = lambda _: None
    order["fulfillmentOrders"][0]["status"] = "IN_PROGRESS"
    desk.instruct("t", SignedIn("#1"))
    desk.recover()
    assert (store.writes, [made.status for made in db.staff.amendments()]) == (["address"], ["completed"])


def test_an_address_that_shopify_refuses_is_not_said_to_be_changed(store, open_desk, db):
    store.order("#1")
    (desk := open_desk()).instruct("s", CustomerSignedIn("zoe@example.com"))
    desk.send("s", ChangeAddress("9 Oak Ave", "", "Salem", "OR", "97000", "US"))
    assert "did not accept that address" in desk.send("s", "yes").text
    assert not db.staff.amendments()


@pytest.mark.parametrize("delivered", [True, False])
def test_swaps_are_off_whatever_the_policy_says(store, open_desk, delivered):
    store.order("#1", delivered=delivered)
    (desk := open_desk()).instruct("s", SignedIn("#1"))
    name = "exchange_items" if delivered else "change_items"
    line = store.orders[0]["lineItems"][0]["id"].rpartition("/")[2]
    reply = desk.send("s", desk.command(name, {"items": [{"line": line, "sku": "TENT-3"}]}))
    assert reply.step != "approval" and "person" in reply.text


def test_it_takes_no_other_orders_and_no_database_with_the_samples(server, db):
    with pytest.raises(SetupError, match="--orders"):
        support_desk([], sample("policy.toml"), payments="shopify")
    support_desk(db=db).send("s", "TR-1001 ada@example.com")
    with pytest.raises(SetupError, match="sample orders"):
        support_desk(None, sample("policy.toml"), db=db, payments="shopify")


def test_check_tries_the_credentials_and_scopes_and_changes_nothing(
    store, server, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    order = store.order("#1")
    assert main(["check", "--payments", "shopify", "--json"]) == 0
    assert "Trail" in json.loads(capsys.readouterr().out)["read"]["shopify"]
    assert (server.asked, store.refunded(order)) == (["Account", "Search", "Order"], Decimal(0))
    store.scopes.remove("write_orders")
    assert main(["check", "--payments", "shopify"]) == 1
    assert "lacks these scopes: write_orders" in capsys.readouterr().err
