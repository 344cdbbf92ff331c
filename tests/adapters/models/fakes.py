"""What the tests of models and decision providers share."""

import asyncio

import pytest

from frontdesk.ports.decisions import Choice, DecisionRequest, Score, YesNo
from frontdesk.ports.model import ChatMessage, ModelRequest, Tool

ROOM = Tool(
    "set_room",
    "The guest names a room type.",
    {
        "type": "object",
        "properties": {"room": {"type": "string", "enum": ["single", "suite"]}},
        "required": ["room"],
    },
)
AGREE = Tool("agree", "The guest says yes.", {"type": "object", "properties": {}})
READING = ModelRequest(
    (ChatMessage("system", "Read the guest's message."), ChatMessage("user", "A suite, please.")),
    (ROOM, AGREE),
)
QUESTIONS = DecisionRequest(
    "The guest wrote: somewhere cheaper, please.",
    {
        "topic": Choice("What is it about?", {"dates": "when to stay", "the budget": "what to pay"}),
        "clarity": Score("How clear is it?", ("unclear", "fair", "clear")),
        "polite": YesNo("Is it polite?"),
    },
)


def openai_reply(text=None, name="set_room", arguments='{"room": "suite"}'):
    call = {"id": "call_a", "type": "function", "function": {"name": name, "arguments": arguments}}
    message = {"role": "assistant", "content": text, **({} if text else {"tool_calls": [call]})}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt-4.1-mini",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop" if text else "tool_calls"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
    }


def _stopped(reason, **message):
    choice = {
        "index": 0,
        "finish_reason": reason,
        "message": {"role": "assistant", "content": None, **message},
    }
    return openai_reply() | {"choices": [choice]}


_HALF_A_CALL = {"id": "call_a", "type": "function", "function": {"name": "agree", "arguments": ""}}
STOPPED = {
    "half a call": (_stopped("length", tool_calls=[_HALF_A_CALL]), "cut_off"),
    "half a text": (_stopped("length", content='{"calls": ['), "cut_off"),
    "filter": (_stopped("content_filter"), "declined"),
    "refusal": (_stopped("stop", refusal="I can't help with that."), "declined"),
    "nothing": (_stopped("stop", content=""), "bad_answer"),
}


def _awaiting(provider, method, request):
    return asyncio.run(getattr(provider, f"a{method}")(request))


def _calling(provider, method, request):
    return getattr(provider, method)(request)


both_ways = pytest.mark.parametrize("ask", [_calling, _awaiting], ids=["sync", "async"])


class StillTimer:
    """Time passes only when something sleeps, or when a test says so."""

    def __init__(self, chance=1.0):
        self.time, self.chance, self.waits = 0.0, chance, []

    def now(self):
        return self.time

    def jitter(self):
        return self.chance

    def sleep(self, seconds):
        self.waits.append(seconds)
        self.time += seconds
