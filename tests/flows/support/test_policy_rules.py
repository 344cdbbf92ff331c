"""A policy's rules, reasons and questions, in conversation."""

from datetime import date

import pytest
from attrs import evolve

from frontdesk.domain import PolicyRule as Rule, When
from tests.flows.support.shop import CLOTHES, POLICY, Shop, amounts

LATE = {"reasons": {"arrived_late": "it arrived late"}, "seller_fault": ["arrived_late"]}
OPENED = {
    "ask_opened": True,
    "rules": [Rule("worn", When(category=["clothes"], opened=True), fee={"USD": 5})],
}
WHERE = "Send it to 9 Quay Street."


def customer(**policy):
    return Shop(policy=evolve(POLICY, **policy)).customer()


def test_a_shops_own_reason_has_a_button_and_completes_an_instruction():
    kim = customer(**LATE)
    assert "It arrived late" in kim.says("return both shirts").text
    reply = kim.says("It arrived late")
    assert amounts(reply) == ["$86.00"]
    assert "2 x Linen work shirt, it arrived late" in reply.text


@pytest.mark.parametrize(
    "said",
    [
        ["I want to return the jacket because it arrived late"],
        ["the jacket arrived late, can I send it back?"],
        ["return the jacket", "well, it arrived late"],
        ["return the jacket, too big", "actually it arrived late"],
    ],
)
def test_a_shops_own_reason_can_be_typed(said):
    reply = customer(**LATE).says(*said)
    assert (reply.state["refund"], reply.state["items"][0]["reason"]) == ("246.00", "arrived_late")


def test_each_item_keeps_its_own_reason():
    reply = customer(**LATE).says("the radio is not as described and the jacket arrived late, return them")
    reasons = {one["line"]: one["reason"] for one in reply.state["items"]}
    assert reasons == {"L3": "not_as_described", "L1": "arrived_late"}


def test_a_reason_that_the_policy_lacks_is_asked_for_again():
    kim = customer()
    reply = kim.says(kim.desk.command("return_items", {"items": [{"line": "L2", "reason": "arrived_late"}]}))
    assert (reply.step, amounts(reply)) == ("return", [])


def test_a_policy_can_do_without_a_reason_and_still_takes_one():
    kim = customer(ask_reason=False)
    reply = kim.says("I'd like to return the jacket")
    assert (reply.state["refund"], "not_given" in reply.text) == ("240.00", False)
    assert kim.says("it is damaged").state["refund"] == "246.00"


@pytest.mark.parametrize(
    ("answer", "refund"),
    [
        ("yes", "235.00"),
        ("1", "235.00"),
        ("yeah, I opened it", "235.00"),
        ("I opened the box", "235.00"),
        ("no", "240.00"),
        ("nope", "240.00"),
        ("no, it's still sealed", "240.00"),
        ("I haven't opened it", "240.00"),
    ],
)
def test_the_desk_asks_whether_an_item_was_opened(answer, refund):
    kim = customer(**OPENED)
    assert "Has the Harbour rain jacket been opened?" in kim.says("return the jacket, too big").text
    reply = kim.says(answer)
    assert (reply.state["refund"], amounts(reply)) == (refund, [])
    assert amounts(kim.says("yes")) == [f"${refund}"]


def test_it_asks_of_each_item_and_only_where_the_answer_matters():
    assert customer(**OPENED).says("return the jacket, it is damaged").step == "approval"
    reply = customer(**OPENED).says("return the jacket and both shirts, they are too big", "no", "yes")
    assert reply.state["refund"] == "310.00"


@pytest.mark.parametrize("refund_on", ["approval", "receipt"])
def test_a_return_says_where_to_send_the_goods(refund_on):
    kim = customer(return_instructions=WHERE, refund_on=refund_on)
    assert WHERE in kim.says("where do I send it?").text
    assert kim.says("return both shirts, too small").text.count(WHERE) == 1
    assert kim.says("where do I send it?").text.count(WHERE) == 1


def test_a_return_in_review_does_not_yet():
    reply = customer(return_instructions=WHERE, review_reasons=["too_small"]).says(
        "return both shirts, too small"
    )
    assert (amounts(reply), WHERE in reply.text) == (["$80.00"], False)


@pytest.mark.parametrize(
    ("policy", "why"),
    [
        ({"jobs": ["cancel"]}, "Returns are not offered"),
        ({"rules": [Rule("r", When(category=["clothes"]), jobs=["exchange"])]}, "Returns are not offered"),
        ({"rules": [Rule("r", deny="Worn once, yours for {ever}.")]}, "Worn once, yours for {ever}."),
    ],
)
def test_a_return_that_is_off_is_named_and_a_person_is_offered(policy, why):
    kim = customer(**policy)
    assert why in kim.says("return the jacket").text
    assert [outcome.kind for outcome in kim.says("yes").outcomes] == ["ticket"]


def test_a_denial_gives_the_rules_window():
    reply = customer(rules=[Rule("r", window_days=3, window_from="purchase")]).says("return the jacket")
    assert "3-day return window ended on July 4, 2027" in reply.text
    reply = customer(rules=[Rule("r", window_ends=date(2027, 7, 9))]).says("return the jacket")
    assert "Its return window ended on July 9, 2027" in reply.text


def test_answers_about_windows_and_fees_follow_the_rules():
    rules = [
        Rule("guarantee", When(reason=["damaged"], category=["gadgets"]), window_ends=date(2029, 7, 5)),
        Rule("members", When(tag=["member"]), window_days=90, window_from="purchase"),
        Rule("radios", When(category=["gadgets"]), fee={"USD": 4}),
        Rule("all", When(whole_order=True), refund_shipping=True),
    ]
    member = evolve(CLOTHES, tags=["Member"])
    kim = Shop(member, policy=evolve(POLICY, rules=rules)).customer(member)
    windows = kim.says("how long do I have to return things?").text
    assert "until September 29, 2027, which is 90 days from purchase" in windows
    assert "If the reason is damaged: The Pocket radio can be returned until July 5, 2029." in windows
    fees = kim.says("is there a restocking fee?").text
    assert "$4.00 for each unit applies to the Pocket radio" in fees
    assert ("10%" in fees, "the whole order at once" in fees) == (False, True)
