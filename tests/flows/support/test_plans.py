"""Several requests, on any of a customer's orders, under one yes."""

from datetime import date, timedelta
from typing import Annotated

import pytest
from attrs import evolve, frozen
from hypothesis import given, settings, strategies as st

from frontdesk import Money, Settings
from frontdesk.domain import Address, Ledger, Variant
from frontdesk.domain.orders import Payment
from frontdesk.flows import Agree, Command, OneOf, Quote
from frontdesk.flows.customer.commands import ListAccounts
from frontdesk.flows.jobs import Job, Referral
from frontdesk.flows.support import (
    CancelOrder,
    CancelReturn,
    ChangeAddress,
    ChangeItems,
    CustomerSignedIn,
    ExchangeItems,
    Item,
    ReturnItems,
    Swap,
)
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.ports import Matter, Refusal
from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import POLICY, Shop, line, order, usd
from tests.flows.support.test_customers import Inbox

ALL_JOBS = ("return", "exchange", "cancel", "change_items", "change_address")
RULES = evolve(POLICY, jobs=ALL_JOBS, confirm_above={"USD": 100}, refund_on="approval", trust_stage=True)
BOOTS, HOSE = line("L1", "Hiking boots", 1, 120, "9", sku="B9"), line("L2", "Garden hose", 2, 30)
HOME = order("KS-1", BOOTS, HOSE, shipping=6)
OPEN = order(
    "KS-2",
    line("L1", "City bicycle", 1, 400, "red", sku="RED"),
    line("L2", "Brass bell", 1, 12),
    delivered=None,
    stage="open",
    placed=date(2027, 7, 14),
    ship_to=Address("1 Mill Lane", "", "Portland", "ME", "04101", "US"),
)
MORE_BOOTS = order("KS-3", BOOTS, line("L2", "Wool socks", 1, 9), placed=date(2027, 6, 20))
THEIRS = order("KS-9", line("L1", "Oak table", 1, 777), email="lee@example.com")
VARIANTS = [
    *(
        Variant(f"B{size}", "Hiking boots", (str(size),), 120, stock)
        for size, stock in ((8, 0), (9, 5), (10, 1))
    ),
    Variant("RED", "City bicycle", ("red",), 400, 3),
    Variant("BLUE", "City bicycle", ("blue",), 450, 3),
    Variant("GREY", "City bicycle", ("grey",), 380, 3),
]
TWO = "exchange the boots for a 10 and return both hoses, they are broken"
THREE = "cancel the bell, return the boots, too small, and return one hose, it is cracked"
ADDRESS = "change my address to 5 Back Lane, Salem, OR 97301"


def signed_in(*orders, shop=None, **options):
    shop = shop or Shop(*orders or (HOME, OPEN, THEIRS), **{"policy": RULES, "products": VARIANTS} | options)
    kim = shop.stranger()
    kim.shop, kim.last = shop, shop.desk.instruct(kim.session, CustomerSignedIn("kim@example.com"))
    return kim


def planned(reply):
    return " / ".join(f"{it['job']} {it['order']} {it['amount']}" for it in reply.state["plan"])


def made(reply):
    return " / ".join(f"{outcome.kind} {outcome.amount}" for outcome in reply.outcomes)


