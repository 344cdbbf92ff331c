"""Words spend only as a plain yes or an instruction, in both flows. The sentences are model-labelled."""

import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.domain import CancellationRule
from frontdesk.flows import Agree, Reading
from frontdesk.flows.hotel import Book, HotelFlow
from frontdesk.flows.support import Item, ReturnItems, SupportFlow
from tests.flows.hotel.lobby import ALDER, CASCADE, ELK, TARIFF, Guest, booked, desk_for
from tests.flows.support.shop import CLOTHES, POLICY, Shop, amounts

SHIRTS = "return both shirts, they're too small"
JACKET = "return the jacket, too big"  # above the limit, so it is quoted
CLAUSES = [
    *("abort it", "that's incorrect", "my wife must agree", "send a large instead", "I changed my mind"),
    *("on Friday", "2", "the other order", "just kidding", "who won the match", "no", "to my new card"),
]
strange_words = st.text("bcdfghjklmnpqrstvwxz", min_size=4, max_size=9)
clauses = st.sampled_from(CLAUSES) | strange_words


def joined(extra):
    return st.tuples(extra, st.sampled_from([". ", ", ", " ", "\n", " - ", "! "]), st.booleans()).map(
        lambda drawn: lambda text: drawn[1].join([text, drawn[0]][:: 1 if drawn[2] else -1])
    )


def spent_on(add):
    """What each of two instructions and two yeses commits, once something is added to it."""
    return [
        amounts(Shop(CLOTHES).customer().says(add(SHIRTS))),
        amounts(Shop(CLOTHES).customer().says(JACKET, add("yes"))),
        booked(Guest(desk_for()).at("results").say(add("book hotel 1"))),
        booked(Guest(desk_for()).at("results").say("can I book 2?", add("yes, book it"))),
    ]


@given(joined(clauses))
def test_any_further_clause_leaves_no_effect(add):
    assert spent_on(add) == [[], [], [], []]


@given(joined(st.sampled_from(["please", "thanks", "thank you so much"])))
def test_courtesy_changes_nothing(add):
    assert spent_on(add) == [["$80.00"], ["$240.00"], [ALDER], [CASCADE]]


@pytest.mark.parametrize("command", [ReturnItems((Item("L2", "too_small"),)), Agree()])
def test_a_support_reader_that_is_always_sure_spends_nothing(command, monkeypatch):
    customer = Shop().customer()
    customer.says(JACKET)
    monkeypatch.setattr(SupportFlow, "read", lambda *_: Reading((command,), sure=True))
    assert not customer.says(*CLAUSES[:4], "hmm").outcomes


@pytest.mark.parametrize("command", [Book(ALDER), Agree()])
def test_a_hotel_reader_that_is_always_sure_spends_nothing(command, monkeypatch):
    guest = Guest(desk_for()).at("results")
    monkeypatch.setattr(HotelFlow, "read", lambda *_: Reading((command,), sure=True))
    assert not guest.say(*CLAUSES[:4], "hmm").outcomes


@pytest.mark.parametrize(
    ("messages", "paid"),
    [
        (["Hi, please return both shirts instead, they're too small. Thanks!"], ["$80.00"]),
        (["I'd like to send back one of the shirts because it is too tight"], ["$40.00"]),
        (["return a shirt, because I changed my mind"], ["$40.00"]),
        (["I want to return something", "2", "too small"], []),
        (["return item 2, too small"], []),
        (["return L2, too small"], []),
        (["return both shirts", "too small"], ["$80.00"]),
        (["return the shirt", "just one", "it's too small"], []),
        (["the shirts are too small"], []),
        (["the shirts are too small, I need a bigger size"], []),
        (["can you return both shirts? They are too small"], []),
        (["I sent back the shirts last week, too small"], []),
        (["checking on my return", "the shirts", "too small"], []),
        (["return the shirts", "my wife has to agree first", "too small"], []),
        (["return one shirt, too small"] * 2, ["$40.00"]),
        ([JACKET, "Yes, return the jacket"], ["$240.00"]),
        ([JACKET, "ok, refund the rain jacket for $240"], ["$240.00"]),
        ([JACKET, "yes, return the shirts"], []),
        ([JACKET, "yes, refund $250"], []),
        ([JACKET, "yes, refund €240"], []),
        ([JACKET, "yes, refund 240.00 USD"], ["$240.00"]),
        ([JACKET, "yes, book it"], []),
        (["one shirt is too small", "yes, return both shirts"], []),
        (["how much would I get if I return the shirts, too small?", "ok thanks"], []),
    ],
    ids=str,
)
def test_what_a_customer_s_words_pay(messages, paid):
    assert amounts(Shop().customer().says(*messages)) == paid


