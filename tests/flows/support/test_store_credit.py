"""Credit in place of money. On CLOTHES, the two shirts cost $80 and the jacket $240."""

import re
from datetime import date
from decimal import Decimal

import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.domain import Ledger, Payment, PolicyEngine, PolicyRule, ReturnItem, StoreCredit, Variant, When
from frontdesk.flows.support import Ask, ExchangeItems, Item, ReturnItems, Swap
from frontdesk.ports import PaymentResult
from tests.flows.support.shop import CLOTHES, POLICY, Shop, amounts, usd

MIND = PolicyRule("a change of mind", When(reason=("no_longer_needed",)), refund_as="credit")
CREDIT = evolve(POLICY, confirm_above={}, store_credit=StoreCredit(10), rules=(MIND,))
SHIRTS = "return both shirts, too small"
IN_CREDIT = ReturnItems((Item("L2", "too_small"),), to="credit")
TODAY = date(2027, 7, 15)


class Cards:
    def __init__(self):
        self.sent = {}

    def send(self, request):
        self.sent[request.key] = request
        return PaymentResult("paid", request.key)

    def look_up(self, request):
        return PaymentResult("paid", request.key) if request.key in self.sent else None


class Vouchers(Cards):
    def __init__(self, *answers):
        super().__init__()
        self.answers, self.asked = list(answers), []

    def issue_credit(self, request):
        self.asked.append(request)
        if isinstance(answer := self.answers.pop(0) if self.answers else "paid", Exception):
            raise answer
        return PaymentResult(answer, "voucher 1")


def events(shop):
    found = []
    shop.db.events.deliver(found.append)
    return found


@pytest.mark.parametrize(
    ("said", "amount"),
    [
        (f"{SHIRTS}|yes", "$80.00"),
        (f"{SHIRTS}|store credit|yes", "$88.00"),
        (f"{SHIRTS}|I'll take the credit please|yes, store credit", "$88.00"),
        (f"{SHIRTS}|yes, store credit|yes", "$88.00"),
        (f"{SHIRTS}|yes, credit|yes", "$88.00"),
        (f"{SHIRTS}|can I have that as store credit instead|yes", "$88.00"),
        (f"{SHIRTS}|store credit|money back|yes", "$80.00"),
        (f"{SHIRTS}|store credit|I don't want store credit|yes", "$80.00"),
        ("return both shirts for store credit, too small|yes", "$88.00"),
        ("I want store credit for both shirts|too small|yes", "$88.00"),
        ("return both shirts, too small, and I don't want store credit|yes", "$80.00"),
        (f"{SHIRTS}, I paid with a voucher|yes", "$80.00"),
        (f"{SHIRTS}, anything but store credit|yes", "$80.00"),
        (f"{SHIRTS}, I would never take store credit|yes", "$80.00"),
        (f"{SHIRTS}, I paid in store credit|yes", "$80.00"),
        ("return both shirts to my credit card, too small|yes", "$80.00"),
        ("return both shirts, no longer needed|money back|yes", "$88.00"),
    ],
)
def test_the_customer_gets_the_way_that_they_chose(said, amount):
    customer, (*before, yes) = Shop(policy=CREDIT).customer(), said.split("|")
    assert customer.says(*before).outcomes == ()
    assert amounts(customer.says(yes)) == [amount]


@pytest.mark.parametrize(
    ("way", "answer"),
    [
        (None, "yes, $88"),
        (None, "yes, as a voucher"),
        ("credit", "yes, to my visa"),
        ("credit", "yes, refund my card"),
        ("credit", "yes, I want my money back"),
        ("credit", "yes, refund me"),
        ("credit", "yes, credit card"),
        ("credit", "yes, $80"),
    ],
)
def test_a_yes_to_the_other_way_is_no_yes(way, answer):
    assert Shop(policy=CREDIT).customer().says(evolve(IN_CREDIT, to=way), answer).outcomes == ()


