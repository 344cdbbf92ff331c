import json

import pytest

from examples.appointments import Pick
from frontdesk import Memory, Settings
from frontdesk.flows import Aside
from frontdesk.ports import ModelError
from frontdesk.testing import ScriptedModel
from tests.flows.engine.desks import Clinic


def chatty(summary):
    return ScriptedModel(lambda request: Aside("off_topic") if request.purpose == "read" else summary)


def reads(model):
    return [request for request in model.requests if request.purpose == "read"]


@pytest.mark.parametrize(
    ("summarise", "summary"), [(False, None), (True, "blah " * 2000), (True, ModelError("down", "Down."))]
)
def test_history_growth_stops(summarise, summary):
    model = chatty(summary)
    clinic = Clinic(model=model, settings=Settings(memory=Memory(summarise=summarise)))
    records = []
    for _ in range(500):
        clinic.say("blah " * 60)
        # The session's usage is a count, whose digits grow.
        records.append(
            len(clinic.store.load("appointment", "s").data.translate(dict.fromkeys(range(48, 58))))
        )
    prompts = [len(repr(request.messages)) for request in reads(model)]
    assert max(records[50:]) <= max(records[:50]) and max(prompts[50:]) <= max(prompts[:50])


def test_past_eight_messages_four_stay_verbatim_behind_a_summary():
    model = chatty("They ramble.")
    clinic = Clinic(model=model, settings=Settings(memory=Memory(summarise=True)))
    for number in range(1, 7):
        clinic.say(f"blah {number}")
    assert [request.purpose for request in model.requests] == ["read"] * 5 + ["summarise", "read"]
    prompt = json.loads(model.requests[-1].messages[-1].text)
    assert prompt["summary"] == "They ramble."
    assert [turn["customer"] for turn in prompt["earlier"]] == ["blah 4", "blah 5"]


def test_messages_are_remembered_whole_or_not_at_all():
    model = chatty(None)
    clinic = Clinic(model=model)
    said = [f"{word} " * 250 + "end" for word in ("alpha", "bravo", "delta")]
    for text in (*said, "blah"):
        clinic.say(text)
    assert [turn["customer"] for turn in json.loads(model.requests[-1].messages[-1].text)["earlier"]] == said[
        2:
    ]


def test_the_history_spans_the_steps_and_a_new_case_has_none():
    model = chatty(None)
    clinic = Clinic(model=model)
    for said in ("about slots", Pick("Monday 9:00"), "about fees", "no", "blah", "start over", "blah"):
        clinic.say(said)
    _, confirming, choosing, afresh = (repr(request.messages) for request in model.requests)
    assert "about slots" in confirming and "about fees" in choosing
    assert "about" not in afresh
