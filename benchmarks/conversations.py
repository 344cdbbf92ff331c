"""The two conversations that everything is measured on, and what a scripted model makes of them."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.sides import OURS, Side, World
from frontdesk import Reply
from frontdesk.adapters.testing.scenario import Scenario
from frontdesk.ports.model import ModelRequest, ToolCall
from frontdesk.testing import ScriptedModel, load_scenario

ROOT = Path(__file__).parent.parent
SCENARIOS = tuple(
    load_scenario(ROOT / "tests" / "scenarios" / f"hotel-{name}.scenario.toml")
    for name in ("comparisons", "corrections")
)
TURNS = sum(len(scenario.turns) for scenario in SCENARIOS)

# The rules read these two as commands that a model is not offered.
_AS_A_MODEL_WOULD = {
    "yes": [ToolCall("aside", '{"kind":"repeat"}')],
    # It is refused, since there is no such day, and the rules then say so.
    "February 30, 2027 through March 5, 2027": [
        ToolCall("set_criteria", '{"check_in":"2027-02-30","check_out":"2027-03-05"}')
    ],
}


def play(side: Side, scenario: Scenario, session: str) -> Iterator[Reply]:
    """Each message has an id, as it would in production."""
    for number, turn in enumerate(scenario.turns):
        yield side.send(session, turn.say, f"m{number}")


@cache
def script() -> dict[str, list[ToolCall]]:
    """The tool calls for each message: the commands that the rules read from it."""
    calls = {}
    for scenario in SCENARIOS:
        for turn, reply in zip(scenario.turns, play(World().open(OURS), scenario, "main"), strict=True):
            calls[turn.say] = [
                ToolCall(command["name"], json.dumps(command["arguments"], separators=(",", ":")))
                for command in reply.trace.commands
            ]
    return calls | _AS_A_MODEL_WOULD


def calls_for(user_messages: list[str]) -> list[ToolCall]:
    """The answer to a prompt, whose last messages may be objections to an earlier answer."""
    said = [json.loads(message).get("customer") for message in user_messages]
    return script()[next(text for text in reversed(said) if text is not None)]


def scripted_model(*, record: bool = False) -> ScriptedModel:
    def answer(request: ModelRequest) -> list[ToolCall]:
        return calls_for([message.text for message in request.messages if message.role == "user"])

    script()
    return ScriptedModel(answer, record=record)
