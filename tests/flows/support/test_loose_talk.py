"""Messages that say more than the request, or say it in passing, on the packaged samples."""

import pytest

from frontdesk.flows.support import ChangeAddress
from tests.flows.support.shop import CLOTHES, Shop, amounts
from tests.flows.support.test_amending import DELIVERED, OPEN, SHIPPED, sample_shop
from tests.flows.support.test_customers import Inbox


@pytest.mark.parametrize(
    "said",
    [
        "take the flask off my order, I still want the tent though",
        "cancel the flask, the tent is fine",
        "I need the tent. Please cancel the flask",
        "cancel the flask, but please send the tent",
    ],
)
def test_an_item_that_is_still_wanted_is_not_cancelled(said):
    assert amounts(sample_shop().customer(OPEN).says(said, "yes"), "cancellation") == ["$32.00"]


@pytest.mark.parametrize("reason", ["dont need two", "I don't want both"])
def test_a_number_that_is_too_many_is_not_the_number_to_return(reason):
    reply = Shop().customer(CLOTHES).says("I'd like to return one of the shirts", reason)
    assert ("How many" in reply.text, reply.outcomes) == (True, ())


def test_a_no_to_a_refund_does_not_refuse_the_swap_beside_it():
    said = "No, I don't want a return, I'd like to swap the jacket for a medium"
    assert amounts(sample_shop().customer(DELIVERED).says(said, "yes"), "exchange") == ["$0.00"]


@pytest.mark.parametrize("said", ["I need my refund", "give me my money"])
def test_asking_for_a_refund_that_is_on_its_way_starts_no_other(said):
    reply = Shop().customer(CLOTHES).says("return the radio, it is broken", said)
    assert (reply.intent, reply.step, len(reply.outcomes)) == ("refund_status", "triage", 1)


def test_whoever_asks_after_a_delivered_parcel_is_offered_a_person():
    assert "ask for a person" in sample_shop().customer(DELIVERED).says("where is my parcel?").text


def test_a_return_of_goods_that_never_came_points_to_a_person():
    assert "ask for a person" in Shop().customer(CLOTHES).says("return the jacket", "it never arrived").text


def test_to_return_what_has_not_been_sent_is_to_cancel_it():
    customer = sample_shop().customer(OPEN)
    assert "has not been sent yet, so this is what I would cancel" in customer.says("return everything").text
    assert [made.kind for made in customer.says("yes").outcomes] == ["cancellation"]
    assert "not been delivered" in sample_shop().customer(SHIPPED).says("return everything").text


def test_the_address_is_told_only_after_a_code():
    customer = sample_shop(mail=(inbox := Inbox())).stranger()
    asked = customer.says(f"{OPEN.id} {OPEN.email}", "what's the shipping address?")
    assert (asked.step, OPEN.ship_to.line1 in asked.text) == ("code", False)
    assert OPEN.ship_to.line1 in customer.says(inbox.code).text


@pytest.mark.parametrize(
    "said",
    [
        ["5 Birch Road, Salem OR 97301"],
        ["5 Birch Road, Salem, OR 97301, usa"],
        ["5 Birch Road, Salem, OR 97301 U.S.A."],
        ["5 Birch Road Salem OR 97301"],
        [ChangeAddress("5 Birch Road", None, "Salem", "OR", "97301", "United States")],
    ],
)
def test_an_address_is_quoted_with_each_part_once(said):
    reply = sample_shop().customer(OPEN).says("change my address", *said)
    assert "to 5 Birch Road, Salem, OR, 97301, US." in reply.text


def test_another_country_at_the_end_of_an_address_is_refused():
    reply = sample_shop().customer(OPEN).says("change my address", "5 Bay St, Toronto ON M5J 2N8, Canada")
    assert "another country" in reply.text
