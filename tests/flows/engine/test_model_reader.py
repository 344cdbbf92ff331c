"""What a model is told, and what becomes of a model of the user's own that misbehaves."""

import asyncio
import json
from dataclasses import dataclass

import pytest
from attrs import frozen

from examples.appointments import Pick
from frontdesk import Desk, Memory, Settings, support_desk
from frontdesk.flows import Aside, Command, Say, Step
from frontdesk.flows.engine.parts import Private
from frontdesk.flows.engine.tools import tools_for
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ModelAnswer, ToolCall
from frontdesk.testing import ScriptedModel
from tests.flows.engine.desks import Careless, Clinic

SECRET = "key-that-must-not-leak"
sending = pytest.mark.parametrize(
    "send",
    [lambda desk, text: desk.send("s", text), lambda desk, text: asyncio.run(desk.asend("s", text))],
    ids=["sync", "async"],
)


class Own:
    def __init__(self, result):
        self.result = result

    def complete(self, request):
        if isinstance(self.result, Exception):
            raise self.result
        return self.result

    def warm_up(self):
        self.complete(None)


@sending
@pytest.mark.parametrize(
    "result", [RuntimeError(SECRET), AssertionError(SECRET), KeyError(SECRET), None, SECRET], ids=repr
)
def test_whatever_a_model_raises_or_returns_the_desk_falls_back(send, result, caplog):
    alone = send(support_desk(model=Own(result)), "blah")
    assert (alone.trace.reader, len(alone.trace.faults)) == ("rules", 1)
    with ScriptedModel(Aside("help")) as spare:
        assert send(support_desk(model=[Own(result), spare]), "blah").trace.reader == "model"
    assert SECRET not in f"{alone} {caplog.text}"


def test_arguments_that_are_not_text_are_a_fault_that_says_so():
    reply = support_desk(model=Own(ModelAnswer(calls=(ToolCall("aside", {"kind": "help"}),)))).send(
        "s", "blah"
    )
    assert reply.trace.faults == (
        "bad_answer: Own must return a ModelAnswer, with text and arguments as str.",
    )


def test_a_script_that_runs_out_still_fails_its_test():
    with pytest.raises(AssertionError, match="entries"):
        support_desk(model=[ScriptedModel()]).send("s", "blah")


def unclear():
    return ScriptedModel(lambda _: Aside("unclear"))


def last_prompt(model):
    return json.loads(model.requests[-1].messages[-1].text)


def test_the_model_is_told_the_last_question_once():
    model = unclear()
    clinic = Clinic(model=model)
    question = clinic.say(Pick("Monday 9:00")).text.splitlines()[-1]
    clinic.say("blah")
    assert last_prompt(model)["earlier"][-1]["desk"].endswith(question)
    assert model.requests[-1].messages[-1].text.count(question) == 1


def test_the_question_comes_with_its_numbered_choices():
    model = unclear()
    desk = support_desk(model=model)
    desk.send("s", "Order TR-1001, ada@example.com. Return the jacket")
    desk.send("s", "blah")
    assert last_prompt(model)["desk_asked"].startswith("What is the reason for returning the Storm Shell")
    assert "\n2. The wrong item\n" in last_prompt(model)["desk_asked"]


def test_secrets_in_the_question_are_masked():
    class Prying(Careless):
        templates = {"ask": "Is {pin} the PIN of {email}?"}

        def ask(self, scene):
            return [Say("ask", pin=Private("4711"), email="ada@example.com")]

    model = unclear()
    desk = Desk(Prying(), model=model, settings=Settings(memory=Memory(most=0)))
    desk.send("s", "blah")
    desk.send("s", "blah")
    assert last_prompt(model)["desk_asked"].endswith("Is *** the PIN of ***?")


def test_a_commands_first_three_examples_are_in_its_tool():
    @frozen
    class EndPlan(Command):
        """End the plan."""

        examples = ("Stop it", "I'm leaving", "No more", "Enough")

    (tool,) = tools_for([EndPlan], {})
    assert tool.description == 'End the plan. For example: "Stop it", "I\'m leaving", "No more"'


@dataclass(frozen=True)
class Tip(Command):
    amount: int = 0


class Bare(Command):
    amount: int


@pytest.mark.parametrize("kind", [Tip, Bare])
def test_a_command_whose_fields_would_be_lost_is_refused_by_name(kind):
    flow = Careless()
    flow.steps = {"ask": Step((kind,))}
    with pytest.raises(SetupError, match=rf"{kind.__name__} would lose its fields \(amount\).*@attrs.frozen"):
        Desk(flow)