@pytest.mark.parametrize(
    ("said", "plan"),
    {
        TWO: "exchange KS-1 0.00 / return KS-1 66.00",
        THREE: "cancel KS-2 12.00 / return KS-1 156.00",
        "the one with the bicycle | cancel my order": "cancel KS-2 412.00",
        "the June order | cancel the bell": "cancel KS-2 12.00",
        f"cancel the bell | {ADDRESS}": "cancel KS-2 12.00 / change_address KS-2 None",
        f"2 | return the boots, too small. Also, on KS-2 {ADDRESS}": (
            "return KS-1 120.00 / change_address KS-2 None"
        ),
        "return the boots, too small | return both hoses | never mind": "",
        "return the boots, too small | cancel KS-2": "return KS-1 120.00 / cancel KS-2 412.00",
        "cancel the bell | return the boots | never mind": "cancel KS-2 12.00",
        "cancel the bell | cancel the bicycle too": "cancel KS-2 412.00",
        "return the boots, too small | and one hose as well, too short": "return KS-1 150.00",
        "return the boots, too small | exchange the boots for a 10": "exchange KS-1 0.00",
        "return the boots, too small | exchange the boots for an 8": "return KS-1 120.00",
        "return the boots, too small | cancel the bell instead": "cancel KS-2 12.00",
        "return the boots, too small | how much would I get back if I cancel the bell?": "return KS-1 120.00",
        "change the bicycle to blue | cancel the bell": "cancel KS-2 12.00 / change_items KS-2 50.00",
        "change the bicycle to grey | cancel the bell": "change_items KS-2 -20.00 / cancel KS-2 12.00",
        f"{THREE} | not the bell": "return KS-1 156.00",
        f"{THREE} | yes, but not the boots": "cancel KS-2 12.00 / return KS-1 36.00",
        f"{THREE} | only the boots": "return KS-1 120.00",
        f"{THREE} | not 2": "cancel KS-2 12.00",
        f"{THREE} | leave out the cancellation": "return KS-1 156.00",
        f"{THREE} | I'll keep the boots": "cancel KS-2 12.00 / return KS-1 36.00",
        f"{THREE} | don't cancel the bell": "return KS-1 156.00",
        f"{THREE} | where is KS-2? | what is your return policy?": "cancel KS-2 12.00 / return KS-1 156.00",
        f"{THREE} | no": "",
    }.items(),
)
def test_what_words_leave_in_the_plan(said, plan):
    kim = signed_in(HOME, OPEN, THEIRS)
    reply = kim.says(*said.split(" | "))
    assert (planned(reply), reply.outcomes) == (plan, ())


def test_one_quote_has_every_request_the_totals_and_a_button_for_each():
    kim = signed_in()
    reply = kim.says("return the boots, too small", "change the bicycle to blue")
    totals = [part for part in reply.parts if isinstance(part, Quote)][-1]
    assert [*totals.lines, totals.total] == [("For us to refund", "$120.00"), ("For you to pay", "$50.00")]
    assert planned(kim.presses("Take out (Change")) == "return KS-1 120.00"
    assert kim.desk.send(kim.session, "yes", reply_to=reply.offer).outcomes == ()
    assert made(kim.says("yes")) == "refund $120.00"


@pytest.mark.parametrize(
    ("answer", "is_yes"),
    {
        "yes": True,
        "yes, cancel the bell and return the boots": True,
        "yes, $132 is fine": True,
        "yes, cancel the bell": False,
        "yes, cancel it": False,
        "yes, return them": False,
        "yes, return the bell and cancel the boots": False,
        "yes, $120 is fine": False,
    }.items(),
)
def test_a_yes_that_names_only_a_part_is_no_yes(answer, is_yes):
    reply = signed_in().says("cancel the bell", "return the boots, too small", answer)
    assert made(reply) == ("cancellation $12.00 / refund $120.00" if is_yes else "")


@pytest.mark.parametrize(
    ("said", "paid"),
    {
        "2 | return both hoses, too short": "refund $60.00",
        "2 | return the boots, too small | return both hoses, too short": "",
        "2 | return the boots, too small | return both hoses instead, too short": "refund $60.00",
        "2 | return both hoses | cancel the bell | too short": "",
    }.items(),
)
def test_an_instruction_commits_only_when_nothing_else_is_in_the_plan(said, paid):
    assert made(signed_in().says(*said.split(" | "))) == paid


def test_so_does_the_host_s_command():
    hoses = ReturnItems((Item("L2", "too_small"),), order="KS-1")
    assert made(signed_in().says(hoses)) == "refund $60.00"
    assert made(signed_in().says(CancelOrder(order="KS-2"), hoses)) == ""


def test_an_item_in_two_orders_or_none_is_asked_about_and_not_said_again():
    kim = signed_in(HOME, OPEN, MORE_BOOTS)
    assert kim.says("return the boots, too small").step == "orders"
    assert planned(kim.says("the one with the socks")) == "return KS-3 120.00"
    assert planned(signed_in().says(CancelOrder(), "the bicycle")) == "cancel KS-2 412.00"


