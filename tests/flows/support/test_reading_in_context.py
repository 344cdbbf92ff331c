"""With no model, a message is read against the customer's orders, the plan, and what was last shown."""

from datetime import date

import pytest
from attrs import evolve

from frontdesk.domain import Address, Variant
from frontdesk.flows.support import CancelOrder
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
        "cancel all except the bell and the socks": "cancel KS-2 400.00",
        "cancel the bell | no. cancel the bicycle": "cancel KS-2 400.00",
        "cancel the bell | nah, leave it. cancel the bicycle": "cancel KS-2 400.00",
        "cancel the bell | never mind that, change the bicycle to blue": "change_items KS-2 50.00",
        "cancel the bell and return the toaster": "cancel KS-2 12.00",
        "cancel the bell. My address is fine": "cancel KS-2 12.00",
        "cancel the bell | change the bicycle to blue. I don't want to cancel the whole order": (
            "cancel KS-2 12.00 / change_items KS-2 50.00"
        ),
        "what would I get back if I cancelled the bell? | ok, do that": "cancel KS-2 12.00",
        "what if I cancelled the bell?": "",
        "I'd like to change the bicycle. Bicycle: the grey one": "change_items KS-2 -20.00",
        "cancel the bell | change the bicycle to blue | Make the bicycle grey. The bell is right": (
            "cancel KS-2 12.00 / change_items KS-2 -20.00"
        ),
        "KS-2 | I do not want to cancel my order": "",
        "return the bell from KS-5, too small": "return KS-5 None",
        "cancel or return everything | Both. Actually never mind, don't do anything": "",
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


@pytest.mark.parametrize(
    ("said", "orders", "streets"),
    [
        ("send the bicycle to my sister at 5 Back Lane, Salem, OR 97301", "2", ["5 Back Lane, Salem"]),
        ("KS-4 | change the address to 5 Bell Street, Salem, OR 97301", "4", ["5 Bell Street, Salem"]),
        ("send the lamp to 5 Bell Street, Salem, OR 97301", "4", ["5 Bell Street, Salem"]),
        (
            "send the bicycle to 5 Back Lane, Salem, OR 97301 and the lamp to 9 Elm Street, Salem, OR 97302",
            "24",
            ["to 5 Back Lane, Salem, OR, 97301, US", "to 9 Elm Street, Salem, OR, 97302, US"],
        ),
    ],
)
def test_a_street_names_no_goods_and_no_job(said, orders, streets):
    reply = last(said, OPEN, LAMP)
    assert planned(reply) == " / ".join(f"change_address KS-{order} None" for order in orders)
    assert all(street in reply.text for street in streets)


@pytest.mark.parametrize(
    "said",
    [
        "don't send the bicycle to my New Haven address",
        "send the bicycle to my new address, not New Haven",
        "send the bicycle to the same address as my lamp, but apt 5",
    ],
)
def test_another_orders_address_is_not_taken_where_the_words_say_more(said):
    assert "I would send the order to 8 Quay Street, New Haven" not in last(said, OPEN, LAMP).text


@pytest.mark.parametrize("asked", ["what is the cheapest socks you have?", "do you have the socks in grey?"])
def test_a_question_about_a_product_does_not_turn_to_another_order(asked):
    grey, red = (
        order(key, line("L1", "Wool socks", 1, price, colour))
        for key, price, colour in (("KS-5", 9, "grey"), ("KS-7", 11, "red"))
    )
    assert made(last(f"KS-7 | {asked} | return the socks, too small", grey, red)) == "refund $11.00"


@pytest.mark.parametrize(
    "wish", ["a white 3XL", "the second cheapest", "green XL and one for white M", "a 3XL"]
)
def test_a_variant_is_not_guessed_from_a_part_of_the_wish(wish):
    assert planned(last(f"exchange one tee for {wish}", TEES, products=TEE_SIZES)) == "exchange KS-6 None"


def test_an_option_that_is_ruled_out_is_not_chosen():
    reply = last("exchange one tee for the cheapest XL except white", TEES, products=TEE_SIZES)
    assert planned(reply) == "exchange KS-6 2.00"


