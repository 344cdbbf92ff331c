from datetime import date, timedelta

import pytest
from attrs import evolve

from frontdesk import Desk, Settings
from frontdesk.domain import PolicyEngine
from frontdesk.domain.orders import Payment
from frontdesk.flows.engine.commands import Agree
from frontdesk.flows.engine.parts import Quote
from frontdesk.flows.support import Item, ReturnItems, SignedIn, SupportFlow
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError
from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import CLOTHES, ON_ITS_WAY, POLICY, Shop, amounts, usd

JACKET = "return the jacket, too big"
SHIRTS = "return the shirts, too small"
ON_RECEIPT = evolve(POLICY, refund_on="receipt", send_within_days=14)


def test_a_quote_shows_each_amount_and_its_expiry_and_a_button_accepts_it(shop):
    customer = shop.customer()
    (quote,) = [
        part for part in customer.says("return the radio, don't need it").parts if isinstance(part, Quote)
    ]
    assert [amount for _, amount in (*quote.lines, quote.total)] == ["$50.00", "-$5.00", "$45.00"]
    assert quote.expires == shop.clock.now() + timedelta(minutes=10)
    reply = customer.presses("Yes")
    assert [(one.kind, one.status) for one in reply.outcomes] == [("refund", "refunded")]
    assert f"{reply.outcomes[0].id} " in reply.text
    assert "a refund of $45.00 to visa 9090 has been ordered" in reply.text


def test_a_return_can_be_made_by_buttons_alone(shop):
    customer = shop.customer()
    customer.says("I want to return something")
    customer.presses("Linen")
    customer.presses("2")
    assert customer.presses("Too small").outcomes == ()
    assert amounts(customer.presses("Yes")) == ["$80.00"]


@pytest.mark.parametrize(
    "talk",
    [
        JACKET,
        "yes, if I get the shipping too",
        "what if it was damaged?",
        "can I keep it?",
        "not sure",
        "repeat",
    ],
)
def test_talk_keeps_a_hold_without_extending_it(shop, talk):
    customer = shop.customer()
    held = customer.says(JACKET)
    shop.clock.advance(minutes=6)
    reply = customer.says(talk)
    assert (reply.step, reply.offer, reply.outcomes) == ("approval", held.offer, ())
    shop.clock.advance(minutes=4)
    reply = customer.says("yes")
    assert (reply.step, reply.outcomes) == ("triage", ())
    assert "expired" in reply.text


@pytest.mark.parametrize(
    "no",
    [
        "no",
        "hold off",
        "let's not",
        "never mind",
        "I'll keep the jacket",
        "I'll come back later",
        "I don't want it",
        "bye",
    ],
)
def test_a_no_releases_the_hold(shop, no):
    customer = shop.customer()
    assert customer.says(JACKET, no).step == "triage"
    assert customer.says("yes").outcomes == ()


@pytest.mark.parametrize(
    ("change", "refund"),
    [
        ("no, it's damaged", "326.00"),
        ("just the shirts", "80.00"),
        ("only one shirt", "280.00"),
        ("keep the jacket", "80.00"),
        ("yes, but only the shirts, too small", "80.00"),
        ("also the radio, it's broken", "376.00"),
    ],
)
def test_a_change_to_a_held_quote_is_quoted_afresh(shop, change, refund):
    customer = shop.customer()
    held = customer.says("return the jacket and the shirts, too big")
    reply = customer.says(change)
    assert (reply.state["refund"], reply.outcomes) == (refund, ())
    assert shop.desk.send(customer.session, "yes", reply_to=held.offer).outcomes == ()
    assert amounts(customer.says("yes")) == [f"${refund}"]


def test_a_verdict_that_has_changed_by_the_yes_is_shown_and_not_paid(shop):
    customer = shop.customer()
    assert customer.says("return the jacket, it's torn").state["refund"] == "246.00"
    shop.customer().says("return the shirts, they're torn")  # which takes the shipping
    reply = customer.says("yes")
    assert (reply.state["refund"], reply.outcomes) == ("240.00", ())
    assert amounts(customer.says("yes")) == ["$240.00"]


