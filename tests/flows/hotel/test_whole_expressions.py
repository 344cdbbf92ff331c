"""An expression is read whole or asked about. Today is Thursday, 15 July 2027."""

import pytest
from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.flows.hotel.reader.guests import mask_names
from tests.flows.hotel.lobby import TARIFF, Guest, desk_for


def each(table):
    return [(one.strip(), expected) for expected, messages in table.items() for one in messages.split("|")]


def stay(reply):
    return " ".join((reply.state[end] or "-").removeprefix("2027-") for end in ("check_in", "check_out"))


STAYS = {
    "08-04 08-06": """the day after Aug 3 for 2 nights | two days before Aug 6, for two nights
        | the night before August 5th for 2 nights | Aug 4 to the day after the 5th
        | a week after July 28 for 2 nights | the first Wednesday in August for 2 nights
        | 2 nights starting the day following 8/3 | the 1st Wednesday of next month until Friday
        | the day after Tuesday, Aug 3, for 2 nights | Wednesday in two weeks for 2 nights
        | two weeks from Wednesday for 2 nights | in 20 days for 2 nights | need a hotel 4-6 August
        | a suite Aug 4-6 wifi please | Portland Aug 4-6 | going to Salem Aug 4-6 | Aug 4-6 for 2
        | Aug 4-6, 2 adults, 200 a night | Aug 4, Aug 6 | Aug 4 at 3pm for 2 nights | Aug 4-6 🙂
        | the night of Aug 4 for 2 nights | Aug 4-6, $1400 a week""",
    "08-03 08-06": """Aug 3 for three $200 nights | arrive Aug 3, leave 3 days later | Aug 3 -> Aug 6
        | Aug 3 until the following Friday | a weekend trip, Aug 3-6 ideally""",
    "2028-08-03 2028-08-09": "Aug 3-9, 2028 | Aug 3-9 next year | 3-9 August 2028",
    "08-27 08-29": "the last Friday of August for 2 nights | the fourth Friday in Aug to Sunday",
    "2028-05-29 2028-05-30": "the last Monday in May for one night",
    "07-27 07-30": "Tuesday after next for 3 nights | a week on Tuesday for 3 nights",
    "07-31 08-02": "the day before Aug 1 for 2 nights",
    "07-16 07-18": "Friday night for 2 nights | tomorrow until Sunday",
    "09-15 09-19": "arriving Sep 15>4 | arriving Sep 15>four | Oct 15-19>I meant September",
    "11-15 11-18": "Sep 15-18>not september, november | Sep 15-18>same dates in Nov"
    "| Sep 15-18>november instead of september",
}
UNCLEAR_STAYS = """the week of Aug 3 | the weekend after Aug 3 | the Monday after Aug 3 for 2 nights
    | the Friday before Labor Day | Friday after Thanksgiving for 2 nights | two Fridays from now for 2 nights
    | the fifth Friday of August for 2 nights | the second Friday for 2 nights | every Friday in August
    | Friday week for 2 nights | the week after next for 2 nights | before Aug 3 | after Aug 3 for 2 nights
    | around Aug 3 for a week | Aug 3 or 4 for 2 nights | Aug 3/4 for 2 nights | Aug 3, 4 and 5
    | Aug 3-9 or 10-16 | Aug 3-9 or September | Aug 3 plus two days | Aug 3-9 give or take a day
    | Aug 3 for a week and a half | Aug 3 for two and a half weeks | Aug 3 for half a week
    | Aug 3 for a week and two days | Aug 3 for 2-3 nights | Aug 3 for at least 3 nights
    | Aug 3 for up to 5 nights | Aug 3 for 3 nights, no, 4 | Aug 3 for 1.5 weeks | Aug 3-9 for 2 nights
    | Aug 3-9 but not the 5th | Aug 3-9 except Thursday | Aug 3-9 doesn't work | avoid Aug 3-9
    | anything but Aug 3-9 | Aug 3-9, sorry, October | next year, Aug 3-9 | in 2028, Aug 3-9 | Aug 3-9 '28
    | Monday Aug 3 to Aug 9 | tomorrow, Friday | Friday and Saturday night | Christmas to Dec 28
    | the nights of Aug 3 and 4 | Aug 3 through the night of Aug 5 | Aug 3-9 inclusive
    | I get home on Aug 1 and need a room Aug 3 | 3 nights in the first week of August
    | a month from tomorrow for 2 nights | a year from Friday | 2 nights between Aug 3 and Aug 9
    | Friday in September for 2 nights | the Monday after next week | 3 working days after Aug 3
    | the second to last Friday of August
    | Aug 3 in 2 weeks | the eve of Aug 3 | Aug 3 2028 or 2029"""


@pytest.mark.parametrize(("messages", "expected"), each(STAYS))
def test_a_stay_is_read_whole(guest, messages, expected):
    assert stay(guest.say("Hi", *messages.split(">"))) == expected


@pytest.mark.parametrize("message", [one.strip() for one in UNCLEAR_STAYS.split("|")])
def test_a_stay_that_cannot_be_read_whole_is_asked_about(guest, message):
    reply = guest.say("Hi", message)
    assert (stay(reply), reply.step) == ("- -", "dates")


