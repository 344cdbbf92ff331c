import pytest
from attrs import evolve

from frontdesk.adapters.database import Database
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.errors import SetupError
from tests.flows.hotel.lobby import TARIFF, WAY_TO, Guest, desk_for, desk_with, morning

WIFI, PARKING = "free wifi", "free parking"


def each(table):
    return [(message, expected) for expected, messages in table.items() for message in messages.split("|")]


@pytest.mark.parametrize(
    ("message", "bounds"),
    each(
        {
            (
                None,
                "200.00",
            ): "200|under $200|no more than 200|not above 200|200 or less|200 a night tops|<200"
            "|I don't want to spend more than $200|two hundred dollars|max 200, no min|200 for 2 people"
            "|200ish",
            ("150.00", None): "at least 150|150+|not less than 150|minimum of 150, no max",
            ("150.00", "250.00"): "150-250|between $150 and $250|min 150 max 250|150 min 250 max"
            "|more than 150 but less than 250|no more than 250 but at least 150",
            (None, "1500.00"): "1.5k|$1,500|1.500",
            (None, None): "no limit|any|doesn't matter|money is no object|I don't have a budget|skip|no",
        }
    ),
)
def test_a_budget_is_read_as_people_type_it(guest, message, bounds):
    reply = guest.at("budget").say(message)
    assert (reply.step, reply.state["min_nightly"], reply.state["max_nightly"]) == ("room", *bounds)


@pytest.mark.parametrize(
    ("message", "room"),
    each(
        {
            "suite": "a suite please|a king suite|siute|not two beds, a suite|the last one",
            "two beds": "2 beds|two-bed|twin room|two queens|a 2 bed rooms|2|the 2nd",
            "one bed": "single|1 bed|a double bed|the cheapest",
        }
    ),
)
def test_a_room_is_read_by_its_everyday_names(guest, message, room):
    assert guest.at("room").say(message).state["room"] == room


@pytest.mark.parametrize(
    ("message", "amenities"),
    each(
        {
            (WIFI,): "drop parking|no parking|parking isn't needed|take parking off|only wifi",
            (
                WIFI,
                "breakfast",
            ): "swap parking for breakfast|switch from parking to breakfast|breakfast instead of parking"
            "|no pool and swap parking for breakfast|parking isn't needed and breakfast please"
            "|add breakfast and drop parking|drop parking and add brekfast",
            (WIFI, PARKING, "pet friendly"): "I'm bringing my dog|also pets|no pool, but pet-friendly",
            (WIFI, PARKING): "skip that silly spa|don't drop wifi|I can't do without wifi|no other amenities",
            ("fitness center",): "change amenities to a gym",
            (): "no wifi or parking|remove wifi and parking|clear the amenities",
        }
    ),
)
def test_amenities_are_added_dropped_and_swapped(guest, message, amenities):
    assert tuple(guest.at("review").say(message).state["amenities"]) == amenities


@pytest.mark.parametrize(
    ("messages", "miles"),
    each(
        {
            ("5", None): "within 5 miles of the airport|airport under 5|near the airport>5|5 miles>airport"
            "|5 miles from the airport, any distance from the centre|2-5 miles from the airport"
            "|5 mils from the airprot",
            (None, "3.11"): "5 km from downtown|airport doesn't matter, 5 km from the city center",
            (None, "0.5"): "half a mile from the centre",
            ("10", "5"): "10 miles from the airport and 5 from downtown|airport 10, centre 5",
            ("5", "5"): "within 5 miles of both|5>both",
            (None, None): "no preference|anywhere|none|distance does not matter|no limit",
        }
    ),
)
def test_a_distance_is_read_with_its_place(guest, messages, miles):
    reply = guest.at("distance").say(*messages.split(">"))
    assert (reply.step, reply.state["airport_miles"], reply.state["centre_miles"]) == ("review", *miles)


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("February 30 to March 5", "February 30 does not exist"),
        ("check out on August 1", "must be after"),
        ("check in today", "after today"),
        ("make it 200 nights", "at most 90 nights"),
        ("min 800", "above the maximum"),
        ("max -50", "negative"),
        ("max $0", "above $0.00"),
        ("max 1e9", '"1e9"'),
        ("under 2oo", '"2oo"'),
        ("max 199.999", "decimal places"),
        ("under €200", "in USD"),
        ("budget 2000 in total", "per night"),
        ("a penthouse", "no penthouse"),
        ("add a sauna", "sauna"),
        ("within -5 miles of the airport", "negative"),
        ("at least 5 miles from the airport", "greatest distance"),
        ("twelve rooms", "1 to 9 rooms"),
    ],
)
def test_an_invalid_value_is_named_and_changes_nothing(guest, message, named):
    before = guest.say(*WAY_TO["results"])
    reply = guest.say(message)
    assert named in reply.text
    assert (reply.step, reply.state, reply.offer) == ("results", before.state, before.offer)


def test_a_bad_budget_does_not_cost_the_dates_beside_it(guest):
    reply = guest.say("Aug 3-9, min 800 max 500")
    assert (reply.step, reply.state["check_in"], reply.state["max_nightly"]) == ("budget", "2027-08-03", None)


def test_the_first_missing_criterion_is_asked_for(guest):
    steps = [guest.say(message).step for message in ("a suite with wifi", "3 nights", "Aug 3", "300", "any")]
    assert steps == ["dates", "dates", "budget", "distance", "review"]
    assert guest.say("repeat").state["check_out"] == "2027-08-06"


