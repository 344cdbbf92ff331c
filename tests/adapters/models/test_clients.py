"""The real client classes of openai, Pydantic AI and LangChain, over a mocked transport."""

import asyncio
import json
import subprocess
import sys
import threading
from decimal import Decimal

import httpx2
import openai
import pytest
from attrs import evolve

from frontdesk import support_desk
from frontdesk.adapters.decisions import open_decisions
from frontdesk.adapters.models import Fallback, Retry, open_model
from frontdesk.flows import Aside
from frontdesk.ports.decisions import Likelihood
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ChatMessage, ModelError, ToolCall
from frontdesk.testing import ScriptedModel
from tests.adapters.models.fakes import QUESTIONS, READING, ROOM, STOPPED, both_ways, openai_reply

pytestmark = pytest.mark.xdist_group("litellm")  # which imports openai too

NAME = "gpt-4.1-mini"
KEY = "key-that-must-not-leak"
REMEMBERING = evolve(
    READING,
    messages=(
        *READING.messages,
        ChatMessage("assistant", "", (ToolCall("set_room", '{"room": "suite"}', "a"),)),
        ChatMessage("tool", "Noted.", call_id="a"),
        ChatMessage("user", "Yes, a suite."),
    ),
)


class Server:
    def __init__(self, reply=None, status=200, headers=None):
        self.reply, self.status, self.headers, self.bodies = reply or openai_reply(), status, headers, []

    def __call__(self, request):
        self.bodies.append(json.loads(request.content))
        return httpx2.Response(self.status, headers=self.headers, json=self.reply)


def sync_client(server):
    http = httpx2.Client(transport=httpx2.MockTransport(server))
    return openai.OpenAI(api_key=KEY, http_client=http), NAME


def async_client(server):
    http = httpx2.AsyncClient(transport=httpx2.MockTransport(server))
    return openai.AsyncOpenAI(api_key=KEY, http_client=http), NAME


def pydantic_ai(server):
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    client = async_client(server)[0].with_options(max_retries=0)
    return OpenAIChatModel(NAME, provider=OpenAIProvider(openai_client=client))


def langchain(server):
    from langchain_openai import ChatOpenAI

    transport = httpx2.MockTransport(server)
    return ChatOpenAI(
        model=NAME,
        api_key=KEY,
        max_retries=0,
        http_client=httpx2.Client(transport=transport),
        http_async_client=httpx2.AsyncClient(transport=transport),
    )


each_kind = pytest.mark.parametrize("held", [sync_client, async_client, pydantic_ai, langchain])


def failure(ask, held, request=READING):
    with pytest.raises(ModelError) as raised:
        ask(Fallback(held, retry=Retry(attempts=1)), "complete", request)
    return raised.value


@both_ways
@each_kind
def test_it_gets_the_history_and_loose_tools_and_its_call_comes_back(held, ask):
    server = Server()
    answer = ask(open_model(held(server)), "complete", REMEMBERING)
    assert [(one.name, json.loads(one.arguments)) for one in answer.calls] == [
        ("set_room", {"room": "suite"})
    ]
    assert (answer.spend.calls, answer.spend.input_tokens, answer.spend.output_tokens) == (1, 1000, 100)
    (body,) = server.bodies
    assert (body["model"], body["tool_choice"]) == (NAME, "required")
    function = body["tools"][0]["function"]
    assert function["parameters"]["properties"] == ROOM.parameters["properties"]
    assert not function.get("strict")
    assert [one["role"] for one in body["messages"]] == ["system", "user", "assistant", "tool", "user"]
    assert body["messages"][2]["tool_calls"][0]["id"] == body["messages"][3]["tool_call_id"]


@each_kind
def test_without_tools_it_answers_in_text(held):
    server = Server(openai_reply("A suite is wanted."))
    assert open_model(held(server)).complete(evolve(REMEMBERING, tools=())).text == "A suite is wanted."
    assert "tool" not in json.dumps(server.bodies)


@each_kind
def test_broken_arguments_come_back_as_they_were_written(held):
    model = open_model(held(Server(openai_reply(arguments='{"room": "sui'))))
    assert [call.arguments for call in model.complete(READING).calls] == ['{"room": "sui']


@both_ways
@each_kind
@pytest.mark.parametrize(("reply", "code"), STOPPED.values(), ids=STOPPED)
def test_an_unfinished_answer_is_a_failure(held, ask, reply, code):
    error = failure(ask, held(Server(reply)))
    assert (error.code, error.retryable, error.spend.tokens) == (code, False, 1100)


@both_ways
@each_kind
@pytest.mark.parametrize(
    ("status", "label", "expected"),
    [
        (429, "rate_limit_exceeded", ("rate_limited", True, 0.25)),
        (429, "insufficient_quota", ("unauthorized", False, 0.25)),
        (503, None, ("unavailable", True, 0.25)),
    ],
)
def test_a_refusal_is_one_request_and_is_named_without_its_body(held, ask, status, label, expected):
    server = Server({"error": {"message": KEY, "code": label}}, status, {"retry-after-ms": "250"})
    error = failure(ask, held(server))
    assert (error.code, error.retryable, error.retry_after) == expected
    assert len(server.bodies) == 1 and KEY not in error.message