def test_a_number_that_may_be_a_day_or_a_length_is_asked_about(guest):
    assert stay(guest.say("Hi", "arriving Aug 3", "9")) == "08-03 -"


BUDGETS = {
    (None, "250.00"): """six $250 nights at most | six 250 dollar nights
        | a $250 suite | a $250 room | a 250 dollar room | $250 per room per night
        | 250 a night for 6 nights | US$250 | 250 US dollars | 250 before tax | 250 would be great
        | my company pays up to 250 | not 200, 250 | 200, sorry, 250 | two and a half hundred | .25k
        | I can't afford more than 250 | keep it under 250 if possible""",
    (None, "2500.00"): "two point five thousand | two and a half grand | 2.5k",
    (None, "1500.00"): "1 1/2 thousand",
    ("200.00", "300.00"): "two to three hundred | between 2 and 3 hundred",
    ("1000.00", "2000.00"): "1-2k",
}
UNCLEAR_BUDGETS = """100 per person | 100 each | 100 a night each | $100 a head | 100pp
    | 100 a night, per person
    | 900 for 6 nights | 900 for the weekend | 900 for both nights | 3000 a month | 1400 a week | 1400 weekly
    | 900, total | 900. That's for the whole stay | 20 an hour | 200 including tax | 200 after taxes
    | 200 all in | 5000 baht | 200 canadian dollars | A$200 | HK$900 | CAD $200 | 200, in euros | 200 zł
    | 20000 points | 9000 cents | half of 400 | twice 100 | 10% under 300 | 50 less than 300
    | another 50 | 50 more | an extra 50 | 50 cheaper | one fifty | two fifty | 1.5 k | 2-300 | 200 or 250
    | 200, no 250 | not 200 | 200 is too much | 200 x 3 | 200 plus 50 | half a grand
    | a hundred and a half | 200 won't work | 6 nights for $900 | 1200 to spend on the trip | 2 lakh
    | the minimum that I would consider is 100"""


@pytest.mark.parametrize(("messages", "bounds"), each(BUDGETS))
def test_a_budget_is_read_whole(guest, messages, bounds):
    reply = guest.at("budget").say(*messages.split(">"))
    assert (reply.state["min_nightly"], reply.state["max_nightly"]) == bounds


@pytest.mark.parametrize("message", [one.strip() for one in UNCLEAR_BUDGETS.split("|")])
def test_a_budget_that_cannot_be_read_whole_is_asked_about(guest, message):
    before = guest.say("Aug 3-9")
    reply = guest.say(message)
    assert (reply.step, reply.state) == ("budget", before.state)


@pytest.mark.parametrize(
    ("message", "miles"),
    each(
        {
            "2.5": "two and a half miles from the airport | two point five miles to the airport",
            "1.5": "1 1/2 miles from the airport | 1½ miles from the airport",
            None: """500 feet from the airport | 800m from the airport | 3/4 mile from the airport
                | three quarters of a mile from the airport
                | 2 stops from the airport | 5 nautical miles from the airport""",
        }
    ),
)
def test_a_distance_is_read_whole_or_not_at_all(guest, message, miles):
    assert guest.at("distance").say(message).state["airport_miles"] == miles


def registered(name, party):
    db = Database(None)
    tariff = evolve(TARIFF, guest_details=("name", "party"))
    reply = Guest(desk_for(tariff=tariff, db=db)).at("results").say("book 1", name, party, "yes")
    return db.bookings.find(reply.outcomes[0].id).reservation.guest if reply.outcomes else None


@pytest.mark.parametrize(
    ("message", "size"),
    each(
        {
            1: "just me | me",
            2: "me and my wife | my husband and I | a couple | two | just me and my son",
            4: "two couples | 2 couples",
            5: """me and my wife and 3 kids | me, my wife and our three children | me plus 4 friends
                | 2 adults, 2 kids and a baby | 5 people: 2 adults and 3 kids | we are five""",
            None: """me and my kids | my wife and 3 kids | 3 kids | 2 or 3 | 2 adults and 2 nephews
                | 2 adults and the twins | me and my family | 4 people and 2 kids | two families | not 3""",
        }
    ),
)
def test_a_party_is_counted_whole_or_asked_about(message, size):
    guest = registered("Ann Lee", message)
    assert (guest and guest.party) == size


@pytest.mark.parametrize("lead", ["", "my name is "])
@pytest.mark.parametrize(
    "name",
    [
        "Mr and Mrs Smith",
        "Mr. & Mrs. Smith",
        "John and Jane St. Clair",
        "J.R. Ewing, Jr",
        "Ana de la Paz Ruiz y Soto",
    ],
)
def test_a_name_is_read_and_masked_whole(lead, name):
    assert registered(lead + name, "2").name == name
    assert name.split()[-1] not in mask_names(f"my name is {name}")


def test_a_name_ends_where_the_sentence_goes_on():
    assert registered("my name is Ann Lee and we are two", "2").name == "Ann Lee"


@pytest.mark.parametrize("message", ["Aug 3-9 doesn't work", "August 3 won't do", "Friday doesn't work"])
def test_a_remark_on_the_dates_is_no_name(message):
    assert registered(message, "2") is None