def test_only_a_customer_s_own_orders_join_the_plan():
    kim = signed_in()
    reply = kim.says("cancel the bell", ReturnItems((Item("L1", "damaged"),), order="KS-9"))
    assert (planned(reply), "777" in reply.text) == ("cancel KS-2 12.00", False)
    stranger = kim.shop.stranger()
    assert planned(stranger.says("KS-1, 04101", "cancel the bell", CancelOrder(order="KS-2"))) == ""


def test_a_second_order_is_verified_with_the_plan_kept():
    kim = Shop(HOME, OPEN, policy=RULES).stranger()
    assert kim.says("KS-1, 04101", "return the boots, too small", "cancel order KS-2", "yes").outcomes == ()
    assert planned(kim.says("04101")) == "return KS-1 120.00 / cancel KS-2 412.00"


def test_the_cap_and_the_stock_count_the_requests_before():
    short = evolve(HOME, payments=(Payment("PAY-1", "charge", usd(130), "visa 9090"),))
    cheaper = [*VARIANTS, Variant("B7", "Hiking boots", ("7",), 20, 1)]
    kim = signed_in(short, OPEN, products=cheaper)
    reply = kim.says("exchange the boots for a 7", "return both hoses, too short")
    assert planned(reply) == "exchange KS-1 -100.00 / return KS-1 30.00"
    assert made(kim.says("yes")) == "exchange -$100.00 / refund $30.00"
    last_pair = [ExchangeItems((Swap("L1", "B10"),), order=name) for name in ("KS-1", "KS-3")]
    reply = signed_in(HOME, MORE_BOOTS).says(*last_pair)
    assert (planned(reply), "out of stock" in reply.text) == ("exchange KS-1 0.00", True)


def test_one_item_that_is_denied_leaves_the_rest_of_its_request():
    reply = signed_in().says(ChangeItems((Swap("L1", "GREY"), Swap("L2", "X")), order="KS-2"))
    assert ("can't" in reply.text, planned(reply)) == (True, "change_items KS-2 -20.00")


def test_if_anything_has_changed_by_the_yes_nothing_is_done():
    kim = signed_in()
    kim.says("cancel the bell", "return both hoses, they are cracked")
    signed_in(shop=kim.shop).says("return the boots, they are torn", "yes")  # which takes the shipping
    reply = kim.says("yes")
    assert (made(reply), planned(reply)) == ("", "cancel KS-2 12.00 / return KS-1 60.00")


def test_a_refusal_leaves_the_others_and_what_rested_on_it_is_quoted_again(monkeypatch):
    kim = signed_in()
    kim.says("change the bicycle to grey", "return the boots, too small", CancelOrder(("L2",), order="KS-2"))
    monkeypatch.setattr(kim.shop.db.refunds, "refund", lambda *_: Refusal("order_changed"))
    reply = kim.says("yes")
    assert made(reply) == "item_change -$20.00 / cancellation $12.00"
    assert "Return: Hiking boots (9); KS-1. I could not make that return" in reply.text

    short = evolve(HOME, payments=(Payment("PAY-1", "charge", usd(130), "visa 9090"),))
    kim = signed_in(short, OPEN, products=[*VARIANTS, Variant("B7", "Hiking boots", ("7",), 20, 1)])
    kim.says("exchange the boots for a 7", "return both hoses, too short")
    monkeypatch.setattr(kim.shop.db.amendments, "amend", lambda *_: Refusal("out_of_stock"))
    reply = kim.says("yes")
    assert (made(reply), planned(reply)) == ("", "return KS-1 60.00")
    assert "not gone ahead with the rest (Return" in reply.text


@pytest.mark.parametrize("by", ["recover", "the same message", "another message"])
def test_after_an_outage_between_two_requests_the_rest_are_finished_once(by, monkeypatch):
    kim = signed_in()
    kim.says("cancel the bell", "return the boots, too small", f"KS-2 {ADDRESS}")
    with monkeypatch.context() as outage:
        outage.setattr(kim.shop.db.refunds, "refund", lambda *_: 1 / 0)
        reply = kim.desk.send(kim.session, "yes", "m")
    assert (reply.pending, made(reply)) == (True, "cancellation $12.00")
    kim.shop.clock.advance(minutes=20)
    if by == "recover":
        assert kim.desk.recover().settled == (kim.session,)
    reply = kim.desk.send(kim.session, "yes", "m" if by == "the same message" else "n")
    assert made(reply) == "cancellation $12.00 / refund $120.00 / address_change None"
    assert all(outcome.id in reply.text for outcome in reply.outcomes)
    assert (len(kim.shop.db.staff.amendments()), len(kim.shop.db.staff.returns())) == (2, 1)