def test_the_last_day_of_a_window_ends_in_the_policys_time_zone(shop):
    shop.clock.set("2027-09-04T06:55:00+00:00")
    customer = shop.customer()
    assert customer.says(JACKET).step == "approval"
    shop.clock.advance(minutes=6)
    reply = customer.says("yes")
    assert reply.outcomes == ()
    assert "60-day return window ended on September 3, 2027" in reply.text


@pytest.mark.parametrize(
    ("read", "then"),
    [(Item("L2", "too_small"), []), (Item("L2"), ["too small"]), (Item(reason="too_small"), ["the shirts"])],
)
def test_whatever_a_model_had_a_hand_in_is_held_for_a_plain_yes(read, then):
    with ScriptedModel(ReturnItems((read,)), Agree()) as model:
        customer = Shop(model=model).customer()
        reply = customer.says("das Hemd passt mir nicht", *then)
        assert (reply.step, reply.outcomes) == ("approval", ())
        assert customer.says("ja, vielleicht").outcomes == ()
        assert amounts(customer.says("yes")) == ["$80.00"]


def test_an_unsure_reading_in_an_earlier_turn_is_held_too(shop):
    reply = shop.customer().says("can I return the shirts?", "too small")
    assert (reply.step, reply.outcomes) == ("approval", ())


def test_a_forged_button_can_name_no_line_and_no_quantity_of_its_own(shop):
    assert "<script>" not in shop.customer().says(ReturnItems((Item("<script>", "damaged"),))).text
    assert "How many" in shop.customer().says(ReturnItems((Item("L2", "damaged", -3),))).text


def test_a_refusal_by_the_shop_is_told_as_one(shop):
    class Refusing:
        def returns(self, order_id):
            return ()

        def refund(self, *_):
            return Refusal("already_returned")

    db = shop.db
    flow = SupportFlow(db.orders, PolicyEngine(POLICY), Refusing(), tickets=db.tickets, lockouts=db.lockouts)
    desk = Desk(flow, clock=shop.clock)
    desk.instruct("s", SignedIn("KS-2001"))
    reply = desk.send("s", SHIRTS)
    assert reply.outcomes == ()
    assert "nothing has been refunded" in reply.text


def test_a_hold_of_no_time_is_refused(shop):
    db = shop.db
    with pytest.raises(SetupError, match="above zero"):
        SupportFlow(
            db.orders,
            PolicyEngine(POLICY),
            db.refunds,
            tickets=db.tickets,
            lockouts=db.lockouts,
            hold=timedelta(0),
        )


def test_an_unpaid_return_says_so_and_a_later_conversation_tells_it_without_its_id():
    shop = Shop(policy=ON_RECEIPT)
    reply = shop.customer().says(SHIRTS)
    assert reply.outcomes[0].status == "authorised"
    later = shop.customer().says("where is my refund?")
    for text in (reply.text, later.text):
        assert "Nothing has been paid yet" in text
        assert "July 29, 2027" in text
    assert "RMA-" not in later.text


def test_a_recap_tells_a_return_as_it_stands_now():
    shop = Shop(policy=evolve(POLICY, review_reasons=("too_small",)))
    customer = shop.customer()
    reply = customer.says(SHIRTS)
    assert "waiting for our staff" in reply.text
    shop.db.staff.reject(reply.outcomes[0].id, by="sam")
    reply = customer.says("that's it, thanks")
    assert reply.completed
    assert "did not accept it" in reply.text


def test_an_unpaid_return_is_cancelled_on_a_plain_yes_and_frees_its_units():
    shop = Shop(policy=ON_RECEIPT)
    shop.customer().says(SHIRTS, "return the radio, it is broken")
    customer = shop.customer()
    assert "1. 2 x Linen work shirt" in customer.says("cancel my return").text
    assert customer.says("cancel the return of the shirts").step == "approval"
    assert [one.status for one in customer.says("yes, cancel it").outcomes] == ["cancelled"]
    assert [made.status for made in shop.db.refunds.returns("KS-2001")] == ["cancelled", "authorised"]
    assert customer.says(SHIRTS, "yes").outcomes[-1].status == "authorised"


