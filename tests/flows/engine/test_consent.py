from decimal import Decimal

import pytest

from examples.appointments import Pick
from frontdesk import Desk, Settings
from frontdesk.flows import Agree, Aside
from frontdesk.ports import MessageError
from frontdesk.testing import ScriptedModel
from tests.flows.engine.desks import Careless, Clinic, Give


def test_a_yes_to_an_older_offer_accepts_nothing():
    clinic = Clinic()
    older, newer = clinic.say("monday").offer, clinic.say("friday").offer
    assert "has changed" in clinic.say("yes", reply_to=older).text and clinic.moves == []
    assert clinic.say("yes", reply_to=newer).completed


def test_talking_leaves_the_offer_as_it_is():
    clinic = Clinic()
    assert clinic.say("monday").offer == clinic.say("help").offer is not None
    assert clinic.say("no").offer is None


@pytest.mark.parametrize("rules_first", [True, False])
def test_a_yes_that_only_the_model_hears_commits_nothing(rules_first):
    with ScriptedModel(Agree()) as model:
        clinic = Clinic(model=model, settings=Settings(rules_first=rules_first))
        clinic.say(Pick("Monday 9:00"))
        reply = clinic.say("yes, if it is free")
    assert (reply.step, clinic.moves) == ("confirm", []) and "plain yes" in reply.text


def test_a_yes_that_the_model_and_the_rules_both_hear_commits():
    with ScriptedModel(Agree()) as model:
        clinic = Clinic(model=model, settings=Settings(rules_first=False))
        clinic.say(Pick("Monday 9:00"))
        assert clinic.say("yes please").completed


def test_a_flow_that_forgets_consent_is_stopped_by_the_engine():
    flow = Careless()
    with ScriptedModel(Give(Decimal(5))) as model:
        Desk(flow, model=model).send("s", "maybe 5 later")
    Desk(flow).send("s", "not 5")
    Desk(flow).send("s", "5")  # its own rules are sure of this
    assert flow.paid == {}
    Desk(flow).send("s", Give(Decimal(5)))
    assert list(flow.paid.values()) == [5]


def test_several_tool_calls_are_applied_in_order():
    with ScriptedModel([Pick("Monday 9:00"), Pick("Friday 11:30")]) as model:
        assert "to Friday" in Clinic(model=model).say("the first, or rather the last").text


@pytest.mark.parametrize("calls", [[Pick("Friday 11:30"), Agree()], [Agree(), Pick("Friday 11:30")]])
def test_several_tool_calls_never_buy_and_change_at_once(calls):
    with ScriptedModel(calls) as model:
        clinic = Clinic(model=model, settings=Settings(rules_first=False))
        clinic.say(Pick("Monday 9:00"))
        reply = clinic.say("yes")
    assert clinic.moves == [] and "to Friday" in reply.text


def test_several_tool_calls_may_spend_only_once():
    flow = Careless()
    with ScriptedModel([Give(Decimal(5)), Give(Decimal(6))], Aside("help")) as model:
        reply = Desk(flow, model=model).send("s", "5 6 maybe")
    assert reply.trace.faults[0].startswith("spends_twice") and flow.paid == {}


def test_a_button_needs_no_reader_but_must_be_admitted():
    with ScriptedModel() as model:
        clinic = Clinic(model=model)
        assert "Nothing is waiting" in clinic.say(Agree()).text
        clinic.say(clinic.desk.command("pick", {"slot": "Monday 9:00"}))
        assert clinic.say(clinic.desk.command("agree", {})).trace.reader == "button"
        assert "can't do that" in clinic.say(Pick("Friday 11:30")).text
    assert clinic.moves == ["MV-1"]
    with pytest.raises(MessageError, match="No such command"):
        clinic.desk.command("give", {})


def test_a_yes_after_the_hold_says_so():
    clinic = Clinic()
    clinic.say("monday")
    clinic.clock.advance(minutes=6)
    assert "hold has ended" in clinic.say("yes").text and clinic.moves == []