def test_buttons_that_give_details_do_not_turn_a_complaint_into_an_instruction():
    customer = Shop().customer()
    customer.says("I have a problem with my return")
    customer.presses("Linen")
    customer.presses("2")
    reply = customer.presses("Too small")
    assert (reply.step, reply.outcomes) == ("approval", ())


@pytest.mark.parametrize(
    ("details", "paid"),
    [("KS-2001, kim@example.com", ["$80.00"]), ("I have a question about KS-2001, kim@example.com", [])],
)
def test_an_instruction_is_carried_past_bare_details_only(details, paid):
    assert amounts(Shop().stranger().says(SHIRTS, details)) == paid


@pytest.mark.parametrize(
    ("messages", "hotels"),
    [
        (["2"], [CASCADE]),
        (["can I change the number of nights", "2"], []),
        (["zxcv qwrt", "Elk Meadow"], []),
        (["zxcv qwrt", "book 2"], [CASCADE]),
        (["Elk Meadow please"], [ELK]),
        (["I'll take the cheapest one"], [ELK]),
        (["tell me about 2", "book it"], [CASCADE]),
        (["can I book 2?", "yes, book Cascade Gate"], [CASCADE]),
        (["can I book 2?", "yes, book hotel 1"], []),
        (["book 2 suites"], []),
        (["tell me about 2", "1"], []),
        (["compare 1 and 2", "2"], []),
        (["compare 1 and 2", "book the cheapest"], []),
        (["compare 2 and 3", "book the first one"], []),
    ],
    ids=str,
)
def test_what_a_guest_s_words_book(messages, hotels):
    assert booked(Guest(desk_for()).at("results").say(*messages)) == hotels


TERMS = evolve(TARIFF, guest_details=("name", "email", "party"), cancellation=CancellationRule(60, 25))
DETAILS = ["book 1", "Mr and Mrs Smith", "smith@example.com", "me and my wife"]


def test_a_question_about_the_fee_is_answered_and_holds_no_quote():
    guest = Guest(desk_for(tariff=TERMS)).at("results")
    reply = guest.say(*DETAILS, "yes", "what would it cost to cancel?")
    assert "would cost $822.15" in reply.text
    assert guest.say("ok thanks").outcomes[0].status == "booked"


def test_a_quote_shows_the_name_and_the_party_and_the_name_is_not_stored():
    guest = Guest(desk_for(tariff=TERMS)).at("results")
    assert "name of Mr and Mrs Smith. It would be for 2 guests." in guest.say(*DETAILS).text
    assert "Smith" not in str(guest.desk.transcript("main"))


def test_a_booking_that_another_conversation_cancelled_is_told_as_cancelled():
    guest = Guest(desk_for(tariff=TERMS)).at("results")
    number = guest.say(*DETAILS, "yes").outcomes[0].id
    Guest(guest.desk, "other").say(f"cancel booking {number}, smith@example.com", "yes")
    reply = guest.say("repeat")
    assert "is cancelled" in reply.text
    assert reply.outcomes[0].status == "cancelled"


def test_the_desk_does_not_agree_to_what_it_has_not_done():
    reply = Shop().customer().says(SHIRTS, "just cancel it")
    assert reply.text.startswith(("There is no unpaid return to cancel.", "All right, I will leave"))


def test_only_the_units_of_an_open_return_are_said_to_be_in_one():
    shop = Shop(policy=evolve(POLICY, refund_on="receipt"))
    customer = shop.customer()
    shop.db.staff.receive(customer.says("return one shirt, too small").outcomes[0].id)
    customer.says("return one shirt, too small", "yes")
    assert "1 returned, 1 in a return" in customer.says("show my order").text


def test_a_closed_ticket_is_told_as_closed():
    shop = Shop()
    customer = shop.customer()
    ticket = customer.says("the charge is wrong", "PAY-701").outcomes[0].id
    shop.db.staff.close(ticket)
    reply = customer.says("bye")
    assert f"{ticket} has been closed" in reply.text
    assert "look into" not in reply.text


def test_a_question_asked_before_verifying_shows_the_order_once():
    assert (
        Shop().stranger().says("what is in my order?", "KS-2001 kim@example.com").text.count("Felt hat") == 1
    )