def test_keeping_an_item_offers_to_cancel_its_return_and_refund_it_is_no_yes():
    customer = Shop(CLOTHES, policy=ON_RECEIPT).customer()
    assert "Shall I cancel" in customer.says(SHIRTS, "I'll keep the shirts after all").text
    reply = customer.says("refund it")
    assert (reply.step, [one.status for one in reply.outcomes]) == ("approval", ["authorised"])


def test_nobody_is_asked_to_send_goods_by_a_day_that_has_passed():
    shop = Shop(CLOTHES, policy=evolve(ON_RECEIPT, send_within_days=1))
    shop.customer().says(SHIRTS)
    shop.clock.advance(days=2)
    assert "were due by July 16, 2027" in shop.customer().says("where is my refund?").text


def test_a_paid_return_cannot_be_cancelled(shop):
    assert "no unpaid return" in shop.customer().says(SHIRTS, "cancel my return").text


def test_a_return_that_the_shops_export_may_count_twice_is_owned_up_to(shop):
    shop.customer().says("return one shirt, too small")
    lines = tuple(evolve(line, returned=int(line.id == "L2")) for line in CLOTHES.lines)
    theirs = Payment("RF-1", "refund", usd(33), "visa 9090")
    shop.db.orders.load([evolve(CLOTHES, lines=lines, payments=(*CLOTHES.payments, theirs))])
    reply = shop.customer().says("return one shirt, too small")
    assert reply.outcomes == ()
    assert "may count an earlier return twice" in reply.text


@pytest.mark.parametrize("message", ["return the fan", "where is my order?"])
def test_an_undelivered_order_is_told_its_state_and_offered_a_person(shop, message):
    customer = shop.customer(ON_ITS_WAY)
    assert "not been delivered" in customer.says(message).text
    assert [one.kind for one in customer.says("yes please").outcomes] == ["ticket"]
    assert shop.db.staff.tickets()[0].matter.case["order"] == "KS-2003"


def test_a_person_is_given_the_case(shop):
    shop.customer().says(JACKET, "this is hopeless, get me someone real")
    case = shop.db.staff.tickets()[0].matter.case
    assert (case["order"], case["quoted"]) == ("KS-2001", "$240.00")


def test_an_order_older_than_every_policy_is_told_so():
    reply = Shop(policy=evolve(POLICY, effective=date(2030, 1, 1))).customer().says(SHIRTS)
    assert "No policy was in force" in reply.text


def test_a_case_closes_only_with_an_outcome_and_a_request_reopens_it(shop):
    customer = shop.customer()
    assert not customer.says("that's all").completed
    closed = customer.says(SHIRTS, "no thanks")
    assert closed.completed
    assert closed.outcomes[0].id in closed.text
    assert customer.says("thanks").completed
    reopened = customer.says(JACKET)
    assert (reopened.step, reopened.outcomes) == ("approval", closed.outcomes)


def test_an_idle_case_starts_again_unverified_and_what_was_paid_stays_paid(shop):
    customer = shop.stranger()
    customer.says("KS-2001 04101", SHIRTS)
    shop.clock.advance(minutes=30)
    reply = customer.says(SHIRTS)
    assert (reply.step, reply.outcomes) == ("verify", ())
    assert "already been returned" in customer.says("KS-2001 04101").text


def test_a_sentence_can_be_reworded():
    shop = Shop(settings=Settings(templates={"ask_reason": "Was ist mit {items}?"}))
    assert shop.customer().says("return the jacket").text.startswith("Was ist mit Harbour rain jacket?\n1. ")


def test_goods_that_are_only_reserved_are_not_called_returned():
    shop = Shop(policy=evolve(POLICY, refund_on="receipt"))
    shop.customer().says("return both shirts, too small")
    later = shop.customer()
    told = " ".join(
        [
            later.last.text,
            *(later.says(text).text for text in ("return the shirts, too small", "how long do I have?")),
        ]
    )
    assert "2 in a return" in told and told.count("already open") == 2 and "been returned" not in told
