import json

import jsonschema
import pytest
from attrs import frozen

from frontdesk.adapters.models.constrained import UNREADABLE, as_plain_chat, read_calls, response_format
from frontdesk.adapters.models.wire import wire_messages
from frontdesk.flows import Command
from frontdesk.flows.engine.tools import from_call, tools_for
from frontdesk.ports.model import ChatMessage, ToolCall
from tests.adapters.models.fakes import READING

SUITE = '{"name": "set_room", "arguments": {"room": "suite"}}'


def test_the_schema_admits_each_tool_with_its_own_arguments_and_nothing_else():
    fits = jsonschema.Draft202012Validator(response_format(READING.tools)["json_schema"]["schema"]).is_valid
    assert fits({"calls": [json.loads(SUITE), {"name": "agree", "arguments": {}}]})
    assert not fits({"calls": [{"name": "set_room", "arguments": {"room": "tent"}}]})
    assert not fits({"calls": [{"name": "refund", "arguments": {}}]})
    assert not fits({"calls": []})


@frozen
class Line:
    name: str
    count: int = 1


@frozen
class Pack(Command):
    lines: tuple[Line, ...] = ()
    gift: bool = False


def test_strict_mode_gets_closed_objects_whose_optional_fields_may_be_null():
    fits = jsonschema.Draft202012Validator(
        response_format(tools_for([Pack], {}))["json_schema"]["schema"]
    ).is_valid

    def written(line):
        return {"calls": [{"name": "pack", "arguments": {"lines": [line], "gift": None}}]}

    whole = written({"name": "hat", "count": None})
    assert fits(whole)
    assert from_call(*read_calls(json.dumps(whole)), [Pack], {}) == Pack((Line("hat"),))
    for line in ({"name": "hat"}, {"name": None, "count": 1}, {"name": "hat", "count": 1, "size": 2}):
        assert not fits(written(line))


@pytest.mark.parametrize("text", [f'{{"calls": [{SUITE}]}}', f'```json\n{{"calls": [{SUITE}]}}\n```', SUITE])
def test_a_call_is_read_with_or_without_its_wrapping(text):
    assert read_calls(text) == (ToolCall("set_room", '{"room": "suite"}', "call_1"),)


def test_several_calls_keep_their_order():
    calls = read_calls(f'{{"calls": [{SUITE}, {{"name": "agree"}}]}}')
    assert calls[1:] == (ToolCall("agree", "{}", "call_2"),)


def test_json_that_was_cut_short_is_a_broken_call_of_the_tool_that_it_names():
    text = '{"calls": [{"name": "agree", "argum'
    assert read_calls(text) == (ToolCall("agree", text, "call_1"),)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Yes!",
        "{}",
        "[]",
        '{"calls": 3}',
        '{"calls": [null]}',
        '{"name": "agree", "if": 1}',
        "[" * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_nonsense_never_becomes_the_call_of_a_real_tool(text):
    assert [call.name for call in read_calls(text)] == [UNREADABLE]


def test_history_is_told_in_the_form_that_the_model_must_write():
    made = ToolCall("set_room", '{"room": "suite"}', "call_1")
    later = [
        ChatMessage("assistant", "", (made,)),
        ChatMessage("tool", "No suites.", call_id="call_1"),
        ChatMessage("system", "Today is Monday."),
        ChatMessage("user", "A single, then."),
    ]
    system, _, assistant, user = as_plain_chat([*READING.messages, *later], READING.tools)
    assert system.text.startswith(as_plain_chat(READING.messages, READING.tools)[0].text)
    assert '"enum":["single","suite"]' in system.text
    assert system.text.endswith("Today is Monday.")
    assert read_calls(assistant.text) == (made,)
    assert user == ChatMessage("user", "Result of the call: No suites.\n\nA single, then.")


def test_calls_with_no_id_or_the_same_id_are_still_paired_with_their_results():
    turn = [ChatMessage("assistant", "", (ToolCall("agree", "{}"),) * 2), *[ChatMessage("tool", "ok")] * 2]
    messages = list(wire_messages(turn * 2))
    asked = [call["id"] for message in messages for call in message.get("tool_calls", ())]
    assert [message["tool_call_id"] for message in messages if message["role"] == "tool"] == asked
    assert len(set(asked)) == 4
