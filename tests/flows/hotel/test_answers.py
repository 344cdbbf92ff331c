"""Questions are answered from the records, and nothing is said twice."""

import json

import pytest
from attrs import evolve

from frontdesk.flows import Aside
from frontdesk.flows.engine.parts import Cards, Quote, Table
from frontdesk.flows.hotel import Describe
from frontdesk.testing import ScriptedModel
from tests.flows.hotel.lobby import ALDER, CASCADE, ELK, HOTELS, KESTREL, WAY_TO, Guest, booked, desk_for

CHEAPEST = f"The lowest total is $2,891.70, at {ELK} (number 3)."
CENTRAL = f"Nearest to the centre: {ELK} (number 3), 8.1 miles away."
BY_THE_AIRPORT = f"Nearest to the airport: {CASCADE} (number 2), 1.6 miles away."
DIFFERENCE = (
    f"{ELK} (number 3) is $2,891.70 for your stay. {CASCADE} (number 2) is $3,628.80 for your stay. "
    "The difference is $737.10."
)


@pytest.mark.parametrize(
    ("messages", "answer"),
    [
        ("which is the cheapest?", CHEAPEST),
        ("which is the most expensive?", f"The highest total is $3,628.80, at {CASCADE} (number 2)."),
        ("which is closest to downtown?", CENTRAL),
        ("close to downtown", CENTRAL),
        ("which one is nearest the airport", BY_THE_AIRPORT),
        ("what's the best one?", f"{CHEAPEST} {CENTRAL} {BY_THE_AIRPORT}"),
        ("how much more is 2 than 3?", DIFFERENCE),
        ("is 2 cheaper than 3?", DIFFERENCE),
        ("tell me about 2>is it cheaper than Elk Meadow?", DIFFERENCE),
        ("compare 2 and 3>which is cheaper?", DIFFERENCE),
        ("how far is the cheapest from the airport?", f"{ELK} (number 3) is 18.3 miles from the airport."),
        ("does the cheapest allow dogs?", f"Yes, {ELK} lists pet friendly."),
        ("which have a pool?", f"You will find indoor pool at {ALDER} and {KESTREL}."),
        ("the one with a spa", "None of these hotels lists spa."),
        (
            "which is cheapest with breakfast?",
            f"You will find breakfast at {ALDER} and {KESTREL}. "
            f"Of those, the lowest total is $3,061.80, at {KESTREL} (number 4).",
        ),
    ],
)
def test_a_question_gets_its_answer_and_no_more(guest, messages, answer):
    before = guest.say(*WAY_TO["results"])
    reply = guest.say(*messages.split(">"))
    assert (reply.text, reply.state, reply.offer) == (answer, before.state, before.offer)


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        (Describe((), on="price"), CHEAPEST),
        (Describe((ALDER, CASCADE, ELK, KESTREL), on="airport"), BY_THE_AIRPORT),
        (Describe((CASCADE, ELK), on="price"), DIFFERENCE),
        (Describe((ELK,), ("spa", "pet friendly")), f"{ELK} lists pet friendly, but not spa."),
    ],
)
def test_a_model_asks_the_same_questions(command, answer):
    with ScriptedModel(command) as model:
        assert Guest(desk_for(model=model)).at("results").say("zork").text == answer


def test_a_hotel_on_another_page_is_ranked_too_and_quoted_before_it_is_booked(guest):
    assert "$895.86, at Marine Drive Motel (number 13)" in guest.at("pages").say("which is cheapest?").text
    assert guest.say("book 12").outcomes == ()
    assert guest.say("no", "which is cheapest?", "book it").outcomes == ()
    assert booked(guest.say("yes, book Marine Drive Motel")) == ["Marine Drive Motel"]


def test_the_first_of_a_table_is_not_the_first_of_the_page(guest):
    assert guest.at("pages").say("compare 12 and 13", "book the first").outcomes == ()
    assert booked(guest.say("yes")) == ["Larch Hollow Inn"]


@pytest.mark.parametrize(
    ("message", "numbers"),
    [
        ("the cheapest two", "34"),
        ("compare the three cheapest", "341"),
        ("compare the 2 closest to the airport", "23"),
        ("compare the ones with a pool", "14"),
        ("which allow dogs?>compare them", "34"),
        ("I want to compare two hotels>elk meadow>1", "31"),
    ],
)
def test_hotels_are_compared_by_description(guest, message, numbers):
    (table,) = [
        part for part in guest.at("results").say(*message.split(">")).parts if isinstance(part, Table)
    ]
    assert "".join(title[0] for title in table.header[1:]) == numbers


@pytest.mark.parametrize(
    ("message", "hotel"), [("the cheapest one with a pool", KESTREL), ("the hotel with the shuttle", CASCADE)]
)
def test_a_hotel_that_is_described_is_quoted(guest, message, hotel):
    assert guest.at("results").say(message).outcomes == ()
    assert booked(guest.say("yes")) == [hotel]


@pytest.mark.parametrize("step", ["review", "results", "compare", "done"])
@pytest.mark.parametrize("message", ["thanks", "zork", "is there a spa?", "max -5"])
def test_what_is_on_show_is_shown_again_only_when_asked_for(guest, step, message):
    shown = guest.say(*WAY_TO[step])
    reply = guest.say(message)
    assert "August" not in reply.text
    assert not {Cards, Table, Quote} & set(map(type, reply.parts))
    again = guest.say("repeat")
    assert "August" in again.text
    assert {Cards, Table} & set(map(type, again.parts)) == {Cards, Table} & set(map(type, shown.parts))


def test_a_correction_reads_back_only_what_changed(guest):
    text = guest.at("review").say("two beds").text
    assert text == "Room: two beds. Shall I search, or would you like to change anything?"


def results_told_to_a_model(hotels):
    with ScriptedModel(Aside("unclear")) as model:
        Guest(desk_for(hotels, model=model)).at("pages").say("zork")
    (told,) = [message.text for message in model.requests[0].messages if '"results":' in message.text]
    return json.loads(told)["results"]


def test_a_model_is_told_the_page_in_brief_whatever_the_catalog_holds():
    assert results_told_to_a_model(HOTELS)[0] == (
        f"1. {ALDER} $1,315.44; airport 19.4 mi, centre 9.8 mi; "
        "free wifi, free parking, breakfast, indoor pool"
    )
    amenities = tuple(f"amenity {number}" for number in range(200))
    vast = [evolve(HOTELS[0], name=f"{number} {'x' * 250}", amenities=amenities) for number in range(300)]
    assert len("".join(results_told_to_a_model(vast))) < 2700
