import pytest
from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.adapters.wiring.built_in import hotel_desk
from frontdesk.domain import Money
from frontdesk.domain.cancellation import CancellationRule
from frontdesk.flows import Agree, Aside
from frontdesk.flows.hotel import FindBooking
from frontdesk.testing import ScriptedModel, SeededIdentifiers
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
from tests.flows.support.test_customers import Inbox

STRICT = evolve(
    TARIFF,
    guest_details=("name", "email", "party"),
    capacity={"one bed": 2, "suite": 4},
    cancellation=CancellationRule(free_days=7, fee_percent=10),
)
EMAIL = "ann.lee@example.com"


class House:
    """A hotel with one room, which Ann has booked."""

    def __init__(self, **options):
        catalog = LiveCatalog()
        catalog.change(ALDER, room_count=1)
        self.clock, self.db = morning(), Database(None, ids=SeededIdentifiers())
        self.desk = desk_for(catalog.current, STRICT, db=self.db, clock=self.clock, **options)
        self.ann = Guest(self.desk, "ann").at("results")
        self.number = self.ann.say("book 1", f"Ann Lee, {EMAIL}, 2 adults", "yes").outcomes[0].id
        self.later = Guest(self.desk, "later")

    @property
    def booking(self):
        return self.db.bookings.find(self.number)


@pytest.mark.parametrize(
    ("messages", "name"),
    [
        (["Ann Lee", EMAIL, "3"], "Ann Lee"),
        ([f"My name is Zoë O'Neil-May and my email is {EMAIL}. There are three of us"], "Zoë O'Neil-May"),
        (["Jo Park", "does it have a pool?", EMAIL, "3"], "Jo Park"),
        (["help", "it's Dr. Will Park", f"{EMAIL}, 2 adults and 1 child"], "Dr. Will Park"),
        (["April Young", "ann at home", "ann@nowhere", EMAIL, "party of 5", "party of 3"], "April Young"),
    ],
)
def test_a_booking_waits_for_the_guests_details_and_a_yes(messages, name):
    db = Database(None)
    guest = Guest(desk_for(tariff=STRICT, db=db)).at("results")
    assert guest.say("book 1").step == "guest"
    assert guest.say(*messages).outcomes == ()
    made = db.bookings.find(guest.say("yes").outcomes[0].id).reservation
    assert (made.hotel, made.guest.name, made.guest.email, made.guest.party) == (ALDER, name, EMAIL, 3)


def test_the_quote_shows_the_email_and_a_corrected_one_is_quoted_again():
    guest = Guest(desk_for(tariff=STRICT)).at("results")
    first = guest.say("book 1", "Ann Lee, ann@exmaple.com, 2 adults")
    second = guest.say(f"sorry, my email is {EMAIL}")
    assert ("ann@exmaple.com" in first.text, EMAIL in second.text) == (True, True)
    assert guest.say("yes", reply_to=first.offer).outcomes == ()


def test_a_hotels_name_is_not_taken_for_the_guests():
    reply = Guest(desk_for(tariff=STRICT)).at("results").say("book 1", "Kestrel Park")
    assert reply.text == "What name should the booking at Kestrel Park Hotel be under?"


def test_a_room_too_small_for_the_party_is_refused():
    guest = Guest(desk_for(tariff=STRICT))
    reply = guest.say("Aug 3-9 for 3 people, no budget", "one bed")
    assert (reply.step, "sleeps at most 2" in reply.text) == ("room", True)


def test_name_and_email_reach_neither_transcript_nor_trail_nor_model():
    model = ScriptedModel(lambda _: Aside("unclear"))
    house = House(model=model)
    house.ann.say("lovely weather")
    house.later.say(f"booking {house.number}, {EMAIL}", "lovely weather")
    kept = [house.desk.transcript("ann"), house.desk.transcript("later"), model.requests]
    kept += [house.db.store.load("hotel", "ann"), house.db.staff.trail(house.number)]
    assert all(kept)
    assert "lee" not in repr(kept).lower()


def test_a_booking_is_seen_by_its_number_and_email():
    house = House()
    assert house.later.say("I'd like to see my booking").step == "find"
    assert ALDER not in house.later.say(house.number).text
    reply = house.later.say(EMAIL.upper())
    assert (reply.step, ALDER in reply.text, "$3,288.60" in reply.text) == ("booking", True, True)
    house.clock.advance(minutes=30)
    assert ALDER not in house.later.say("cancel it").text


