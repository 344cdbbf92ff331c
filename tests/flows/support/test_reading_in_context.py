"""With no model, a message is read against the customer's orders, the plan, and what was last shown."""

from datetime import date

import pytest
from attrs import evolve

from frontdesk.domain import Address, Variant
from tests.flows.support.shop import line, order
from tests.flows.support.test_plans import HOME, MORE_BOOTS, OPEN, VARIANTS, made, planned, signed_in

LAMP = order(
    "KS-4",
    line("L1", "Desk lamp", 1, 35),
    delivered=None,
    stage="open",
    placed=date(2027, 7, 13),
    ship_to=Address("8 Quay Street", "", "New Haven", "CT", "06510", "US"),
)
SOCKS = order("KS-5", line("L1", "Wool socks", 1, 9))
TEES = order("KS-6", line("L1", "Cotton tee", 3, 20, "green", "M", sku="GM"))
TEE_SIZES = [
    Variant(f"{colour[0].upper()}{size}", "Cotton tee", (colour, size), price, 4)
    for colour, size, price in (
        ("green", "M", 20),
        ("green", "XL", 22),
        ("green", "2XL", 24),
        ("white", "M", 15),
        ("white", "XL", 18),
    )
]


def last(said, *orders, **options):
    return signed_in(*orders, **options).says(*said.split(" | "))


@pytest.mark.parametrize(
    ("said", "plan"),
    {
        "cancel my pending order": "cancel KS-2 412.00",
        "cancel the bicycle and return the socks, too small": "cancel KS-2 400.00 / return KS-5 9.00",
        "cancel or return everything in all my orders except the socks": "cancel KS-2 412.00",
        "cancel or return everything | both": "cancel KS-2 412.00 / return KS-5 None",
        "cancel or return everything | Both. Except the socks, I love those": "cancel KS-2 412.00",
        "cancel KS-2 | take the bell out of the cancellation": "cancel KS-2 400.00",
        "cancel KS-2 | the bell stays": "cancel KS-2 400.00",
        "cancel the bell | No, cancel the whole order": "cancel KS-2 412.00",
        "return the socks, too small, or if that is not possible cancel the bell": "return KS-5 9.00",
        "cancel the bell | I never asked to cancel. Return the socks, too small": "return KS-5 9.00",
        "send KS-2 to 5 Back Lane, Salem, OR 97301 | No to that address, forget it. Cancel the bell": (
            "cancel KS-2 12.00"
        ),
        "change the bicycle to the cheapest one": "change_items KS-2 -20.00",
        "how much would I get back if I cancel the bell? | ok, do that": "cancel KS-2 12.00",
    }.items(),
)
def test_each_request_finds_its_order(said, plan):
    assert planned(last(said, SOCKS, OPEN)) == plan


def test_an_item_that_is_named_twice_and_taken_out_is_not_asked_for():
    said = (
        "return everything in KS-1, too small | The boots are still there. Take the boots out of the return"
    )
    assert planned(last(said)) == "return KS-1 60.00"


def test_an_item_on_two_orders_is_asked_about_and_the_request_is_kept():
    kim = signed_in(HOME, MORE_BOOTS)
    assert planned(kim.says("return the boots, too small")) == "" and "Which" in kim.last.text
    assert planned(kim.says("the one with the socks")) == "return KS-3 120.00"


@pytest.mark.parametrize("source", ["the same address as my lamp", "my New Haven address"])
def test_an_address_is_taken_from_another_order(source):
    reply = last(f"send the bicycle to {source}", OPEN, LAMP)
    assert planned(reply) == "change_address KS-2 None" and "8 Quay Street" in reply.text


@pytest.mark.parametrize(
    ("wish", "variant"),
    [("green XL", "green, XL"), ("a 2XL", "green, 2XL"), ("the cheapest XL", "white, XL")],
)
def test_an_option_is_taken_whole(wish, variant):
    reply = last(f"exchange one tee for {wish}", TEES, products=TEE_SIZES)
    assert "1 x Cotton tee (green, M) for " + variant in " ".join(reply.text.split())


def test_half_a_size_is_not_the_whole_size():
    sizes = [*VARIANTS, Variant("B10H", "Hiking boots", ("10.5",), 125, 2)]
    assert planned(last("exchange the boots for a 10½", products=sizes)) == "exchange KS-1 5.00"
    assert "for 10 " not in last("exchange the boots for a 10½").text


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("how much did I pay?", "$60.00"),
        ("how many tee options do you have?", "5 variants"),
        ("what is the cheapest green tee you have?", "green, M: $20.00"),
        ("can you undo the cancellation?", "can't"),
    ],
)
def test_a_question_is_answered_from_the_records_and_asks_for_nothing(said, answer):
    reply = last(said, TEES, products=TEE_SIZES)
    assert answer in reply.text and planned(reply) == made(reply) == ""


@pytest.mark.parametrize(
    ("beside", "limit"),
    [("Refund it to my PayPal", "way of payment"), ("Also change my default address", "default address")],
)
def test_what_the_desk_cannot_do_is_said_beside_the_quote(beside, limit):
    reply = last(f"Cancel the bell. {beside}")
    assert planned(reply) == "cancel KS-2 12.00" and limit in reply.text


def test_the_way_that_the_order_was_paid_is_no_limit():
    paid = evolve(OPEN, payments=tuple(evolve(payment, method="paypal") for payment in OPEN.payments))
    assert "can't" not in last("Cancel the bell. Refund it to my PayPal", paid).text
