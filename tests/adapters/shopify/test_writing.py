import json
from decimal import Decimal

import pytest

from frontdesk import support_desk
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.files import sample
from frontdesk.domain import Ledger
from frontdesk.flows.support import CancelOrder, ChangeAddress, CustomerSignedIn, SignedIn
from frontdesk.ports.errors import SetupError
from tests.adapters.shopify.store import bag

TO = ChangeAddress("9 Oak Ave", "", "Salem", "OR", "97301", "US")


def quoted(desk, message, order="#1"):
    desk.instruct("s", CustomerSignedIn("zoe@example.com") if message == TO else SignedIn(order))
    reply = desk.send("s", message)
    assert reply.step == "approval", reply.text


def statuses(db):
    return [one.status for one in db.payments.of_order("#1")]


def test_a_return_is_refunded_with_its_lines_and_counted_once(store, open_desk, db, clock):
    order, desk = store.order("#1001", shipping="8", delivered=True), open_desk(seller_fault={"damaged"})
    assert "Tent" in desk.send("s", "Order #1001, zoe@example.com").text
    quote = desk.send("s", "one tent arrived damaged")
    reply = desk.send("s", "yes") if not quote.outcomes else quote
    assert "$58.00" in reply.text and store.refunded(order) == 58
    assert order["lineItems"][0]["refundableQuantity"] == 1
    clock.advance(seconds=5)
    desk.send("t", "Order #1001, zoe@example.com")
    now, (made,) = db.orders.find("1001"), db.staff.returns()
    assert (now.lines[0].left, str(Ledger.of(now).refundable), made.unmatched) == (1, "$50.00", False)
    assert len(now.payments) == 2 and now.payments[1].id.endswith(db.payments.show(made.id).reference)


def test_a_refund_of_cash_on_delivery_goes_to_staff_and_is_not_called_paid(store, open_desk, db):
    order, desk = store.order("#1", delivered=True), open_desk()
    order["transactions"][0] |= {"manualPaymentGateway": True, "formattedGateway": "Cash on Delivery"}
    quoted(desk, "one tent is too small")
    desk.send("s", "yes")
    assert (statuses(db), store.writes) == (["failed"], ["open", "process", "closed"])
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
    assert (store.writes, store.refunded(order)) == (["edit", *["refund"] * bool(refund)], refund)


def test_if_shopify_will_not_cancel_an_edit_takes_the_lines_off(store, open_desk):
    order, store.refusals["orderCancel"] = store.order("#1"), "It has a pending authorization."
    quoted(desk := open_desk(), CancelOrder())
    desk.send("s", "yes")
    assert (order["lineItems"][0]["unfulfilledQuantity"], store.refunded(order)) == (0, 100)


def test_goods_that_leave_before_the_cancellation_is_written_are_not_refunded(store, server, open_desk, db):
    order, desk = store.order("#1"), open_desk()
    quoted(desk, CancelOrder())
    server.fault = lambda name: 500 if name in ("Cancel", "Refund") else None
    desk.send("s", "yes")
    store.fulfil(order)
    server.fault = lambda _: None
    desk.recover()
    db.payments.send(all_pending=True)
    assert (store.writes, statuses(db), len(db.staff.tickets("open"))) == ([], ["failed"], 1)


@pytest.mark.parametrize(
    ("message", "write"), [(CancelOrder(), "Cancel"), ("cancel the stove", "CommitEdit"), (TO, "Readdress")]
)
def test_goods_that_leave_between_the_read_and_the_write_go_to_staff(
    store, server, open_desk, db, message, write
):
    order, desk = store.order("#1", [store.line(), store.line("Stove", 1)]), open_desk()
    quoted(desk, message)
    server.fault = lambda name: store.fulfil(order) if name == write else None
    desk.send("s", "yes")
    assert (store.refunded(order), len(db.staff.tickets("open"))) == (0, 1)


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


def test_a_tax_that_the_new_address_changes_goes_to_staff_once(store, server, open_desk, db):
    store.order("#1")
    store.tax_rates["OR"] = Decimal("0.05")
    quoted(desk := open_desk(), TO)
    server.fail("Readdress", "lost")
    desk.send("s", "yes")
    desk.recover()
    (ticket,) = db.staff.tickets()
    assert "from $100.00 to $105.00" in ticket.matter.case["reason"] and store.writes == ["address"]


@pytest.mark.parametrize(("gift_card", "authorised"), [(0, 0), (0, 100), (20, 80)])
def test_an_order_that_is_not_paid_is_cancelled_and_only_what_was_paid_goes_back(
    store, open_desk, db, gift_card, authorised
):
    order = store.order("#1", charges=[gift_card] if gift_card else [])
    order["transactions"] += [store.transaction("AUTHORIZATION", authorised)] if authorised else []
    (desk := open_desk()).instruct("s", SignedIn("#1"))
    assert "Not yet charged" in desk.send("s", CancelOrder()).text
    assert desk.send("s", "yes").outcomes and order["cancelledAt"]
    assert (store.refunded(order), store.total_of(order, "AUTHORIZATION"), db.staff.tickets()) == (
        gift_card,
        0,
        [],
    )


def test_a_line_that_an_edit_added_and_nobody_paid_for_is_not_refunded(store, open_desk):
    order = store.order("#1", [store.line(), store.line("Stove", 1, "30")], charges=["100"])
    quoted(desk := open_desk(), "cancel the stove")
    desk.send("s", "yes")
    assert (store.writes, store.outstanding(order)) == (["edit"], 0)


def test_a_return_is_not_refunded_short_while_an_authorisation_is_open(store, open_desk):
    order = store.order("#1", charges=["20"], delivered=True)
    order["transactions"].append(store.transaction("AUTHORIZATION", 80))
    (desk := open_desk()).instruct("s", SignedIn("#1"))
    assert "not yet collected" in desk.send("s", "one tent is too small").text and not store.writes


def test_only_the_rest_of_the_shipping_is_refunded(store, open_desk):
    order = store.order("#1", shipping="8", delivered=True, totalRefundedShippingSet=bag(3))
    store.refund_by_staff(order, "3")
    quoted(desk := open_desk(seller_fault={"damaged"}), "one tent arrived damaged")
    desk.send("s", "yes")
    assert store.refunded(order) == 58


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("This charge cannot be refunded.", "failed"),
        ("This request is currently in progress, please try again.", "pending"),
    ],
)
def test_a_refusal_that_names_no_field_is_final_unless_the_refund_is_under_way(
    store, open_desk, db, said, status
):
    store.order("#1", delivered=True)
    store.refusals["refundCreate"] = said
    quoted(desk := open_desk(), "one tent is too small")
    desk.send("s", "yes")
    assert statuses(db) == [status]


@pytest.mark.parametrize(("dispute", "refund"), [("NEEDS_RESPONSE", 0), ("LOST", 0), ("WON", 100)])
def test_a_disputed_payment_is_left_to_staff(store, open_desk, db, dispute, refund):
    order = store.order("#1", disputes=[{"status": dispute}])
    quoted(desk := open_desk(), CancelOrder())
    desk.send("s", "yes")
    assert (store.refunded(order), len(db.staff.tickets())) == (refund, int(not refund))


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
    store.scopes.remove("write_store_credit_account_transactions")
    assert main(["check", "--payments", "shopify"]) == 1
    assert (
        "lacks these scopes: write_orders, write_store_credit_account_transactions" in capsys.readouterr().err
    )