@pytest.mark.parametrize("step", ["room", "review", "results", "compare"])
@pytest.mark.parametrize("message", ["raise my budget from 700 to 800", "raise the budget by 100", "max 800"])
def test_a_correction_works_at_any_step_and_voids_the_results(guest, step, message):
    reply = guest.at(step).say(message)
    assert (reply.state["min_nightly"], reply.state["max_nightly"]) == (None, "800.00")
    assert (reply.step, reply.offer) == ("room" if step == "room" else "review", None)


def test_a_change_without_a_value_is_asked_for_and_can_be_dropped(guest):
    assert "budget per night" in guest.at("results").say("change my budget").text
    assert "budget per night" in guest.say("never mind", "the budget").text
    assert guest.say("never mind", "book 1").completed


def test_new_dates_may_come_one_at_a_time(guest):
    reply = guest.at("review").say("change my dates", "Aug 20", "the 23rd")
    assert (reply.step, reply.state["check_in"], reply.state["check_out"]) == (
        "review",
        "2027-08-20",
        "2027-08-23",
    )


@pytest.mark.parametrize("answer", ["indoor", "the first"])
def test_a_word_for_two_amenities_is_asked_about(guest, answer):
    assert "indoor pool or outdoor pool" in guest.at("amenities").say("wifi and a pool").text
    assert guest.say(answer).state["amenities"] == [WIFI, "indoor pool"]


@pytest.mark.parametrize(
    ("step", "message", "answer"),
    [
        ("review", "does it have a pool?", "outdoor pool at Grand Willamette"),
        ("budget", "is there wifi?", "free wifi at 12 hotels"),
        ("budget", "close to downtown", "ask about the distance in a moment"),
        ("budget", "2 adults", "number of guests"),
        ("room", "doesn't matter", "pick one"),
        ("budget", "book 1", "no results to choose from"),
        ("distance", "compare 1 and 2", "no results to choose from"),
    ],
)
def test_what_sets_no_criterion_is_still_answered(guest, step, message, answer):
    before = guest.say(*WAY_TO[step])
    reply = guest.say(message)
    assert (reply.step, reply.state, answer in reply.text) == (step, before.state, True)


def test_asking_for_an_amenity_answers_the_question_of_amenities(guest):
    assert guest.at("amenities").say("do you have wifi and parking?").state["amenities"] == [WIFI, PARKING]


def test_a_stay_put_back_keeps_its_length_and_is_not_yet_searched(guest):
    reply = guest.at("results").say("push it back a week")
    dates = reply.state["check_in"], reply.state["check_out"]
    assert (reply.step, dates) == ("review", ("2027-08-10", "2027-08-16"))


@pytest.mark.parametrize("step", ["room", "amenities", "distance", "review", "results", "compare", "done"])
def test_the_criteria_are_shown_once_at_any_step(guest, step):
    reply = guest.at(step).say("show my criteria")
    assert (reply.step, reply.text.count("up to $700.00")) == (step, 1)


@pytest.mark.parametrize("step", [step for step in WAY_TO if step != "pages"])
@pytest.mark.parametrize(
    "message", ["help", "repeat", "thanks", "goodbye", "What is the capital of <b>France?"]
)
def test_an_aside_keeps_the_step_and_is_not_echoed(guest, step, message):
    reply = guest.at(step).say(message)
    assert reply.step == step
    assert reply.text
    assert "France" not in reply.text


@pytest.mark.parametrize(
    "message",
    [
        "What is 2+2?",
        "who is the king of Spain",
        "tell me 3 jokes",
        "what's the weather on Friday?",
        "find me a flight",
        "my flight lands at 9",
    ],
)
def test_a_digression_sets_no_criterion(guest, message):
    before = guest.say(*WAY_TO["budget"])
    assert guest.say(message).state == before.state


def test_a_message_too_long_for_the_rules_is_asked_for_again(guest):
    reply = guest.say("a suite " * 400)
    assert (reply.state["room"], "didn't understand" in reply.text) == (None, True)


def test_an_empty_search_says_what_to_relax(guest):
    reply = guest.at("review").say("max 300, search")
    assert reply.step == "review"
    assert "maximum budget would give up to 5 hotels" in reply.text
    button = reply.parts[-1].buttons[-2].command
    assert guest.say(guest.desk.command(**button), "search").step == "results"


def test_a_check_in_that_has_passed_is_asked_for_again():
    clock = morning()
    guest = Guest(desk_for(clock=clock)).at("results")
    clock.advance(days=19)
    reply = guest.say("book 1")
    assert (reply.step, reply.outcomes, reply.state["check_in"]) == ("dates", (), None)
    assert "August 3, 2027" in reply.text
    assert guest.say("Sep 1-4").step == "review"


def test_a_session_older_than_its_tariff_starts_again():
    db = Database(None)
    Guest(desk_for(db=db)).at("compare")
    reply = Guest(desk_for(tariff=evolve(TARIFF, rooms={"one bed": 1}), db=db)).say("repeat")
    assert (reply.step, "have changed" in reply.text) == ("dates", True)


def test_today_is_the_hotels_own():
    clock = morning()
    clock.set("2027-07-16T03:00:00+00:00")
    assert Guest(desk_for(clock=clock)).say("tomorrow for 2 nights").state["check_in"] == "2027-07-16"


def test_synonyms_can_be_extended():
    guest = Guest(desk_with(synonyms={WIFI: ["the web"], "suite": ["royal treatment"]}))
    state = guest.say("the royal treatment, with the web").state
    assert (state["room"], state["amenities"]) == ("suite", [WIFI])
    with pytest.raises(SetupError, match="'wifi'"):
        desk_with(synonyms={"wifi": ["the web"]})


def test_a_template_can_be_overridden():
    desk = desk_for(settings=Settings(templates={"ask_room": "Pick from {rooms}!"}))
    assert Guest(desk).say(*WAY_TO["room"]).text.endswith("Pick from one bed, two beds or suite!")
