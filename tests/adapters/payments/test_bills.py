"""Paying a dearer swap's difference at Stripe, and receiving an exchange in part."""

import json
import time

import pytest
import stripe
from attrs import evolve

from benchmarks.faults.backups import forgotten
from frontdesk import Database, support_desk
from frontdesk.domain import Ledger, Payment, RuleError
from frontdesk.flows.support import Ask, CancelExchange, ExchangeItems, SignedIn, Swap
from frontdesk.ports import BillPayment, PayLink
from frontdesk.testing import ManualClock
from tests.adapters.payments.swaps import POLICY, PRODUCTS, Mailbox, kitchen
from tests.domain.builders import usd
from tests.stripe_stand_in import SECRET

MUGS, DEAR_PAN, CHEAP_PAN = Swap("L1", "Mug-L", 2), Swap("L2", "Pan-L", 1), Swap("L2", "Pan-S", 1)


class Kitchen:
    def __init__(self, db, clock, gateway):
        self.db, self.clock, self.gateway, self.mails = db, clock, gateway, Mailbox()
        self.order = kitchen("K-1", gateway.charge(usd(100)))

    def agrees(self, *swaps, policy=POLICY, **options):
        options = {"payments": self.gateway.port(), "products": PRODUCTS, "mail": self.mails} | options
        self.desk = support_desk([self.order], policy, db=self.db, clock=self.clock, **options)
        self.desk.instruct("ada", SignedIn(self.order.id))
        self.quote = self.desk.send("ada", ExchangeItems(swaps or (MUGS,)))
        return self.desk.send("ada", self.desk.command("agree", {}))

    @property
    def swap(self):
        return self.db.staff.amendments()[-1]

    def pays(self, **how):
        return self.gateway.pay(self.swap.bills[-1].url, self.clock.now(), **how)

    def after(self, **wait):
        self.clock.advance(**wait or {"minutes": 11})
        self.db.sweep()
        self.desk.recover()
        return self.swap

    def events(self):
        self.db.events.deliver((found := []).append)
        return found


@pytest.fixture
def shop(gateway, database_url):
    with Database(database_url, clock=(clock := ManualClock("2027-07-15T12:00:00+00:00"))) as db:
        yield Kitchen(db, clock, gateway)


@pytest.mark.parametrize("language", ["en", "es", "de"])
def test_the_reply_and_one_mail_give_the_link(shop, language):
    reply = shop.agrees(language=language)
    (link,) = shop.gateway.links.values()
    shop.after()
    assert (link["amount"], link["currency"], link["limit"]) == (3000, "usd", "1")
    assert link["url"] in reply.text.split()
    assert [link["url"] in mail.body.split() for mail in shop.mails] == [True]


def test_the_swap_goes_ahead_by_itself_once_the_gateway_says_that_it_is_paid(shop):
    shop.agrees()
    assert "can't take a payment" not in shop.quote.text
    assert shop.after().status == "due"
    charge = shop.pays()
    swap = shop.after()
    assert (swap.status, swap.payment) == (
        "authorised",
        Payment(charge, "charge", usd(30), "mastercard 4444"),
    )
    assert "Your payment of $30.00 has arrived" in shop.mails[-1].body
    assert [event["type"] for event in shop.events()] == [
        "exchange.billed",
        "exchange.due",
        "exchange.authorised",
    ]


def test_the_customers_word_proves_nothing_but_has_the_gateway_asked(shop):
    shop.agrees()
    assert shop.desk.send("ada", "I have paid").outcomes[0].status == "due"
    shop.pays()
    assert "Your payment of $30.00 has arrived" in shop.desk.send("ada", "I have paid").text


@pytest.mark.parametrize(("result", "status"), [("succeeded", "authorised"), ("canceled", "undone")])
def test_a_bank_debit_is_waited_for_until_it_clears_or_fails(shop, result, status):
    shop.agrees()
    shop.pays(settles=False)
    assert shop.after(days=10).status == "due"
    shop.gateway.sessions[0]["payment_intent"]["status"] = result
    assert shop.after().status == status