@pytest.mark.parametrize(
    ("language", "word", "yes"),
    [("en", "credit", "yes"), ("es", "prefiero saldo", "sí"), ("de", "Guthaben", "ja")],
)
def test_it_is_chosen_by_a_word_or_a_button_in_each_language(language, word, yes):
    quote = evolve(IN_CREDIT, to=None)
    typing, pressing = (Shop(policy=CREDIT, language=language).customer() for _ in range(2))
    button = next(part for part in pressing.says(quote).parts if hasattr(part, "buttons")).buttons[0]
    assert pressing.presses(button.label).outcomes == ()
    assert amounts(pressing.says(yes)) == amounts(typing.says(quote, word, yes)) == ["$88.00"]


def test_credit_and_money_stand_in_one_plan():
    other = evolve(CLOTHES, id="KS-2009")
    customer = Shop(CLOTHES, other, policy=CREDIT).customer()
    totals = customer.says(IN_CREDIT, "KS-2009 kim@example.com", SHIRTS).text
    assert re.search(r"For us to refund +\$80.00\s+In store credit +\$88.00", totals)
    assert amounts(customer.says("yes")) == ["$88.00", "$80.00"]


def test_a_line_that_allows_only_credit_makes_the_whole_return_so_and_says_why():
    asked = ReturnItems((Item("L1", "no_longer_needed"), Item("L2", "too_small")))
    text = Shop(policy=CREDIT).customer().says(asked).text
    assert "Harbour rain jacket can be refunded only as store credit" in text
    assert "$352.00" in text
    assert "visa" not in text


def test_its_event_cannot_be_taken_for_money():
    shop = Shop(policy=CREDIT)
    shop.customer().says(IN_CREDIT, "yes")
    (event,) = events(shop)
    shown = {name: event["data"][name] for name in ("amount", "payouts", "credit", "bonus")}
    assert event["type"] == "credit.refunded"
    assert shown == {"amount": "0.00", "payouts": [], "credit": "88.00", "bonus": "8.00"}


def test_a_port_issues_it_under_one_key_and_the_host_is_then_owed_nothing():
    shop = Shop(policy=CREDIT, payments=(port := Vouchers(TimeoutError(), "pending")))
    assert "not been confirmed" in shop.customer().says(IN_CREDIT, "yes").text
    for _ in range(4):
        shop.clock.advance(hours=2)
        shop.db.payments.send()
    assert [(it.key, it.amount, it.email) for it in port.asked] == [
        (port.asked[0].key, usd(88), "kim@example.com")
    ] * 3
    assert (port.sent, shop.db.staff.payouts()[0].status) == ({}, "paid")
    assert [(it["type"], it["data"]["credit"], it["data"]["desk_credit"]) for it in events(shop)] == [
        ("credit.refunded", "0.00", "88.00"),
        ("credit.paid", "0.00", "88.00"),
    ]


def test_a_desk_whose_gateway_cannot_issue_it_neither_offers_it_nor_pays_money_in_its_place():
    shop = Shop(policy=CREDIT, payments=(port := Cards()))
    assert "credit" not in shop.customer().says(SHIRTS).text
    asked = shop.customer().says(IN_CREDIT)
    assert "can't give store credit" in asked.text
    assert "$80.00" in asked.text
    denied = shop.customer().says("return the jacket, no longer needed", "yes")
    assert ([outcome.kind for outcome in denied.outcomes], port.sent) == (["ticket"], {})


def test_credit_that_was_agreed_before_such_a_gateway_goes_to_staff():
    shop = Shop(policy=evolve(CREDIT, refund_on="receipt"))
    (made,) = shop.customer().says(IN_CREDIT, "yes").outcomes
    shop.db.payments.connect(port := Cards())
    shop.db.staff.receive(made.id)
    assert shop.db.payments.send() == {"failed": 1}
    assert ([ticket.matter.kind for ticket in shop.db.staff.tickets()], port.sent) == (["failed_payment"], {})


