from datetime import date
from decimal import Decimal

import pytest

from frontdesk.flows import Agree, Aside
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.hotel import Book, Search, SetCriteria, ShowCriteria
from frontdesk.ports.decisions import Chosen
from frontdesk.ports.model import ModelError
from frontdesk.testing import ScriptedDecisions, ScriptedModel
from tests.flows.hotel.lobby import ALDER, CASCADE, Guest, booked, desk_for, desk_with

AUGUST = [date(2027, 8, day) for day in range(1, 10)]
CORRECTIONS = [
    ("Hi", Aside("greet")),
    ("February 30, 2027 through March 5, 2027", Aside("unclear")),
    ("August 1 through August 8, 2027", SetCriteria(AUGUST[0], AUGUST[7])),
    (
        "minimum 800 and maximum 500 per night",
        SetCriteria(min_nightly=Decimal(800), max_nightly=Decimal(500)),
    ),
    ("maximum 700 per night, with no minimum", SetCriteria(max_nightly=Decimal(700), no_preference=("min",))),
    ("a suite", SetCriteria(room="suite")),
    ("Actually change my dates to August 3 through August 9, 2027", SetCriteria(AUGUST[2], AUGUST[8])),
    ("free wifi and free parking", SetCriteria(add=("free wifi", "free parking"))),
    ("distance does not matter", SetCriteria(no_preference=("airport", "centre"))),
    ("show my criteria", ShowCriteria()),
    ("search", Search()),
    ("change maximum budget to 500 per night", SetCriteria(max_nightly=Decimal(500))),
    ("search", Search()),
    ("change maximum budget to 750 per night", SetCriteria(max_nightly=Decimal(750))),
    ("search", Search()),
    ("book hotel 1", Book(ALDER)),
]
COMPARISONS = (
    "Hi|yes|8/1/2027 to 8/8/2027|max 700|suite|free wifi, parking|none|search|change to a 2 bed rooms, search"
    "|compare hotel 2,5,8 on price|compare on amenities|compare hotels 2,5 on price|resume booking|8"
)


@pytest.mark.parametrize("messages", [[message for message, _ in CORRECTIONS], COMPARISONS.split("|")])
def test_an_ordinary_conversation_calls_no_model(messages):
    with ScriptedModel() as model:
        assert Guest(desk_for(model=model)).say(*messages).completed


def test_a_model_that_reads_everything_is_called_once_a_turn():
    with ScriptedModel(*(command for _, command in CORRECTIONS)) as model:
        guest = Guest(desk_for(model=model, settings=Settings(rules_first=False)))
        assert booked(guest.say(*(message for message, _ in CORRECTIONS))) == [ALDER]
    assert [tool.name for tool in model.requests[0].tools] == [
        "set_criteria",
        "show_criteria",
        "search",
        "aside",
        "cannot",
        "preview",
    ]


def test_an_invented_hotel_is_never_booked():
    with ScriptedModel(Book("Hotel California"), Book("Dogwood Tower"), Book("7")) as model:
        reply = Guest(desk_for(model=model)).at("results").say("whichever has the best vibe")
    assert (reply.outcomes, len(reply.trace.faults)) == ((), 3)
    assert "California" not in reply.text


def test_an_invented_budget_is_not_stored():
    with ScriptedModel(SetCriteria(max_nightly=Decimal(90)), Aside("unclear")) as model:
        assert Guest(desk_for(model=model)).at("budget").say("modest").state["max_nightly"] is None


def test_a_models_choice_and_its_yes_both_wait_for_the_guests_own():
    with ScriptedModel(Book(CASCADE), Agree()) as model:
        guest = Guest(desk_for(model=model)).at("results")
        for message in ("wherever I can catch my flight from", "hmm, I suppose"):
            reply = guest.say(message)
            assert (reply.outcomes, "$3,628.80" in reply.text) == ((), True)
        assert booked(guest.say("yes")) == [CASCADE]


def test_a_model_cannot_change_and_book_in_one_turn():
    with ScriptedModel([SetCriteria(room="two beds"), Search(), Book(ALDER)]) as model:
        reply = Guest(desk_for(model=model)).at("results").say("somewhere for the twins to sleep, snap it up")
    assert (reply.state["room"], reply.outcomes) == ("two beds", ())


def test_an_unclear_message_is_routed_to_its_criterion_and_never_stuck_there():
    with ScriptedDecisions({"topic": "amenities"}) as decisions:
        guest = Guest(desk_for(decisions=decisions)).at("budget")
        assert guest.say("my back aches").step == "amenities"
        assert guest.say("it really aches").step == "budget"


@pytest.mark.parametrize(
    "answer",
    [
        {"topic": "other"},
        {"topic": Chosen("room", {"room": 0.6, "other": 0.4}, 0.6)},
        ModelError("down", "Down."),
    ],
)
def test_routing_falls_back_on_the_first_missing_criterion(answer):
    with ScriptedDecisions(answer) as decisions:
        assert Guest(desk_for(decisions=decisions)).at("budget").say("my back aches").step == "budget"


def test_doubtful_criteria_are_shown_once_and_then_searched():
    with ScriptedDecisions({"faithful": 0.74}) as decisions:
        guest = Guest(desk_for(decisions=decisions)).at("review")
        doubted = guest.say("search")
        assert [doubted.step, guest.say("search").step] == ["review", "results"]
        assert "Room: suite." in doubted.text
    assert "wifi and parking" in decisions.requests[0].situation


@pytest.mark.parametrize("answer", [{"faithful": 0.75}, ModelError("down", "Down.")])
def test_a_search_goes_ahead_when_ready_or_when_the_provider_fails(answer):
    with ScriptedDecisions(answer) as decisions:
        assert Guest(desk_for(decisions=decisions)).at("review").say("yes").step == "results"


def test_each_use_of_the_provider_can_be_switched_off():
    with ScriptedDecisions() as decisions:
        guest = Guest(desk_with(decisions=decisions, routing=None, readiness=None)).at("review")
        assert guest.say("my back aches", "search").step == "results"