def test_a_webhook_only_makes_the_desk_ask(shop):
    shop.agrees()
    (link,) = shop.gateway.links.values()
    session = {"object": "checkout.session", "payment_status": "paid", "metadata": link["metadata"]}
    body, now = json.dumps({"data": {"object": session}}), int(time.time())
    signed = f"t={now},v1={stripe.WebhookSignature._compute_signature(f'{now}.{body}', SECRET)}"
    key = shop.db.payments.port.key_in(body.encode(), {"stripe-signature": signed})
    shop.db.payments.refresh(key)
    assert shop.swap.status == "due"
    shop.pays()
    shop.db.payments.refresh(key)
    assert shop.swap.status == "authorised"


def test_a_second_payment_is_refunded_once(shop):
    shop.agrees()
    first = shop.pays()
    shop.clock.advance(seconds=1)
    second = shop.pays(was_open=True)
    for _ in range(3):
        shop.after(hours=25)
        shop.gateway.forget_keys()
    assert (shop.gateway.refunded(first), shop.gateway.refunded(second)) == (usd(0), usd(30))
    assert sum("You paid $30.00 that is not owed" in mail.body for mail in shop.mails) == 1


@pytest.mark.parametrize("end", ["lapses", "is rejected"])
def test_an_ended_swap_shuts_its_link_and_a_payment_that_still_comes_is_refunded(shop, end):
    shop.agrees()
    if end == "is rejected":
        shop.db.staff.reject_amendment(shop.swap.id)
    assert not shop.after(days=9).stands
    shop.after(seconds=5)
    assert shop.pays() is None
    late = shop.pays(was_open=True)
    assert not shop.after(days=1).stands
    assert shop.gateway.refunded(late) == usd(30)


def test_the_day_of_the_payment_counts_and_not_the_day_that_we_hear(shop):
    shop.agrees()
    shop.pays()
    assert shop.after(days=9).status == "authorised"


def test_a_late_payment_is_refunded_though_no_sweep_has_run(shop):
    shop.agrees()
    shop.clock.advance(days=9)
    late = shop.pays()
    shop.desk.recover()
    assert (shop.swap.status, shop.gateway.refunded(late)) == ("undone", usd(30))


def test_a_payment_after_staff_marked_it_paid_is_refunded(shop):
    shop.agrees()
    shop.db.staff.mark_paid(shop.swap.id, charge="till 7")
    shop.clock.advance(seconds=5)
    second = shop.pays()
    shop.after()
    assert shop.gateway.refunded(second) == usd(30)


@pytest.mark.parametrize(("as_typed", "tickets"), [(str, []), (lambda _: "the link", ["double_payment"])])
def test_a_payment_that_staff_may_have_recorded_is_not_refunded(shop, as_typed, tickets):
    shop.agrees()
    charge = shop.pays()
    shop.clock.advance(seconds=5)
    shop.db.staff.mark_paid(shop.swap.id, charge=as_typed(charge))
    shop.after()
    shop.after()
    assert shop.gateway.refunded(charge) == usd(0)
    assert [ticket.matter.kind for ticket in shop.db.staff.tickets()] == tickets


@pytest.mark.parametrize(("charges", "shows_refund"), [(1, False), (2, False), (2, True)])
def test_no_other_refund_can_draw_on_an_overpayment(shop, charges, shows_refund):
    shop.agrees()
    first, second = shop.pays(), shop.pays(was_open=True)
    shop.after()
    shop.db.staff.receive_exchange(shop.swap.id)
    (back,) = shop.db.staff.payouts()
    more = [Payment(name, "charge", usd(30), "mastercard 4444") for name in (first, second)[:charges]]
    more += [Payment(back.reference, "refund", usd(30), "mastercard 4444")] * shows_refund
    shop.db.orders.load([evolve(shop.order, payments=(*shop.order.payments, *more))])
    assert Ledger.of(shop.db.orders.find("K-1")).refundable == usd(130)


@pytest.mark.parametrize("fault", ["429", "lost"])
def test_a_link_that_is_late_follows_by_mail_and_in_the_chat(shop, fault):
    shop.gateway.stage(fault)
    assert "not ready yet" in shop.agrees().text
    url = shop.after().bill.url
    assert [url in mail.body for mail in shop.mails] == [False, True]
    assert [url in turn.reply.text for turn in shop.desk.takeover.updates("ada").turns] == [True]
    assert len(shop.gateway.links) == 1


