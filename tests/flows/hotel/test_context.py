"""A message is read in the light of the last. Today is Thursday, 15 July 2027."""

import pytest
from attrs import evolve

from tests.flows.hotel.lobby import TARIFF, WAY_TO, Guest, desk_for
from tests.flows.hotel.test_whole_expressions import each, stay

FRIDAY_TO_MONDAY = "Aug 13-16, a suite, under 700, wifi, any distance"
ASKS_WHO = evolve(TARIFF, guest_details=("name", "email"))


@pytest.mark.parametrize(
    ("messages", "expected"),
    each(
        {
            "08-12 08-16": """Thursday instead? | can we check in on thursday instead? | make it the 12th
                | add a night at the start | one more night at the beginning | change checkin>12""",
            "08-14 08-16": "saturday instead | drop the first night | one night less at the start",
            "08-13 08-17": """could we leave on tuesday | the 17th instead | add a night at the end
                | change the checkout>the 17th | change the checkout>17 | change the checkout>tuesday
                | search>can I change the number of nights>4""",
            "08-13 08-15": "make it sunday | drop the last night",
            "08-12 08-15": "thursday to sunday | change my dates>thursday>sunday",
            "08-10 08-13": "search>sorry I meant the 10th to 13th | search>10th-13th",
            "08-20 -": "change the arrival date>the 20th",
            "08-13 08-16": "search>the 2nd | search>book the 9th | search>change my dates>2",
        }
    ),
)
def test_a_day_is_read_beside_the_stay_and_the_question(guest, messages, expected):
    reply = guest.say(FRIDAY_TO_MONDAY, *messages.split(">"))
    assert (stay(reply), reply.outcomes) == (expected, ())


def test_the_nearest_day_may_be_in_another_month(guest):
    assert stay(guest.say("Oct 2-5", "arriving on the 30th")) == "09-30 10-05"
    assert stay(guest.say("Oct 25-30", "leave on the 2nd")) == "10-25 11-02"


@pytest.mark.parametrize(
    ("language", "message", "expected"),
    [
        *(("en", message, "08-03 08-09") for message in ("3 to 8/9", "3-8/9", "from 3 until Aug 9")),
        ("en", "28 to 9/2", "08-28 09-02"),
        *(
            ("de", message, "08-12 08-18")
            for message in ("12.-18.08.2027", "vom 12. bis 18.8.", "12.8. - 18.")
        ),
        ("de", "28.-3.9.", "08-28 09-03"),
        ("es", "del 24/7 al 28", "07-24 07-28"),
        ("es", "20/8 para 2", "08-20 -"),
    ],
)
def test_a_bare_day_in_a_range_takes_the_month_of_the_other_end(language, message, expected):
    assert stay(Guest(desk_for(language=language)).say(message)) == expected


@pytest.mark.parametrize("step", ["budget", "review"])
@pytest.mark.parametrize(
    "number", ["503-555-0199", "(503) 555 0199", "+1 503 555 1199", "5035550199", "555-0199"]
)
def test_a_phone_number_is_no_budget(guest, step, number):
    before = guest.say(*WAY_TO[step])
    reply = guest.say(number)
    assert (reply.state, "Did you mean" in reply.text) == (before.state, False)


@pytest.mark.parametrize(
    ("answer", "check_in"),
    [("yes", "12"), ("yep", "12"), ("1", "12"), ("no", "13"), ("2", "13"), ("nope", "13")],
)
def test_a_guess_overwrites_only_on_a_yes(guest, answer, check_in):
    asked = guest.say(FRIDAY_TO_MONDAY, "search", "my sister lands on the 12th")
    assert asked.text.startswith("Did you mean this? Dates: August 12")
    assert (asked.step, stay(asked)) == ("results", "08-13 08-16")
    reply = guest.say(answer)
    assert (reply.state["check_in"], reply.outcomes) == (f"2027-08-{check_in}", ())


def test_a_guess_is_forgotten_after_one_message(guest):
    assert guest.at("review").say("my wife would adore a spa", "thanks", "yes").step == "results"


def test_a_yes_to_a_guess_is_no_yes_to_the_quote(guest):
    reply = guest.at("results").say("can I book 2?", "my wife would adore a spa", "yes")
    assert (reply.outcomes, "spa" in reply.state["amenities"]) == ((), True)


def test_a_guess_fills_what_is_empty(guest):
    assert guest.at("budget").say("my wife would adore a spa").state["amenities"] == ["spa"]


def test_a_guess_is_held_back_in_any_language():
    guest = Guest(desk_for(language="es"))
    assert stay(guest.say("3/8 - 9/8", "mi vuelo sale el 4/8 y vuelve el 10/8")) == "08-03 08-09"
    assert stay(guest.say("sí")) == "08-04 08-10"


def test_a_place_named_early_is_remembered_for_the_distance(guest):
    reply = guest.say("Aug 3-9, close to downtown", "700", "suite", "none", "2")
    assert (reply.state["centre_miles"], reply.state["airport_miles"]) == ("2", None)


@pytest.mark.parametrize(
    ("language", "message", "name"),
    [
        ("en", "It's for my boss", None),
        ("en", "He's called Tom", None),
        ("en", "It's for Tom Hardy", "Tom Hardy"),
        ("en", "It's for my boss, Tom Hardy", "Tom Hardy"),
        ("en", "put it under Tom Hardy please", "Tom Hardy"),
        ("en", "Tom Hardy 503-555-0199", "Tom Hardy"),
        ("es", "Es para mi jefe", None),
        ("es", "Ana de la Paz", "Ana de la Paz"),
        ("de", "Weiß ich noch nicht", None),
        ("de", "Ursula von der Leyen", "Ursula von der Leyen"),
    ],
)
def test_a_sentence_is_no_name(language, message, name):
    guest = Guest(desk_for(tariff=ASKS_WHO, language=language))
    start = {"en": "none|any|yes", "es": "ninguno|50|sí", "de": "keine|50|ja"}[language].split("|")
    guest.say("2027-08-03 - 2027-08-09", "700", "suite", *start, "1", message)
    reply = guest.say("ann@example.com, 503-555-0199")
    assert (reply.step, reply.state["max_nightly"]) == ("results" if name else "guest", "700.00")
    assert not name or f" {name}." in reply.text