def test_a_plan_holds_at_most_twenty_requests():
    orders = [evolve(OPEN, id=f"KS-{100 + number}") for number in range(21)]
    kim = signed_in(*orders)
    reply = kim.says(*(CancelOrder(order=each.id) for each in orders))
    assert (len(reply.state["plan"]), "only 20 requests" in reply.text) == (20, True)
    assert len(kim.says("yes").outcomes) == 20


def test_a_model_reads_several_requests_and_cannot_agree_to_them():
    calls = [CancelOrder(order="KS-2"), ReturnItems((Item("L1", "too_small"),), order="KS-1")]
    with ScriptedModel(calls, Agree()) as model:
        kim = signed_in(model=model)
        reply = kim.says("2", "scrap the bike order, and those boots pinch", "mm, I suppose")
        assert (planned(reply), made(reply)) == ("cancel KS-2 412.00 / return KS-1 120.00", "")


@pytest.mark.parametrize(
    ("language", "said"),
    [
        (
            "es",
            "1 | Cancelar mi pedido | añadir algo | Mis pedidos | 2 | Devolver algo | 1 y 2 | 1 | 3",
        ),
        (
            "de",
            "1 | Bestellung stornieren | Meine Bestellungen | 2 | Etwas zurückgeben | beide | 1 | 3",
        ),
    ],
)
def test_a_plan_is_made_and_edited_with_no_model_in_each_language(language, said):
    kim = signed_in(language=language)
    assert planned(kim.says(*said.split(" | "))) == "cancel KS-2 412.00 / return KS-1 150.00"
    assert planned(kim.says({"es": "sin los boots", "de": "ohne die boots"}[language])).endswith("KS-1 30.00")
    assert len(kim.says({"es": "sí", "de": "ja"}[language]).outcomes) == 2


REQUESTS = st.sampled_from(
    [
        *(
            ReturnItems((Item(name, why, count),), order="KS-1")
            for name, count in (("L1", None), ("L2", 1))
            for why in ("damaged", "too_small")
        ),
        *(ExchangeItems((Swap("L1", sku),), order="KS-1") for sku in ("B7", "B10")),
        *(CancelOrder(lines, order="KS-2") for lines in ((), ("L1",), ("L2",))),
        *(ChangeItems((Swap("L1", sku),), order="KS-2") for sku in ("BLUE", "GREY")),
        ChangeAddress("5 Back Lane", None, "Salem", "OR", "97301", order="KS-2"),
    ]
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(REQUESTS, min_size=2, max_size=6), st.sampled_from([50, 130, 412]), st.booleans())
def test_what_is_foreseen_is_what_is_committed(requests, captured, trusts_stage):
    orders = [
        evolve(each, payments=(Payment("P", "charge", usd(captured), "visa"),)) for each in (HOME, OPEN)
    ]
    products = [*VARIANTS, Variant("B7", "Hiking boots", ("7",), 20, 1)]
    kim = signed_in(
        *orders, policy=evolve(RULES, confirm_above={}, trust_stage=trusts_stage), products=products
    )
    quoted = [request["amount"] for request in kim.says(*requests).state["plan"]]
    reply = kim.says("yes")
    assert [outcome.as_dict()["amount"] for outcome in reply.outcomes] == quoted
    for each in orders:
        assert Ledger.of(kim.shop.db.orders.find(each.id)).refunded <= Money.of(captured, "USD")


@pytest.mark.parametrize("press", [True, False])
def test_choosing_a_charge_to_dispute_pays_no_other_request(press):
    kim = signed_in(order("KS-1", BOOTS, HOSE, shipping=6, charges=2))
    kim.says("one hose is cracked", "I was charged twice")
    reply = kim.presses("PAY-702") if press else kim.says("2")
    assert ([outcome.kind for outcome in reply.outcomes], planned(reply)) == (["ticket"], "return KS-1 36.00")


