"""Amenities of which any one will do."""

import pytest

from frontdesk.flows.hotel import Either, SetCriteria
from frontdesk.testing import ScriptedModel
from tests.flows.hotel.lobby import Guest, desk_for
from tests.flows.hotel.test_buttons import LANGUAGES, Presser

WIFI, PARKING, GYM = "free wifi", "free parking", "fitness center"
ALL_BUT_AMENITIES = SetCriteria(room="suite", no_preference=("max", "airport"))


def wished(reply):
    return reply.state["amenities"], reply.state.get("either")


@pytest.mark.parametrize(
    ("messages", "required", "either"),
    [
        ("wifi or breakfast", [], [[WIFI, "breakfast"]]),
        ("either a spa or a gym", [], [["spa", GYM]]),
        ("parking and wifi or breakfast", [PARKING], [[WIFI, "breakfast"]]),
        ("parking, either wifi or breakfast", [PARKING], [[WIFI, "breakfast"]]),
        ("wifi, breakfast, or a spa", [], [[WIFI, "breakfast", "spa"]]),
        ("one of spa, gym and breakfast", [], [["spa", GYM, "breakfast"]]),
        ("wifi and/or breakfast, and a spa or gym", [], [[WIFI, "breakfast"], ["spa", GYM]]),
        ("a pool or a gym", [], [["indoor pool", "outdoor pool", GYM]]),
        ("wifi and a pool|either is fine", [WIFI], [["indoor pool", "outdoor pool"]]),
        ("spa or a helipad", ["spa"], None),
        ("wifi but no spa or gym", [WIFI], None),
        ("wifi|wifi or breakfast", [], [[WIFI, "breakfast"]]),
        ("wifi or breakfast|add wifi", [WIFI], None),
        ("wifi or breakfast|drop wifi", ["breakfast"], None),
        ("wifi or breakfast|spa or gym instead", [], [["spa", GYM]]),
        ("wifi or breakfast|no amenities", [], None),
        ("wifi|is there a spa or a gym?", [WIFI], None),
    ],
)
def test_amenities_joined_by_or_are_a_group(guest, messages, required, either):
    assert wished(guest.at("amenities").say(*messages.split("|"))) == (required, either)


def test_a_hotel_needs_one_of_each_group(guest):
    reply = guest.at("amenities").say(
        "spa or breakfast, and gym or indoor pool", "no max, anywhere", "search"
    )
    found = [
        name for name in ("Alder", "Cascade", "Dogwood", "Elk", "Grand", "Kestrel") if name in reply.text
    ]
    assert found == ["Alder", "Dogwood", "Kestrel"]


def test_a_group_that_finds_nothing_is_offered_to_be_dropped(guest):
    reply = guest.at("review").say("kitchen or laundry", "search")
    assert "Dropping kitchen or laundry from your amenities would give 4 hotels" in reply.text
    drop = reply.parts[-1].buttons[0]
    assert wished(guest.say(guest.desk.command(**drop.command))) == ([WIFI, PARKING], None)


@pytest.mark.parametrize(("language", "message"), [("es", "spa o breakfast"), ("de", "spa oder breakfast")])
def test_or_is_read_in_a_language_with_no_rules(language, message):
    assert wished(Guest(desk_for(language=language)).say(message)) == ([], [["breakfast", "spa"]])


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_button_makes_a_group_of_what_was_required(language):
    guest = Presser(language)
    guest.reply = Guest(guest.desk).say("2028-08-03 - 2028-08-09", ALL_BUT_AMENITIES)
    guest.by_label("spa", "change", "change_amenities", "breakfast", "change", "change_amenities")
    assert wished(guest.by_command(either=[{"of": ["spa", "breakfast"]}])) == ([], [["spa", "breakfast"]])


def test_a_model_can_make_a_group_only_of_what_the_catalog_lists():
    answers = [SetCriteria(either=(Either(("spa", last)),)) for last in ("a llama", "breakfast")]
    guest = Guest(desk_for(model=ScriptedModel(lambda _: answers.pop(0))))
    assert wished(guest.say("pampered one way or the other")) == ([], [["spa", "breakfast"]])
