"""Mistakes in a model of one's own, none of which may leave `send`."""

import asyncio
from types import SimpleNamespace

import pytest

from examples.appointments import Moves
from frontdesk import Desk
from frontdesk.flows import Aside
from frontdesk.ports import ModelAnswer, ModelError, Spend, ToolCall
from frontdesk.testing import ScriptedModel


def fail_at_a_price(_):
    raise ModelError("down", "Down.", spend=Spend(1, 9, 9, 0.1))


MISTAKES = {
    "a float for a cost": lambda _: ModelAnswer("Hm.", spend=Spend(1, 9, 9, 0.1)),
    "no count of tokens": lambda _: ModelAnswer("Hm.", spend=Spend(1, None, None)),
    "a float in a failure": fail_at_a_price,
    "an iterator that has run out": lambda _: next(iter(())),
    "arguments that are not text": lambda _: ModelAnswer(calls=(ToolCall("aside", {"kind": "help"}),)),
}


@pytest.mark.parametrize("complete", MISTAKES.values(), ids=MISTAKES)
def test_the_next_model_reads_the_message_or_else_the_rules(complete):
    model, spare = SimpleNamespace(complete=complete), ScriptedModel(lambda _: Aside("help"))
    for models, reader in ((model, "rules"), ([model, spare], "model")):
        desk = Desk(Moves(), model=models)
        assert desk.send("ada", "qwzx").trace.reader == reader
        assert asyncio.run(asyncio.wait_for(desk.asend("bob", "qwzx"), 10)).trace.reader == reader
