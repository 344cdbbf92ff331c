"""With no model, words that span several requests and orders lose none, and add none."""

import pytest
from attrs import evolve

from frontdesk import support_desk
from frontdesk.flows.engine.language import open_language
from tests.flows.support.shop import line
from tests.flows.support.test_plans import HOME, MORE_BOOTS, OPEN, planned, signed_in

CAMP = evolve(OPEN, id="KS-4", lines=(line("L1", "Ridge tent", 1, 400), line("L2", "Steel flask", 1, 12)))
PARTLY = "so a part is left out"


def says(said):
    return signed_in(HOME, OPEN, MORE_BOOTS, CAMP).says(*said.split(" | "))


@pytest.mark.parametrize(
    ("said", "plan"),
    {
        "cancel the bicycle | cancel the bell, not the bicycle": "cancel KS-2 12.00",
        "cancel the bell, keep the tent": "cancel KS-2 12.00",
        "cancel the bell but don't cancel the tent": "cancel KS-2 12.00",
        "cancel the bell | cancel the tent instead of the bell": "cancel KS-4 400.00",
        "cancel the bell | cancel the tent, not the bell": "cancel KS-4 400.00",
        "cancel everything but the tent": "cancel KS-4 12.00",
        "return the boots, too small | cancel the bell | 1": "cancel KS-2 12.00 / return KS-1 120.00",
        "return the boots, too small, and cancel the bell | 2": "return KS-3 120.00 / cancel KS-2 12.00",
        "cancel the bell | return the boots, too small | KS-4 | KS-3": (
            "cancel KS-2 12.00 / return KS-3 120.00"
        ),
        "cancel the bell | return the boots, too small | not the bell | KS-3": "return KS-3 120.00",
        "return the boots from KS-1 and KS-3, too small": "return KS-1 120.00 / return KS-3 120.00",
        "I was charged twice | the socks are torn": "return KS-3 9.00 / dispute KS-3 None",
        "return the hoses and the socks, both too small": "return KS-1 60.00 / return KS-3 9.00",
        "the socks are too small | cancel the bell | cancel the return": "cancel KS-2 12.00",
        "KS-1 | exchange the boots for a 10 | cancel the exchange": "",
        "cancel the bell | I just want to return the socks, too big": "cancel KS-2 12.00 / return KS-3 9.00",
        "KS-1 | exchange the boots for 10 | cancel the bell | on KS-1 return the boots instead, too small": (
            "cancel KS-2 12.00 / return KS-1 120.00"
        ),
        "KS-1 | exchange the boots for a 10 and return the other": "exchange KS-1 0.00 / return KS-1 None",
        "cancel the bell and return both hoses, too small | 1": "cancel KS-2 12.00 / return KS-1 60.00",
        "I'll keep the bell, but cancel the tent": "cancel KS-4 400.00",
        "KS-4 | keep the flask, but cancel the tent": "cancel KS-4 400.00",
        "cancel KS-2 but not KS-4": "cancel KS-2 412.00",
        "cancel KS-2 and KS-4 except the tent": "cancel KS-4 12.00 / cancel KS-2 412.00",
        "cancel the tent, not KS-2": "cancel KS-4 400.00",
        "cancel the bell, the tent is fine": "cancel KS-2 12.00",
        "return the boots from KS-1, not KS-3, too small": "return KS-1 120.00",
        "cancel KS-4 | cancel KS-2 instead of KS-4": "cancel KS-2 412.00",
        "cancel the bell | cancel the tent | keep the bell and cancel the flask": "cancel KS-4 412.00",
        "cancel the bell | cancel the tent | only cancel the bell": "cancel KS-2 12.00",
        "cancel the bell | cancel the tent | don't cancel KS-4": "cancel KS-2 12.00",
        "cancel the bell | don't cancel the tent": "cancel KS-2 12.00",
        "cancel the bell | the socks are too small | cancel the return": "cancel KS-2 12.00",
        "cancel the bell | return the socks, too big, I only wore them once": (
            "cancel KS-2 12.00 / return KS-3 9.00"
        ),
        "return the boots from KS-1 and KS-3, too small | keep the boots from KS-3": "return KS-1 120.00",
        "cancel the bell | return the boots, too small | I'll keep the boots": "cancel KS-2 12.00",
        "return the boots, too small | return the boots from KS-3": "return KS-3 120.00",
        "the socks are fine but they are too small": "return KS-3 9.00",
        "I can't keep the socks, they are too small": "return KS-3 9.00",
        "cancel my order except the tent": "cancel KS-4 12.00",
        "cancel the bell | cancel the tent | keep the bell and the tent": "",
        "I did not order the tent, cancel it": "cancel KS-4 400.00",
        "KS-4 | cancel the flask, don't touch the tent": "cancel KS-4 12.00",
        "keep the bell": "",
        "don't cancel the bell or the tent": "",
        "change the bicycle | the cheapest": "change_items KS-2 -20.00",
    }.items(),
)
def test_what_is_left_in_the_plan(said, plan):
    reply = says(said)
    assert (planned(reply), reply.outcomes, PARTLY in reply.text) == (plan, (), False)


@pytest.mark.parametrize(
    "said",
    [
        "cancel the bell and the toaster",
        "KS-3 | return the socks, too small, and cancel the toaster",
        "return the socks, too small, and where is the moon?",
    ],
)
def test_the_customer_is_told_when_a_part_of_the_message_is_left_out(said):
    reply = says(said)
    assert (PARTLY in reply.text, len(reply.state["plan"])) == (True, 1)


def test_only_the_orders_that_hold_the_item_are_listed():
    assert [button.label[:4] for button in says("return the boots").parts[-1].buttons] == ["KS-1", "KS-3"]


def test_what_is_only_quoted_is_never_said_to_have_been_done():
    reply = says("cancel KS-2 | change the address")
    assert "cannot be done together" in reply.text and "already" not in reply.text
    assert planned(reply) == "cancel KS-2 412.00"


def test_turning_to_an_order_in_order_to_add_something_shows_its_menu():
    kim = signed_in(HOME, OPEN)
    kim.says("cancel the bell")
    kim.presses("Add something")
    kim.presses("My orders")
    assert "Return something" in kim.presses("KS-1").text


@pytest.mark.parametrize("code", ["en", "es", "de"])
def test_every_built_in_job_has_a_name_in_every_language(code):
    sentences = open_language(code).sentences("support") | open_language(code).sentences("after_sale")
    assert {job.label.template for job in support_desk().flow.jobs.values()} <= sentences.keys()


@pytest.mark.parametrize("no", ["no", "only the bell", "not the boots"])
def test_a_request_that_waits_for_its_order_is_given_up_with_a_word(no):
    reply = says(f"cancel the bell | return the boots, too small | {no}")
    assert (reply.text.startswith("All right, I have not gone ahead"), reply.step) == (True, "approval")


def test_requests_that_wait_for_another_order_to_be_verified_are_not_said_to_be_left_out():
    desk = support_desk()
    desk.send("fay", "Order TR-1007, fay@example.com")
    asked = "The shoes are too small, send them back. "
    asked += "On order TR-1006, swap the tent for the 1 person one, and cancel the flask."
    assert PARTLY not in desk.send("fay", asked).text
    assert len(desk.send("fay", "fay@example.com").state["plan"]) == 3