MUGS = evolve(
    order("KS-8", line("L1", "Blue mug", 4, 10), line("L2", "Tote", 1, 7)), delivered=None, stage="open"
)


@pytest.mark.parametrize(
    "said",
    [
        "cancel all but one of the mugs",
        "cancel all the mugs except one",
        "cancel the mugs but keep one",
        "I only need 3 mugs, cancel the rest",
    ],
)
def test_a_count_of_those_that_stay_is_not_the_count_to_cancel(said):
    kim = signed_in(MUGS)
    assert "How many" in kim.says(said).text and planned(kim.says("3")) == "cancel KS-8 30.00"


@pytest.mark.parametrize("said", ["make it three", "three", "3 mugs", "no, three"])
def test_a_count_is_corrected_at_the_quote_of_a_cancellation(said):
    assert planned(last(f"cancel two of the mugs | {said}", MUGS)) == "cancel KS-8 30.00"


@pytest.mark.parametrize(
    "said", ["actually undo that", "please don't cancel it", "I changed my mind, I want to keep the bicycle"]
)
def test_regret_after_a_cancellation_is_no_goodbye(said):
    reply = last(f"cancel the bicycle | yes | {said}")
    assert "can't do that" in reply.text and "Goodbye" not in reply.text


def test_a_person_is_called_beside_a_request():
    assert [outcome.kind for outcome in last("cancel the bell and I want a person").outcomes][-1:] == [
        "ticket"
    ]


def test_where_an_item_is_is_told_by_its_order():
    assert last("where's my bicycle?").trace.commands[0]["name"] == "track_order"


def test_nothing_is_said_of_a_return_where_nothing_has_been_sent():
    assert "return" not in last("cancel the bicycle | how much goes back to my card?").text


def test_a_no_gives_up_the_request_that_waited_for_its_order():
    orders = (evolve(it, delivered=None, stage="open") for it in (HOME, MORE_BOOTS))
    assert planned(last("cancel the boots | no, cancel the socks instead", *orders)) == "cancel KS-3 9.00"


class LikeEverything:
    """An encoder to which every message is like the examples of a cancellation."""

    def prepare(self, sets):
        pass

    def scores(self, text, sets):
        return [float(examples.command == CancelOrder()) for examples in sets]


TWO_SOCKS = [
    evolve(OPEN, id=key, lines=(line("L1", "Wool socks", 1, 400, colour), line("L2", "Tote", 1, 12)))
    for key, colour in (("KS-5", "grey"), ("KS-7", "red"))
]


@pytest.mark.parametrize(
    ("said", "plan"),
    [
        ("KS-5 | scrap the lot", "cancel KS-5 412.00"),
        ("KS-5 | please don't cancel it", ""),
        ("KS-5 | reinstate it", ""),
        ("cancel the socks | KS-7", "cancel KS-7 400.00"),
        ("cancel the socks | the red ones", "cancel KS-7 400.00"),
    ],
)
def test_the_local_reader_overrules_no_negation_limit_or_named_item(said, plan, monkeypatch):
    monkeypatch.setattr("frontdesk.adapters.local.open_local", lambda *_: LikeEverything())
    assert planned(last(said, *TWO_SOCKS, model="local")) == plan


def test_a_correction_that_names_the_old_option_too_takes_the_new_one():
    tees = evolve(TEES, lines=(*TEES.lines, line("L2", "Tote", 1, 7)))
    said = "exchange one tee for white | No. M is too small. I need XL, white"
    assert planned(last(said, tees, products=TEE_SIZES)) == "exchange KS-6 -2.00"


def test_a_no_is_kept_where_the_rest_of_the_message_waits_for_its_order():
    kim = signed_in(OPEN, HOME, MORE_BOOTS)
    assert planned(kim.says("cancel the bell", "No, I'll keep it. Return the boots, too small")) == ""
    assert planned(kim.says("KS-3")) == "return KS-3 120.00"


def test_an_order_that_is_named_later_is_not_the_source_of_an_address():
    said = "For KS-2, change the address to the same as order KS-4. Also for KS-2, cancel the bell"
    assert "I would send the order to 8 Quay Street" in last(said, OPEN, LAMP).text