@pytest.mark.parametrize("pick", ["2", "the June one", "KS-3", "KS-3, kim@example.com"])
def test_an_instruction_that_fits_two_orders_is_only_quoted(pick):
    kim = signed_in(HOME, order("KS-3", HOSE, line("L1", "Spade", 1, 7), placed=date(2027, 6, 20)))
    reply = kim.says("return both hoses, they are broken", pick)
    assert (planned(reply), reply.outcomes) == ("return KS-3 60.00", ())


TWO_FLASKS = (
    line("L1", "Flask", 1, 10, "red"),
    line("L2", "Flask", 1, 20, "blue"),
    line("L3", "Jeans", 1, 30),
)


@pytest.mark.parametrize(
    ("said", "plan"),
    {
        "return the flask, it's damaged | also return the jeans, too small | blue": "return KS-1 50.00",
        "return the flask, it's damaged | no, return the jeans, too small": "return KS-1 30.00",
        "return the flask, it's damaged | only the jeans, too small": "return KS-1 30.00",
        "cancel the flask | also cancel the jeans | blue": "cancel KS-1 50.00",
        "cancel the flask | cancel the jeans instead": "cancel KS-1 30.00",
    }.items(),
)
def test_an_item_that_is_still_to_be_chosen_stays_until_it_is_taken_back(said, plan):
    stage = {"delivered": None, "stage": "open"} if "cancel" in said else {}
    reply = signed_in(order("KS-1", *TWO_FLASKS, **stage)).says(*said.split(" | "))
    assert planned(reply) == plan
    assert ("I have taken that out" in reply.text and "Flask (blue)" in reply.text) == ("blue" not in said)


def test_what_a_narrower_request_leaves_out_is_named():
    reply = signed_in(OPEN).says("cancel my order", "cancel the bell")
    assert planned(reply) == "cancel KS-2 12.00"
    assert reply.text.startswith("I have taken that out (Cancellation: City bicycle (red)).")


def test_all_that_was_asked_before_the_order_was_chosen_is_about_that_order():
    first, second = ReturnItems((Item("L1", "too_small"),)), ReturnItems((Item("L2", "damaged"),))
    assert planned(signed_in(HOME, MORE_BOOTS).says(first, second, "KS-1")) == "return KS-1 186.00"


@pytest.mark.parametrize("turn_away", ["show my orders", "return the boots, too small"])
def test_never_mind_at_the_list_of_orders_goes_back_to_the_quote(turn_away):
    kim = signed_in(HOME, OPEN, MORE_BOOTS)
    assert "Which of your orders" in kim.says("cancel the bell", turn_away).text
    assert "Shall I go ahead?" in kim.says("never mind").text
    assert made(kim.says("yes")) == "cancellation $12.00"


def test_a_request_that_needs_a_code_leaves_the_rest_of_its_message_in_the_plan():
    inbox = Inbox()
    shop = Shop(HOME, OPEN, policy=RULES, products=VARIANTS, mail=inbox)
    kim = shop.stranger()
    reply = kim.says("KS-2, kim@example.com", f"{ADDRESS}, and cancel the bell")
    assert "one thing at a time" not in reply.text
    assert planned(kim.says(inbox.code)) == "change_address KS-2 None / cancel KS-2 12.00"


def test_a_button_keeps_its_order_when_another_has_been_opened_since():
    shop = Shop(HOME, evolve(THEIRS, id="KS-9009", email="kim@example.com"), policy=RULES, products=VARIANTS)
    kim = shop.stranger()
    listed = kim.says("KS-1, kim@example.com", "I want to return something").parts[-1]
    kim.says("never mind", "Order KS-9009, kim@example.com")
    assert planned(kim.says(shop.desk.command(**listed.buttons[0].command))) == "return KS-1 None"


