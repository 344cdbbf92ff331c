"""Several rooms in one booking."""

import pytest
from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.adapters.database.views import view
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.domain import Money
from frontdesk.domain.tariff import Tax
from frontdesk.flows.engine.parts import Quote, Table
from frontdesk.flows.hotel import HotelFlow, Search, SetCriteria
from frontdesk.testing import ScriptedModel
from tests.flows.hotel.lobby import ALDER, CASCADE, HOTELS, TARIFF, Guest, booked, desk_for, morning
from tests.flows.hotel.test_buttons import LANGUAGES, Presser
from tests.flows.hotel.test_guests import EMAIL, STRICT


class ReleasedPort:
    """It has the four methods, and nothing else."""

    def __init__(self):
        real = Database(None).bookings
        self.taken, self.book, self.find, self.cancel = real.taken, real.book, real.find, real.cancel


def asked(reply):
    return int(reply.state.get("rooms", 1)), reply.state["room"]


def with_two_suites(guest):
    guest.at("review").say("two suites", "search")
    return guest


@pytest.mark.parametrize(
    ("messages", "rooms", "room"),
    [
        *(
            (it, 2, "suite")
            for it in ("two suites", "suite x2", "2 x suite", "a couple of suites", "2 suite")
        ),
        *((it, 2, "two beds") for it in ("2 double rooms", "two rooms with two beds", "two 2-bed rooms")),
        *((it, 1, "two beds") for it in ("two queens", "2 beds", "1 room, two beds", "a 2 bed room for 2")),
        ("2 queen rooms", 2, "one bed"),
        ("2 king suites", 2, "suite"),
        ("nine suites", 9, "suite"),
        ("3 rooms|suite", 3, "suite"),
        ("a suite each|3", 3, "suite"),
        ("2-3 suites|two", 2, "suite"),
        ("two suites|not 2 rooms, 4 rooms", 4, "suite"),
        ("two suites|change two suites to five suites", 5, "suite"),
        ("two suites|one more room", 3, "suite"),
        ("two suites|one room fewer", 1, "suite"),
        ("two suites|just one suite", 1, "suite"),
        ("two suites|a double instead", 2, "two beds"),
        *((it, 1, None) for it in ("ten suites", "0 suites", "2.5 suites", "2 suites and a double")),
    ],
)
def test_rooms_are_counted(guest, messages, rooms, room):
    assert asked(guest.at("room").say(*messages.split("|"))) == (rooms, room)


def test_a_bare_number_is_a_hotel_and_a_count_books_nothing(guest):
    assert booked(guest.at("results").say("book 2")) == [CASCADE]
    for message in ("book 2 suites", "book 2 rooms", "book 2 rooms at hotel 1", "I want a second room"):
        reply = Guest(guest.desk, message).at("results").say(message)
        assert (asked(reply), reply.step, reply.outcomes) == ((2, "suite"), "review", ())


def test_the_price_of_one_room_is_not_given_for_two(guest):
    assert "$" not in guest.at("results").say("how much for two suites at hotel 1?").text


@pytest.mark.parametrize("messages", [["book a room at hotel 1"], ["can I book 1?", "yes, book the room"]])
def test_a_word_for_one_room_does_not_book_two(guest, messages):
    assert with_two_suites(guest).say(*messages).outcomes == ()
    assert booked(guest.say("yes, both rooms")) == [ALDER]


def test_every_amount_is_for_all_the_rooms():
    db = Database(None)
    tariff = evolve(TARIFF, taxes=(Tax("city fee", per_night=Money.of("3.50", "USD")),))
    guest = with_two_suites(Guest(desk_for(tariff=tariff, db=db)))
    (table,) = (part for part in guest.say("compare 1 and 2").parts if isinstance(part, Table))
    assert [row[1] for row in (table.rows[0], *table.rows[-2:])] == ["$1,044.00", "$42.00", "$6,619.20"]
    (quote,) = (part for part in guest.say("can I book 1?").parts if isinstance(part, Quote))
    assert [amount for _, amount in (*quote.lines, quote.total)] == ["$6,577.20", "$42.00", "$6,619.20"]
    assert "2 × suite" in guest.say("yes, two suites").outcomes[0].summary
    assert [(it["rooms"], it["amount"]) for it in map(view, db.staff.bookings())] == [(2, "6619.20")]


def test_a_hotel_with_too_few_rooms_left_is_neither_booked_nor_listed():
    desk = desk_for([evolve(hotel, room_count=3) for hotel in HOTELS])
    ann, bob = (with_two_suites(Guest(desk, name)) for name in ("ann", "bob"))
    assert booked(ann.say("book 1")) == [ALDER]
    reply = bob.say("book 1")
    assert (reply.outcomes, "sold out" in reply.text, ALDER in bob.say("repeat").text) == ((), True, False)
    assert ALDER in bob.say("just one suite, search").text


def test_a_party_may_fill_all_the_rooms():
    guest = with_two_suites(Guest(desk_for(tariff=STRICT)))
    assert "at most 8, not 9" in guest.say("book 1", f"Ann Lee, {EMAIL}, 9 adults").text
    assert "8 guests" in guest.say("8").text
    assert asked(guest.say("just one suite")) == (2, "suite")


@pytest.mark.parametrize(
    ("language", "message"), [("es", "dos suites"), ("es", "2 x suite"), ("de", "zwei Suiten")]
)
def test_a_count_is_read_in_a_language_with_no_rules(language, message):
    assert asked(Guest(desk_for(language=language)).say(message)) == (2, "suite")


@pytest.mark.parametrize("language", LANGUAGES)
def test_buttons_alone_book_three_rooms(language):
    guest = Presser(language, TARIFF)
    anything = SetCriteria(room="suite", no_preference=("max", "amenities", "airport"))
    guest.reply = Guest(guest.desk).say("2027-08-03 - 2027-08-09", anything)
    guest.by_label("change", "change_rooms")
    guest.by_command(rooms=3)
    guest.by_label("search")
    assert guest.by_command(hotel=ALDER).outcomes[0].amount == Money.of("9865.80", "USD")


def test_a_model_cannot_invent_a_count():
    guest = Guest(desk_for(model=ScriptedModel(lambda _: SetCriteria(room="suite", rooms=3))))
    assert asked(guest.say("lodging for the lot of us")) == (1, None)
    assert asked(guest.say("three of the swanky sort")) == (3, "suite")


def test_a_port_that_does_not_say_so_is_never_asked_for_several():
    guest = Guest(Desk(HotelFlow(HOTELS, TARIFF, ReleasedPort()), clock=morning())).at("review")
    for message in ("two suites", "several rooms", SetCriteria(rooms=2)):
        assert "one room at a time" in guest.say(message).text
        guest.say("repeat")
    assert "number of rooms" not in str(guest.say("change my search").parts)
    assert guest.say(Search(), "book 1").outcomes[0].amount == Money.of("3288.60", "USD")


def test_a_guest_who_would_cancel_one_room_is_told_that_all_would_go():
    guest = with_two_suites(Guest(desk_for(tariff=STRICT)))
    guest.say("book 1", f"Ann Lee, {EMAIL}, 4 adults", "yes")
    assert "would cancel all 2 rooms" in guest.say("cancel one of the rooms").text