def test_a_request_for_credit_is_never_an_instruction_to_pay_money():
    reply = Shop().customer().says(IN_CREDIT)
    assert (reply.step, reply.outcomes) == ("approval", ())


def test_the_bonus_follows_the_goods_that_came():
    shop = Shop(policy=evolve(CREDIT, refund_on="receipt"))
    (made,) = shop.customer().says(IN_CREDIT, "yes").outcomes
    received = shop.db.staff.receive(made.id, {"L2": 1}, deduction=usd(5), note="worn")
    assert (received.amount, received.total, received.payouts) == (usd(35), usd(39), ())
    assert [payout.amount for payout in shop.db.staff.payouts()] == [usd(39)]


@pytest.mark.parametrize("is_exported", [False, True])
def test_the_refund_counts_against_the_cap_and_its_bonus_does_not(is_exported):
    shop = Shop(policy=CREDIT)
    (made,) = shop.customer().says(IN_CREDIT, "yes").outcomes
    if is_exported:
        listed = Payment(made.id, "refund", usd(88), "store credit")
        shop.db.orders.load([evolve(CLOTHES, payments=(*CLOTHES.payments, listed))])
    assert Ledger.of(shop.db.orders.find(CLOTHES.id)).refunded == usd(80)


@pytest.mark.parametrize(
    ("policy", "told"), [(CREDIT, "with a bonus of 10%"), (POLICY, "can't give store credit")]
)
def test_anyone_may_ask_whether_there_is_credit(policy, told):
    shop = Shop(policy=policy)
    assert told in shop.customer().says("do you offer store credit?").text
    assert told in shop.stranger().says("do you offer store credit?").text


@given(st.decimals(0, 100, places=2), st.integers(1, 2), st.sampled_from(["too_small", "damaged"]))
def test_credit_is_the_refund_and_a_rounded_part_of_its_goods(percent, units, reason):
    engine, items = (
        PolicyEngine(evolve(POLICY, store_credit=StoreCredit(percent))),
        [ReturnItem("L2", reason, units)],
    )
    money, credit = (engine.adjudicate(CLOTHES, items, TODAY, as_credit=way) for way in (False, True))
    bonus = (percent * 40 * units / 100).quantize(Decimal("0.01"), "ROUND_HALF_UP")
    assert money.credit == credit.credit == money.refund + usd(bonus)
    assert (credit.refund, credit.payouts, credit.decision) == (money.refund, (), "confirm")


@pytest.mark.parametrize(
    ("language", "yes", "told"),
    [
        ("en", "yes", "$88.00 in store credit"),
        ("es", "sí", "en saldo de la tienda"),
        ("de", "ja", "als Guthaben"),
    ],
)
def test_the_total_never_calls_credit_money(language, yes, told):
    customer = Shop(policy=CREDIT, language=language).customer()
    quoted, made = customer.says(IN_CREDIT, Ask("total")), customer.says(yes, Ask("total"))
    assert told in quoted.text.splitlines()[0] and told in made.text.splitlines()[0]


def test_the_total_knows_the_credit_on_another_order():
    customer = Shop(policy=CREDIT).customer()
    customer.says(IN_CREDIT, "yes", "KS-2002 kim@example.com", "return the fan, too small", "yes")
    assert "comes to $88.00 in store credit and $70.00 back to you." in customer.says(Ask("total")).text


def test_credit_is_not_set_against_what_is_due():
    sizes = [Variant(f"J-{price}", "Harbour rain jacket", (), price, 5) for price in (250, 240)]
    shop = Shop(policy=evolve(CREDIT, jobs=("return", "exchange")), products=sizes[::-1])
    customer = shop.customer()
    text = customer.says(IN_CREDIT, ExchangeItems((Swap("L1", "J-250"),)), "how much is that in total?").text
    assert "come to $88.00 in store credit and $10.00 for you to pay." in text and "On balance" not in text
    assert "came to $391.00" in customer.says("how much was the order in total?").text