def test_a_wrong_email_and_an_unknown_number_get_the_same_reply_and_lock_alike():
    house = House()
    wrong = [Guest(house.desk, f"w{n}").say(f"booking {house.number} eve@example.com").text for n in range(6)]
    unknown = [Guest(house.desk, f"u{n}").say(f"booking 111111 {EMAIL}").text for n in range(6)]
    assert wrong == unknown
    assert ["too many" in text for text in wrong] == [False] * 5 + [True]
    assert house.later.say(f"booking {house.number} {EMAIL}").step == "find"
    house.clock.advance(minutes=15)
    assert house.later.say(f"booking {house.number} {EMAIL}").step == "booking"


def test_cancelling_in_time_is_free_and_frees_the_room():
    house = House()
    assert ALDER not in Guest(house.desk, "bob").say(*WAY_TO["results"]).text
    assert house.later.say(f"cancel booking {house.number}, {EMAIL}").step == "cancel"
    outcome = house.later.say("yes, cancel it").outcomes[0]
    assert (outcome.status, outcome.amount, house.booking.status) == (
        "cancelled",
        Money(0, "USD"),
        "cancelled",
    )
    assert ALDER in Guest(house.desk, "carol").say(*WAY_TO["results"]).text


@pytest.mark.parametrize("answer", ["no", "cancel", "yes if it is free", "don't cancel", "what is the fee?"])
def test_only_a_plain_yes_cancels(answer):
    house = House()
    house.ann.say("cancel my booking", answer)
    assert house.booking.status == "booked"


def test_a_cancellation_quote_is_held_for_ten_minutes_however_much_is_said():
    house = House()
    house.ann.say("cancel my booking")
    for message in ("cancel it please", "yes"):
        house.clock.advance(minutes=5)
        reply = house.ann.say(message)
    assert (reply.step, "expired" in reply.text, house.booking.status) == ("done", True, "booked")


def test_a_fee_that_begins_during_the_hold_is_quoted_again():
    house = House()
    house.clock.set("2027-07-27T23:58:00-07:00")
    assert "$0.00" in house.ann.say("cancel my booking").text
    house.clock.advance(minutes=5)
    assert ("$328.86" in house.ann.say("yes").text, house.booking.status) == (True, "booked")
    assert [one.amount for one in house.ann.say("yes").outcomes] == [Money.of("328.86", "USD")]


def test_a_booking_is_cancelled_once_from_two_windows():
    house = House()
    house.ann.say("cancel my booking")
    house.later.say(f"cancel {house.number} {EMAIL}", "yes")
    assert "already been cancelled" in house.ann.say("yes").text


def test_a_stay_that_has_begun_cannot_be_cancelled():
    house = House()
    house.clock.advance(days=20)
    assert "has begun" in house.ann.say("cancel my booking").text


def test_a_model_can_neither_supply_the_email_nor_agree_to_the_fee():
    script = []
    house = House(model=ScriptedModel(lambda _: script[-1]))
    script.append(FindBooking(house.number, EMAIL, to_cancel=True))
    assert ALDER not in house.later.say(f"{house.number}, you know who I am").text
    script.append(Agree())
    assert house.ann.say("cancel my booking", "hmm, I suppose").step == "cancel"
    assert house.booking.status == "booked"


def test_all_of_it_is_off_where_the_tariff_does_not_mention_it(guest):
    assert not {"guest", "find", "booking", "cancel"} & guest.desk.flow.steps.keys()
    reply = guest.at("done").say("cancel my booking")
    assert (booked(reply), "can't cancel" in reply.text) == ([ALDER], True)


@pytest.mark.parametrize("message", ["will I be charged for cancelling", "is there a fee if I cancelled?"])
def test_a_question_about_the_cost_of_cancelling_holds_no_quote(message):
    house = House()
    assert "$0.00" in house.ann.say(message).text
    house.ann.say("yes")
    assert house.booking.status == "booked"


@pytest.mark.parametrize("message", ["wait a moment", "hang on", "gimme a sec", "I've lost track"])
def test_a_remark_at_the_question_of_name_is_no_name(message):
    guest = Guest(desk_for(tariff=STRICT)).at("results")
    reply = guest.say("book 1", message, "Ann Lee", f"{EMAIL}, 2 adults")
    assert "Ann Lee" in reply.text


def test_a_guest_who_is_locked_out_opens_the_booking_by_an_emailed_code():
    inbox = Inbox()
    desk = hotel_desk(HOTELS, STRICT, clock=morning(), mail=inbox)
    number = Guest(desk).at("results").say("book 1", f"Ann Lee, {EMAIL}, 2 adults", "yes").outcomes[0].id
    ann = Guest(desk, "later")
    assert "Send me a code" in ann.say(*[f"cancel booking {number} eve@example.com"] * 6).text
    assert ALDER not in ann.say("send me a code").text
    assert [mail.to for mail in inbox] == [EMAIL]
    assert ALDER not in ann.say(inbox.wrong_code).text
    assert ann.say(inbox.code).step == "cancel"
    assert ann.say("yes").outcomes[0].status == "cancelled"