@each_kind
@pytest.mark.parametrize(
    ("mishap", "code"), [(httpx2.ConnectError, "connection"), (httpx2.ReadTimeout, "timeout")]
)
def test_a_desk_falls_back_from_it_to_the_next_model(held, mishap, code):
    def broken(_):
        raise mishap("Gone.")

    with ScriptedModel(Aside("help")) as spare:
        model = Fallback(held(broken), spare, retry=Retry(attempts=1))
        assert support_desk(model=model).send("ada", "blah").trace.reader == "model"
    with pytest.raises(ModelError) as raised:
        Fallback(held(broken), retry=Retry(attempts=1)).complete(READING)
    assert raised.value.code == code


@each_kind
def test_a_desk_takes_it_alone_or_in_a_list(held):
    server = Server(openai_reply(name="aside", arguments='{"kind": "help"}'))
    filtered = Server(STOPPED["filter"][0])
    alone = support_desk(model=held(server)).send("ada", "blah")
    listed = asyncio.run(support_desk(model=[held(filtered), held(server)]).asend("ada", "blah"))
    assert (
        alone.trace.commands == listed.trace.commands == ({"name": "aside", "arguments": {"kind": "help"}},)
    )
    assert (alone.usage.chat.calls, listed.usage.chat.calls) == (1, 2)


@each_kind
def test_it_makes_decisions(held):
    server = Server(openai_reply(name="answer", arguments='{"q1": {"a1": 80, "a2": 20}}'))
    request = evolve(QUESTIONS, questions={"polite": QUESTIONS.questions["polite"]})
    assert open_decisions(held(server)).decide(request).answers == {"polite": Likelihood(0.8)}


@both_ways
def test_a_client_that_hangs_is_cut_off_at_the_timeout(ask):
    released = threading.Event()

    async def stall(_):
        await asyncio.Event().wait()

    try:
        for held in (async_client(stall), sync_client(lambda _: released.wait())):
            assert failure(ask, held, evolve(READING, timeout=0.05)).code == "timeout"
    finally:
        released.set()


def test_an_async_client_stays_on_one_loop_under_send():
    loops = []

    async def answer(_):
        loops.append(asyncio.get_running_loop())
        return httpx2.Response(200, json=openai_reply())

    model = open_model(async_client(answer))
    model.complete(READING)
    model.complete(READING)
    assert loops[0] is loops[1]


def test_a_clients_model_name_takes_json_and_options():
    server = Server(openai_reply('{"calls": [{"name": "agree", "arguments": {}}]}'))
    model = open_model((sync_client(server)[0], "json:org/tiny?max_tokens=50&reasoning_effort=none"))
    assert model.complete(READING).calls[0].name == "agree"
    (body,) = server.bodies
    assert (body["model"], body["max_tokens"], body["reasoning_effort"]) == ("org/tiny", 50, "none")
    assert body["response_format"]["json_schema"]["strict"] and "max_completion_tokens" not in body


@pytest.mark.parametrize(
    ("name", "takes_tools"),
    [
        ("gpt-5.4-mini", True),
        ("gpt-35-turbo", True),
        ("gpt-6-luna?reasoning_effort=none", True),
        ("gpt-5.4-mini?reasoning_effort=low", False),
        ("gpt-5.6", False),
        ("gpt-6.2-astra", False),
    ],
)
def test_a_model_that_takes_no_tools_in_chat_completions_writes_its_calls_as_json(name, takes_tools):
    written = openai_reply('{"calls": [{"name": "set_room", "arguments": {"room": "suite"}}]}')
    server = Server(None if takes_tools else written)
    assert open_model((sync_client(server)[0], name)).complete(READING).calls[0].name == "set_room"
    assert {"tools", "response_format"} & {*server.bodies[0]} == {
        "tools" if takes_tools else "response_format"
    }


def test_a_client_without_a_name_is_told_how_to_give_one():
    client, _ = sync_client(Server())
    for model in (client, [client, "ollama/qwen3"]):
        with pytest.raises(SetupError, match=r'model=\(client, "'):
            support_desk(model=model)


def test_pydantic_ai_prices_a_model_that_it_knows():
    assert open_model(pydantic_ai(Server())).complete(READING).spend.cost == Decimal("0.00056")


def test_langchains_own_fallbacks_are_kept():
    model = langchain(Server({"error": {}}, 500)).with_fallbacks([langchain(Server())])
    assert open_model(model).complete(READING).calls[0].name == "set_room"


def test_an_openai_client_loads_no_other_library():
    program = f"""
import sys, httpx2, openai, frontdesk
reply = {openai_reply(name="aside", arguments='{"kind": "help"}')}
http = httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(200, json=reply)))
desk = frontdesk.support_desk(model=(openai.OpenAI(api_key="key", http_client=http), "tiny"))
reader = desk.send("ada", "blah").trace.reader
print(reader, {{"litellm", "pydantic_ai", "langchain_core"}} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "model set()\n"