def test_staff_hear_once_of_a_link_that_cannot_be_made(shop):
    shop.gateway.lacks = {"payment_links_write"}
    shop.agrees()
    assert "cannot make" in shop.db.payments.port.check()
    shop.after(hours=2)
    shop.after(hours=2)
    (ticket,) = shop.db.staff.tickets("open")
    assert "rak_payment_links_write" in ticket.matter.case["reason"]
    shop.db.staff.close(ticket.id)
    shop.after(hours=2)
    shop.after(hours=2)
    assert shop.db.staff.tickets("open") == []


def test_an_exchange_in_review_is_billed_only_once_it_is_approved(shop):
    shop.agrees(evolve(MUGS, reason="damaged"), policy=evolve(POLICY, review_reasons=("damaged",)))
    assert (shop.after().status, shop.gateway.links) == ("in_review", {})
    shop.db.staff.approve_amendment(shop.swap.id)
    assert shop.after().bill.url in shop.mails[-1].body
    assert len(shop.mails) == 2


def test_a_bill_is_watched_for_35_days_after_its_swap_has_moved_on(shop):
    shop.agrees()
    shop.pays()
    for _ in range(38):
        shop.after(days=1)
    asked = len(shop.gateway.requests)
    shop.after(days=1)
    assert len(shop.gateway.requests) == asked


class Till:
    url = "https://shop.example/pay/1"

    def __init__(self):
        self.taken = []

    def bill(self, request):
        return PayLink(request.key, self.url)

    def payments_to(self, request):
        return self.taken

    def close_bill(self, request):
        pass


def test_a_host_supplies_its_own_link_and_refunds_an_overpayment_on_an_event(shop):
    till = Till()
    assert Till.url in shop.agrees(payments=None, billing=till).text
    till.taken = [
        BillPayment(name, usd(amount), "cash", shop.clock.now()) for name, amount in (("a", 29), ("b", 30))
    ]
    assert shop.after().payment.id == "b"
    (back,) = [event["detail"]["payment"] for event in shop.events() if event["type"] == "payment.overpaid"]
    assert (back["payer"], back["charge"], back["amount"]) == ("host", "a", "29.00")


@pytest.mark.parametrize("url", ["javascript:alert(1)", "http://shop.example", "https://a.example/ and more"])
def test_only_a_secure_link_is_passed_on(shop, url):
    (till := Till()).url = url
    assert url not in shop.agrees(payments=None, billing=till).text


def test_an_exchange_received_in_part_frees_the_rest_and_its_stock(shop):
    shop.agrees(Swap("L1", "Mug-S", 2), CHEAP_PAN)
    received = shop.db.staff.receive_exchange(shop.swap.id, {"L1": 1})
    assert shop.db.staff.receive_exchange(received.id, {"L1": 1}) == received
    shop.after()
    assert (received.status, shop.gateway.refunded(shop.order.payments[0].id)) == ("completed", usd(5))
    assert [line.left for line in shop.db.orders.find("K-1").lines] == [1, 1]
    assert {it.sku: it.stock for it in shop.db.products.all() if it.stock < 1000} == {"Mug-S": 999}
    with pytest.raises(RuleError, match="cannot be received in part"):
        shop.db.staff.receive_exchange(received.id, {"L1": 2})


@pytest.mark.parametrize(
    ("swaps", "units", "back"),
    [((MUGS,), {"L1": 1}, 15), ((MUGS, Swap("L2", "Pan-M", 1, "damaged")), {"L2": 1}, 30)],
)
def test_what_was_paid_for_units_that_never_came_goes_back(shop, swaps, units, back):
    shop.agrees(*swaps, policy=evolve(POLICY, seller_fault=("damaged",)))
    charge = shop.pays()
    shop.after()
    shop.db.staff.receive_exchange(shop.swap.id, units)
    assert (shop.after().status, shop.gateway.refunded(charge)) == ("completed", usd(back))
    assert Ledger.of(shop.db.orders.find("K-1")).refundable == usd(130 - back)


