"""New dates for a booking."""

from datetime import date

import pytest
from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.domain import Money
from frontdesk.flows import Agree
from frontdesk.flows.engine.parts import Quote
from frontdesk.flows.hotel import Book, HotelFlow, MoveBooking, Search, SetCriteria
from frontdesk.testing import ScriptedModel
from tests.flows.hotel.lobby import (
    ALDER,
    HOTELS,
    TARIFF,
    WAY_TO,
    Guest,
    LiveCatalog,
    booked,
    desk_for,
    morning,
)
from tests.flows.hotel.test_buttons import LANGUAGES, Presser
from tests.flows.hotel.test_guests import EMAIL, STRICT, House
from tests.flows.hotel.test_rooms import ReleasedPort

FREE = evolve(TARIFF, cancellation=STRICT.cancellation)
MOVE = "change my booking to Aug 10 to Aug 14"
A_SUITE = SetCriteria(
    date(2027, 8, 3), date(2027, 8, 9), room="suite", no_preference=("max", "amenities", "airport")
)


def days(house):
    stay = house.booking.reservation.stay
    return stay.check_in.day, stay.check_out.day


def is_quoted(reply):
    return Quote in map(type, reply.parts)


def is_free(house, dates):
    return ALDER in Guest(house.desk, dates).say(*WAY_TO["review"], dates, "search").text


def test_a_move_is_quoted_with_both_totals_keeps_its_number_and_frees_the_old_nights():
    house, events = House(), []
    quote = house.ann.say(MOVE)
    assert ("$3,288.60" in quote.text, "$2,088.00" in quote.text, days(house)) == (True, True, (3, 9))
    reply = house.ann.say("yes")
    assert [(it.id, it.amount, it.status) for it in reply.outcomes] == [
        (house.number, Money.of("2088", "USD"), "booked")
    ]
    assert (reply.step, reply.state["check_in"], reply.committed) == ("done", "2027-08-10", reply.outcomes)
    assert (is_free(house, "Aug 3-9"), is_free(house, "Aug 13-15")) == (True, False)
    assert house.booking.reservation.guest.email == EMAIL
    house.db.events.deliver(events.append)
    assert [(it["type"], it["data"]["check_in"]) for it in events] == [
        ("booking.booked", "2027-08-03"),
        ("booking.moved", "2027-08-10"),
    ]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ("Aug 10-14 instead", (10, 14)),
        ("don't cancel, move it to Aug 10-14", (10, 14)),
        ("cancel my booking|no, move it to Aug 10-14", (10, 14)),
        ("change my booking|Aug 10|4 nights", (10, 14)),
        ("change my booking to Feb 30|Aug 10-14", (10, 14)),
        ("I need to change my dates|Aug 20-24|actually Aug 21|make it 2 nights", (21, 23)),
        ("change my checkout date|12", (3, 12)),
        ("change my booking from Aug 3-9 to Aug 10-14", (10, 14)),
        ("I have it for Aug 3 to Aug 9 and need to move it to Aug 10 to Aug 14", (10, 14)),
        ("move it from Aug 3 to Aug 10", (10, 16)),
        ("change my booking from Aug 3 to Aug 10", (3, 10)),
        ("we can't make those dates, can we do Aug 10 to 14?|yes", (10, 14)),
        ("what does it cost to change my booking?|Aug 10-14", (10, 14)),
        ("one more night please", (3, 10)),
        ("can we stay until the 11th?", (3, 11)),
        ("shorten it to 3 nights", (3, 6)),
        ("move my booking to Aug 5", (5, 11)),
        ("arrive on Aug 5 instead", (5, 9)),
        ("arrive on Aug 20 instead", (20, 26)),
        ("postpone by a week", (10, 16)),
        ("we'd like to come a day earlier", (2, 8)),
        ("how much would it be to move it to Aug 10-14?|yes", (10, 14)),
    ],
)
def test_new_dates_are_read_as_a_correction_is_and_its_own_nights_are_no_obstacle(messages, expected):
    house = House()
    assert (is_quoted(house.ann.say(*messages.split("|"))), days(house)) == (True, (3, 9))
    house.ann.say("yes")
    assert days(house) == expected


