"""The adapters against a real model. They check the plumbing, not how well the model reads."""

import json
import socket

import jsonschema
import pytest
from attrs import evolve

from frontdesk.adapters.decisions import ModelDecisions
from frontdesk.adapters.models import Fallback, LiteLLM
from frontdesk.ports.model import ChatMessage, ModelError, ModelRequest, ToolCall
from tests.adapters.models.fakes import QUESTIONS, READING, both_ways

pytestmark = pytest.mark.live

PATIENCE = 120
both_forms = pytest.mark.parametrize("tools", [True, False], ids=["tool calls", "constrained JSON"])
ASKING = evolve(
    READING,
    messages=(
        ChatMessage("system", "Read the guest's message into a tool call."),
        ChatMessage("user", "A single room, please."),
        ChatMessage("assistant", "", (ToolCall("set_room", '{"room": "single"}', "a"),)),
        ChatMessage("tool", "Noted.", call_id="a"),
        ChatMessage("user", "A suite, please."),
    ),
    timeout=PATIENCE,
)


def assert_well_formed(answer):
    schemas = {tool.name: tool.parameters for tool in ASKING.tools}
    assert answer.calls
    for call in answer.calls:
        jsonschema.validate(json.loads(call.arguments), schemas[call.name])


@both_ways
def test_a_question_without_tools_gets_text_and_is_counted(open_live_model, ask):
    request = ModelRequest((ChatMessage("user", "What is the capital of France?"),), timeout=PATIENCE)
    answer = ask(open_live_model(stop=["."]), "complete", request)  # or a tiny model runs out of tokens
    assert "Paris" in answer.text
    assert min(answer.spend.input_tokens, answer.spend.output_tokens) > 0


@both_ways
@both_forms
def test_a_message_is_read_into_calls_that_fit_their_schemas(open_live_model, tools, ask):
    assert_well_formed(ask(open_live_model(tools=tools), "complete", ASKING))


@both_forms
def test_a_history_that_holds_a_broken_call_is_accepted(open_live_model, tools):
    feedback = (
        ChatMessage("assistant", "", (ToolCall("set_room", '{"room": "sui', "b"),)),
        ChatMessage("tool", "That is not JSON. Call the tool again.", call_id="b"),
    )
    answer = open_live_model(tools=tools).complete(evolve(ASKING, messages=ASKING.messages + feedback))
    assert answer.calls or answer.text


@both_ways
def test_typed_questions_are_all_answered(open_live_model, ask):
    decisions = ModelDecisions(open_live_model(tools=False, max_tokens=1000))
    answer = ask(decisions, "decide", evolve(QUESTIONS, timeout=PATIENCE))
    assert answer.answers.keys() == QUESTIONS.questions.keys()


@both_ways
def test_a_server_that_refuses_connections_hands_over_to_the_live_model(live_model, ask, caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        down = LiteLLM("down", base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", api_key="none")
        answer = ask(Fallback(down, live_model), "complete", ASKING)
    assert answer.spend.output_tokens > 0
    assert caplog.text.count("down could not be reached") == 3


@both_ways
def test_a_server_that_never_answers_is_left_at_the_timeout(ask):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        model = LiteLLM("mute", base_url=f"http://127.0.0.1:{mute.getsockname()[1]}/v1", api_key="none")
        with pytest.raises(ModelError, match="did not answer in time"):
            ask(model, "complete", evolve(ASKING, timeout=0.5))