def test_a_difference_that_changes_gets_a_new_link_and_the_old_one_is_refunded(shop):
    shop.agrees()
    old = shop.swap.bill.url
    shop.db.staff.receive_exchange(shop.swap.id, {"L1": 1})
    assert shop.after().bill.amount == usd(15)
    stale = shop.gateway.pay(old, shop.clock.now(), was_open=True)
    assert (shop.after().status, shop.gateway.refunded(stale)) == ("due", usd(30))
    shop.pays()
    assert shop.after().status == "completed"


def test_goods_that_alone_cost_more_than_was_agreed_are_not_received(shop):
    shop.agrees(MUGS, CHEAP_PAN)
    before = shop.swap
    with pytest.raises(RuleError, match=r"alone cost \$30.00, and \$0.00 was agreed"):
        shop.db.staff.receive_exchange(before.id, {"L1": 2})
    assert shop.swap == before


@pytest.mark.parametrize("end", ["undone", "cancelled", "rejected"])
def test_staff_and_the_customer_hear_of_goods_that_came_for_a_swap_which_is_never_paid(shop, end):
    shop.agrees()
    shop.db.staff.receive_exchange(shop.swap.id)
    if end == "cancelled":
        shop.desk.send("ada", CancelExchange())
        shop.desk.send("ada", "yes")
    if end == "rejected":
        shop.db.staff.reject_amendment(shop.swap.id)
    assert shop.after(days=9 if end == "undone" else 1).status == end
    assert [ticket.matter.kind for ticket in shop.db.staff.tickets()] == ["goods_held"]
    assert "We had received your goods" in shop.mails[-1].body


def test_the_total_follows_a_difference_that_shrinks_while_it_is_due(shop):
    shop.agrees()
    shop.db.staff.receive_exchange(shop.swap.id, {"L1": 1})
    reply = shop.desk.send("ada", Ask("total"))
    assert "comes to $15.00 for you to pay." in reply.text and reply.outcomes[0].amount == usd(15)


def test_the_customer_is_told_all_that_they_paid_and_is_not_asked_for_it_again(shop):
    shop.agrees()
    shop.pays()
    assert "comes to $30.00 that you have paid." in shop.desk.send("ada", Ask("total")).text
    shop.db.staff.receive_exchange(shop.swap.id, {"L1": 1})
    shop.after(minutes=1)
    assert "covers no others. Your payment of $30.00 has arrived. You paid $15.00" in shop.mails[-1].body
    assert "$15.00 back to you and $30.00 that you have paid." in shop.desk.send("ada", Ask("total")).text


def test_a_bill_that_cannot_be_read_reaches_staff_and_is_never_given_up(shop):
    shop.agrees()
    charge, shop.gateway.lacks = shop.pays(), {"checkout_session_read"}
    for days in (1, 1, 1, 7):
        assert shop.after(days=days).status == "due"
    assert [ticket.matter.kind for ticket in shop.db.staff.tickets()] == ["failed_bill"]
    for _ in range(3):
        assert shop.after(days=40).status == "undone"
    shop.gateway.lacks = set()
    shop.after()
    assert shop.gateway.refunded(charge) == usd(30)


def test_turning_the_gateway_off_hands_its_open_links_to_staff(shop):
    shop.agrees()
    shop.db.payments.disconnect()
    (ticket,) = shop.db.staff.tickets()
    assert shop.swap.bill.reference in ticket.matter.case["reason"]


def test_a_restored_database_finds_the_link_that_it_has_forgotten(shop, database_url):
    shop.agrees(evolve(MUGS, reason="damaged"), policy=evolve(POLICY, review_reasons=("damaged",)))
    with forgotten(database_url):
        shop.db.staff.approve_amendment(shop.swap.id)
        shop.after()
        charge = shop.pays()
    shop.gateway.forget_keys()
    shop.db.staff.approve_amendment(shop.swap.id)
    shop.after()
    assert (shop.after().payment.id, len(shop.gateway.links)) == (charge, 1)


def test_what_goes_back_after_a_partial_receipt_follows_it_and_is_told_in_the_customers_language(shop):
    shop.agrees(payments=None, language="de")
    shop.db.staff.mark_paid(shop.swap.id)
    shop.db.staff.receive_exchange(shop.swap.id, {"L1": 1})
    shop.after()
    assert [event["type"] for event in shop.events()][-2:] == ["exchange.completed", "payment.overpaid"]
    assert "Erstattung an Sie" in shop.mails[-1].body