@pytest.mark.parametrize(
    "message",
    [
        *("see you on August 3!", "book another room for Sep 1-3", "a suite for Sep 1-3"),
        *(
            "don't change my booking",
            "change my email to bob@example.com",
            "can I get a later checkout?",
            "change my room",
        ),
        *("change my booking to two suites for Aug 10-14", "move it to Elk Meadow Lodge for Aug 10-14"),
        *("change my booking to Aug 14 to Aug 10", "move it to July 1 2027", "move it to Aug 3-9"),
    ],
)
def test_these_lead_to_no_move(message):
    assert House().ann.say(message).step == "done"


@pytest.mark.parametrize(
    ("answer", "moves"),
    [
        *((it, True) for it in ("do it", "yes, move it", "Yes, change the dates", "yes, move my booking")),
        *((it, True) for it in ("yes, August 10 to August 14", "yes, $2,088.00")),
        *((it, False) for it in ("no", "cancel that", "yes, cancel it", "keep the old dates", "change it")),
        *((it, False) for it in ("yes if it is free", "yes but Aug 11", "yes, $3,288.60", "yes, with wifi")),
    ],
)
def test_only_a_plain_yes_moves(answer, moves):
    house = House()
    house.ann.say(MOVE, answer)
    assert (days(house), house.booking.status) == ((10, 14) if moves else (3, 9), "booked")


@pytest.mark.parametrize("is_seen_in_time", [True, False])
def test_nights_that_sell_out_during_the_hold_leave_the_booking_as_it_was(is_seen_in_time, monkeypatch):
    house = House()
    house.ann.say(MOVE)
    bob = Guest(house.desk, "bob")
    assert booked(
        bob.say(*WAY_TO["review"], "Aug 13-15", "search", "book 1", "Bo, b@example.com, 1 adult", "yes")
    )
    if not is_seen_in_time:
        monkeypatch.setattr("frontdesk.adapters.database.bookings.SqlBookings.taken", lambda *_: {})
    assert ("keeps its dates" in house.ann.say("yes").text, days(house)) == (True, (3, 9))
    monkeypatch.undo()
    assert not is_free(house, "Aug 3-9")


def test_several_rooms_move_together_at_a_price_that_is_checked_again():
    catalog = LiveCatalog()
    catalog.change(ALDER, room_count=3)
    desk = Desk(HotelFlow(catalog, FREE, Database(None).bookings), clock=morning())
    ann = Guest(desk, "ann")
    ann.say(evolve(A_SUITE, rooms=2), Search(), Book(ALDER))
    Guest(desk, "bob").say(evolve(A_SUITE, rooms=2), "Aug 20-22", Search(), Book(ALDER))
    assert "keeps its dates" in ann.say("move it to Aug 19-21").text
    assert "$4,176.00" in ann.say("Aug 10-14").text
    catalog.change(ALDER, base_rate=Money.of("200", "USD"))
    reply = ann.say("yes")
    assert (reply.committed, "$7,200.00" in reply.text) == ((), True)
    assert ann.say("yes").outcomes[0].amount == Money.of("7200", "USD")


def test_a_move_ends_with_free_cancelling_even_during_the_hold():
    house = House()
    house.clock.set("2027-07-27T23:58:00-07:00")
    assert is_quoted(house.ann.say(MOVE))
    house.clock.advance(minutes=5)
    for message in ("yes", MOVE):
        reply = house.ann.say(message)
        assert ("only while cancelling is free" in reply.text, days(house)) == (True, (3, 9))
    assert "move_booking" not in str(reply.parts)