def test_when_one_outcome_stays_unknown_the_customer_and_staff_are_told_what_was_not_made(monkeypatch):
    async def down(*_):
        raise ConnectionError

    kim = signed_in(HOME, OPEN, settings=Settings(escalate_after=timedelta(minutes=5)))
    monkeypatch.setattr(AmendingJob, "perform", down)
    assert kim.says(THREE, "yes").pending
    kim.shop.clock.advance(minutes=6)
    kim.shop.desk.recover()
    reply, rest = kim.says("hello?"), "Return: Hiking boots (9); Garden hose; KS-1"
    assert f"I have not gone ahead with the rest ({rest})." in reply.text
    assert kim.shop.db.tickets.find(reply.outcomes[0].id).matter.case["agreed_but_not_made"] == rest


@pytest.mark.parametrize(
    "said", [("cancel my order", "cancel my exchange"), ("cancel my exchange", "cancel my order")]
)
def test_a_swap_that_the_plan_undoes_is_not_also_withdrawn(said):
    kim = signed_in(OPEN)
    reply = kim.says("change the bicycle to blue", "yes", *said)
    assert ("I have left that out" in reply.text, planned(reply)) == (True, "cancel KS-2 412.00")
    assert made(kim.says("yes")).endswith("cancellation $412.00")


def test_a_withdrawal_stays_with_its_return_when_the_plan_opens_another():
    kim = signed_in(HOME, policy=evolve(RULES, refund_on="receipt"))
    kim.says("return both hoses, they are broken", "the boots are too small")
    assert planned(kim.says(CancelReturn(), CancelReturn())) == "return KS-1 120.00 / cancel_return KS-1 None"
    assert [outcome.status for outcome in kim.says("yes").outcomes] == ["cancelled", "authorised"]


@pytest.mark.parametrize(
    "said",
    [
        "return both hoses, they are broken, order KS-77 | KS-1, kim@example.com",
        "return both hoses, they are broken | order KS-77 | order KS-1 | kim@example.com",
        "KS-1, kim@example.com | return both hoses from order KS-77, they are broken | KS-1",
    ],
)
def test_an_instruction_that_may_have_been_about_another_order_is_only_quoted(said):
    reply = Shop(HOME, policy=RULES).stranger().says(*said.split(" | "))
    assert (planned(reply), reply.outcomes) == ("return KS-1 66.00", ())


def test_a_denial_ends_where_a_quoted_count_depends_on_the_rest_of_the_plan():
    kim = signed_in(
        order("KS-1", evolve(BOOTS, quantity=2), line("L2", "City bicycle", 1, 400, "red", sku="RED"))
    )
    kim.says(
        "one pair of boots is too small",
        ExchangeItems((Swap("L1", "B10"),)),
        "return the bicycle too, it's broken",
    )
    reply = kim.says(ExchangeItems((Swap("L2", "GREY"),)))
    assert reply.text.startswith("I have left that out (Exchange: City bicycle (red)), as it cannot")
    assert [request["job"] for request in reply.state["plan"]] == ["return", "exchange"]


def test_a_quote_that_is_held_behind_a_code_which_cannot_be_sent_is_shown():
    model = ScriptedModel([ListAccounts(), CancelOrder(("L2",))])
    shop = Shop(HOME, OPEN, policy=RULES, products=VARIANTS, mail=Inbox(), model=model)
    for _ in range(5):
        shop.stranger().says("KS-2, kim@example.com", ListAccounts())
    reply = shop.stranger().says("KS-2, kim@example.com", "what else have I bought? and scrap the dinger")
    assert ("Too many codes" in reply.text, "Shall I go ahead?" in reply.text) == (True, True)


def test_too_few_in_stock_is_not_called_out_of_stock():
    kim = signed_in(order("KS-1", evolve(BOOTS, quantity=2)))
    assert "not enough of that variant (10)" in kim.says(ExchangeItems((Swap("L1", "B10", 2),))).text


@frozen
class Complain(Command):
    """Complain about the courier."""

    courier: Annotated[str, OneOf("couriers")]


class Complaining(Job):
    command, record = Complain, "courier"

    def menu(self, case):
        return [("Complain", Complain("post"))]

    def propose(self, command, case):
        return Referral((), Matter("complaint", case.account.id, {}))


def test_a_request_that_waited_behind_a_referral_gets_its_order_too():
    reply = signed_in(HOME, OPEN, jobs=[Complaining()]).says(Complain("post"), CancelOrder(), "KS-2")
    assert (planned(reply), made(reply)) == ("cancel KS-2 412.00", "ticket None")