def test_a_quote_is_held_for_ten_minutes_however_often_it_is_asked_for():
    house = House()
    for message in (MOVE, MOVE, "yes"):
        reply = house.ann.say(message)
        house.clock.advance(minutes=5)
    assert ("expired" in reply.text, days(house)) == (True, (3, 9))


@pytest.mark.parametrize("held", [MOVE, "cancel my booking"])
def test_a_quote_is_shown_again_once_another_window_has_moved_the_booking(held):
    house = House()
    house.ann.say(held)
    house.later.say(f"move booking {house.number} to Aug 20-22, {EMAIL}", "yes")
    reply = house.ann.say("yes")
    assert (is_quoted(reply), "August 20" in reply.text, reply.committed) == (True, True, ())
    assert "August 20" in reply.outcomes[0].summary


def test_a_cancelled_booking_is_not_moved():
    house = House()
    house.ann.say(MOVE)
    house.later.say(f"cancel {house.number} {EMAIL}", "yes")
    assert ("already been cancelled" in house.ann.say("yes").text, days(house)) == (True, (3, 9))


def test_another_conversation_must_open_the_booking_first_and_is_signed_out_after():
    house = House()
    assert (
        house.later.say("I need to postpone my stay by a week", f"{house.number} eve@example.com").step
        == "find"
    )
    assert house.later.say(EMAIL, "yes").step == "done"
    assert days(house) == (10, 16)
    assert "lee" not in repr(house.db.store.load("hotel", "later")).lower()
    house.clock.advance(minutes=30)
    assert house.later.say("cancel my booking").step == "find"


def test_a_model_reaches_only_the_quote():
    script = [MoveBooking(date(2027, 8, 10), date(2027, 8, 14))]
    model = ScriptedModel(lambda _: script[-1])
    ann = Guest(desk_for(tariff=FREE, model=model))
    ann.say(A_SUITE, Search(), Book(ALDER))
    assert is_quoted(ann.say("the wedding has slipped"))
    script.append(Agree())
    assert ann.say("hmm, I suppose").committed == ()
    assert ann.say("yes").committed[0].amount == Money.of("2088", "USD")


@pytest.mark.parametrize("language", LANGUAGES)
def test_buttons_alone_move_a_booking(language):
    guest = Presser(language, FREE)
    guest.reply = Guest(guest.desk).say(A_SUITE, Search(), Book(ALDER))
    guest.by_label("change_dates", "calendar")
    guest.by_command(check_in="2027-08-10")
    guest.by_command(nights=4)
    assert [it.amount for it in guest.by_label("yes_move").outcomes] == [Money.of("2088", "USD")]


@pytest.mark.parametrize(
    ("language", "messages"),
    [
        ("es", ["quiero cambiar mi reserva del 10/8 al 14/8", "Sí, cambiar las fechas"]),
        ("es", ["Cambiar las fechas", "10/8", "4", "sí, cámbiala"]),
        ("de", ["umbuchen", "10.8.-14.8.", "Ja, Daten ändern"]),
    ],
)
def test_a_move_is_read_in_a_language_with_no_rules(language, messages):
    reply = Guest(desk_for(tariff=FREE, language=language)).say(A_SUITE, Search(), Book(ALDER), *messages)
    assert [it.amount for it in reply.committed] == [Money.of("2088", "USD")]


@pytest.mark.parametrize(
    ("tariff", "port"), [(FREE, ReleasedPort), (TARIFF, lambda: Database(None).bookings)]
)
def test_it_is_not_offered_by_a_port_that_cannot_or_a_tariff_with_no_terms(tariff, port):
    guest = Guest(Desk(HotelFlow(HOTELS, tariff, port()), clock=morning()))
    assert "move_booking" not in str(guest.say(*WAY_TO["done"]).parts)
    assert MoveBooking not in guest.desk.flow.all_commands()
    assert "contact the hotel" in guest.say(MOVE).text
