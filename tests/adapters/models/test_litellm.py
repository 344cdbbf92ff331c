"""The adapter at the wire. All that loads litellm is here, so that one worker pays for the import.

The shapes follow the types of each provider's own SDK: openai, anthropic and google-genai.
"""

import asyncio
import json
import logging
import re
import socket
import threading
import traceback
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import format_datetime
from pathlib import Path

import httpx
import httpx2
import jsonschema
import openai
import pytest
import respx
from attrs import evolve, frozen

from frontdesk import Settings
from frontdesk.adapters.decisions import open_decisions
from frontdesk.adapters.models import Fallback, LiteLLM, open_model
from frontdesk.ports.decisions import Likelihood
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import ChatMessage, ModelError, Spend, ToolCall
from frontdesk.testing import ModelConformance, ScriptedModel
from tests.adapters.models.fakes import QUESTIONS, READING, ROOM, STOPPED, StillTimer, both_ways, openai_reply
from tests.scenarios.test_prompts import DOWN, TOURS, desk_of

pytestmark = [
    pytest.mark.xdist_group("litellm"),
    pytest.mark.filterwarnings("ignore:.*`ReadOnly` qualifier"),  # litellm's own filter, which pytest resets
]

KEY = "key-that-must-not-leak"
LOCAL = "http://127.0.0.1:8080/v1"


ANTHROPIC_REPLY = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "model": "claude-haiku-4-5",
    "content": [{"type": "tool_use", "id": "toolu_1", "name": "set_room", "input": {"room": "suite"}}],
    "stop_reason": "tool_use",
    "stop_sequence": None,
    "usage": {"input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 100},
}
GEMINI_REPLY = {
    "candidates": [
        {
            "content": {
                "role": "model",
                "parts": [{"functionCall": {"name": "set_room", "args": {"room": "suite"}}}],
            },
            "finishReason": "STOP",
        }
    ],
    "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 100, "totalTokenCount": 1100},
}


@frozen
class Provider:
    name: str
    url: str
    reply: dict
    key_header: str
    cost: str  # of that reply, from the prices per million tokens

    def model(self, **options):
        return LiteLLM(self.name, api_key=KEY, **options)

    def route(self, wire):
        return wire.post(url__regex=self.url)


OPENAI = Provider(
    "openai/gpt-4.1-mini",
    r"https://api\.openai\.com/v1/chat/completions",
    openai_reply(),
    "authorization",
    "0.00056",  # $0.40 in, $1.60 out
)
ANTHROPIC = Provider(
    "anthropic/claude-haiku-4-5",
    r"https://api\.anthropic\.com/v1/messages",
    ANTHROPIC_REPLY,
    "x-api-key",
    "0.00078",  # $1 in, $0.10 from the cache, $5 out
)
GEMINI = Provider(
    "gemini/gemini-2.5-flash",
    r"https://generativelanguage\.googleapis\.com/v1\w+/models/[\w.-]+:generateContent",
    GEMINI_REPLY,
    "x-goog-api-key",
    "0.00055",  # $0.30 in, $2.50 out
)
each_provider = pytest.mark.parametrize("provider", [OPENAI, ANTHROPIC, GEMINI], ids=lambda p: p.name)

CORRECTED = evolve(
    READING,
    messages=(
        *READING.messages,
        ChatMessage("assistant", "", (ToolCall("set room", '{"room": "sui', "odd/id"),)),
        ChatMessage("tool", "That is not JSON.", call_id="odd/id"),
    ),
)


@pytest.fixture(autouse=True)
def wire(monkeypatch):
    """Every request ends at a mock, and any attempt at a real connection fails the test."""
    escapes = []

    def refuse(*address, **_):
        escapes.append(address)
        raise OSError("These tests are offline.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    for provider in ("OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE", "GROQ", "OLLAMA"):
        for setting in ("API_KEY", "AUTH_TOKEN", "API_BASE", "BASE_URL"):
            monkeypatch.delenv(f"{provider}_{setting}", raising=False)
    OPENAI.model().warm_up()
    monkeypatch.setattr("litellm.disable_aiohttp_transport", True)  # respx sees only httpx
    with respx.mock(assert_all_called=False) as router:
        yield router
    assert not escapes


def sent(route):
    return json.loads(route.calls.last.request.content)


def failure(ask, model, request=READING):
    with pytest.raises(ModelError) as raised:
        ask(model, "complete", request)
    return raised.value


@both_ways
@each_provider
def test_a_tool_call_comes_back_with_its_tokens_and_exact_cost(wire, provider, ask):
    route = provider.route(wire).respond(json=provider.reply)
    answer = ask(provider.model(), "complete", READING)
    assert [(call.name, json.loads(call.arguments)) for call in answer.calls] == [
        ("set_room", {"room": "suite"})
    ]
    assert answer.spend == Spend(1, 1000, 100, Decimal(provider.cost))
    assert KEY in route.calls.last.request.headers[provider.key_header]
    assert "temperature" not in route.calls.last.request.content.decode()


def test_openai_is_made_to_call_a_tool_and_gets_a_history_that_it_accepts(wire):
    route = OPENAI.route(wire).respond(json=OPENAI.reply)
    OPENAI.model().complete(CORRECTED)
    body = sent(route)
    assert body["tool_choice"] == "required"
    assert body["tools"][0]["function"]["parameters"] == ROOM.parameters
    *_, asked, told = body["messages"]
    (call,) = asked["tool_calls"]
    assert call["function"]["name"] == "set_room"
    assert json.loads(call["function"]["arguments"]) == {"invalid_json": '{"room": "sui'}
    assert told == {"role": "tool", "content": "That is not JSON.", "tool_call_id": call["id"]}
    assert "cache_control" not in json.dumps(body)


def test_anthropic_gets_a_cache_mark_after_the_stable_start_and_a_history_that_it_accepts(wire):
    route = ANTHROPIC.route(wire).respond(json=ANTHROPIC.reply)
    first, *rest = CORRECTED.messages
    ANTHROPIC.model().complete(evolve(CORRECTED, messages=(first, ChatMessage("system", "Today"), *rest)))
    body = sent(route)
    assert [block.get("cache_control") for block in body["system"]] == [{"type": "ephemeral"}, None]
    assert body["tool_choice"] == {"type": "any"}
    assert body["tools"][0]["input_schema"] == ROOM.parameters
    (use,), (result,) = (message["content"] for message in body["messages"][-2:])
    assert (use["type"], use["input"]) == ("tool_use", {"invalid_json": '{"room": "sui'})
    assert (result["type"], result["tool_use_id"]) == ("tool_result", use["id"])


def test_a_model_that_cannot_be_forced_to_call_a_tool_is_left_to_choose(wire):
    route = ANTHROPIC.route(wire).respond(json=ANTHROPIC.reply)
    LiteLLM("anthropic/claude-opus-5-5", api_key=KEY).complete(READING)
    assert sent(route)["tool_choice"] == {"type": "auto"}


@pytest.mark.parametrize(
    "options",
    [
        {"reasoning_effort": "low"},
        {"reasoning_effort": "high"},
        {"thinking": {"type": "enabled", "budget_tokens": 3000}},
    ],
)
def test_claude_is_not_forced_while_it_thinks_and_has_room_to_answer(wire, options):
    route = ANTHROPIC.route(wire).respond(json=ANTHROPIC.reply)
    assert ANTHROPIC.model(**options).complete(READING).calls[0].name == "set_room"
    body = sent(route)
    assert body["tool_choice"] == {"type": "auto"}
    assert body["thinking"]["budget_tokens"] < body["max_tokens"]


def parts_of(schema):
    yield schema
    inner = (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items"))
    for part in filter(None, inner):
        yield from parts_of(part)


@pytest.mark.parametrize("tour", TOURS)
def test_every_desks_json_schema_keeps_to_anthropics_limits(wire, tour):
    (make_desk, messages), asked = TOURS[tour], ScriptedModel(lambda _: DOWN)
    desk = desk_of(make_desk, model=asked, settings=Settings(rules_first=False))
    for message in messages:
        (desk.send if isinstance(message, str) else desk.instruct)("tour", message)
    text = json.dumps({"calls": [{"name": "aside", "arguments": '{"kind": "help"}'}]})
    reply = ANTHROPIC.reply | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    route = ANTHROPIC.route(wire).respond(json=reply)
    assert asked.requests
    for request in asked.requests:
        (call,) = ANTHROPIC.model(tools=False).complete(evolve(request, timeout=20)).calls
        assert (call.name, json.loads(call.arguments)) == ("aside", {"kind": "help"})
        body = sent(route)
        schema = (body.get("output_format") or body["output_config"]["format"])["schema"]
        jsonschema.validate(json.loads(text), schema)
        parts = list(parts_of(schema))
        objects = [part for part in parts if "properties" in part]
        assert sum("anyOf" in part or isinstance(part["type"], list) for part in parts) <= 16
        assert sum(len(part["properties"]) - len(part["required"]) for part in objects) <= 24
        assert all(part["additionalProperties"] is False for part in objects)
        assert {key for part in parts for key in part} <= {
            *("type", "properties", "required", "additionalProperties"),
            *("items", "minItems", "enum", "anyOf", "description"),
        }


def test_gemini_gets_declarations_and_a_signed_history(wire):
    route = GEMINI.route(wire).respond(json=GEMINI.reply)
    LiteLLM("gemini/gemini-3-flash-preview", api_key=KEY).complete(CORRECTED)
    body = sent(route)
    assert body["toolConfig"] == {"functionCallingConfig": {"mode": "ANY"}}
    assert [tool["name"] for tool in body["tools"][0]["function_declarations"]] == ["set_room", "agree"]
    (use,), (result,) = (content["parts"] for content in body["contents"][-2:])
    assert use["thoughtSignature"]
    assert use["function_call"]["name"] == result["function_response"]["name"] == "set_room"


def test_broken_arguments_reach_the_caller_as_they_were_written(wire):
    OPENAI.route(wire).respond(json=openai_reply(arguments='{"room": '))
    assert OPENAI.model().complete(READING).calls == (ToolCall("set_room", '{"room": ', "call_a"),)


def test_without_tools_the_answer_is_text_and_past_calls_are_sent_as_text(wire):
    route = OPENAI.route(wire).respond(json=openai_reply("The guest wants a suite."))
    answer = OPENAI.model().complete(evolve(CORRECTED, tools=(), purpose="summarise"))
    assert (answer.text, answer.calls) == ("The guest wants a suite.", ())
    assert [message["role"] for message in sent(route)["messages"]] == ["system", "user", "assistant", "user"]
    assert not {"tools", "response_format"} & sent(route).keys()


@both_ways
def test_a_local_server_needs_no_key_and_can_be_asked_for_constrained_json(wire, ask):
    written = '{"calls": [{"name": "set_room", "arguments": {"room": "suite"}}]}'
    route = wire.post(f"{LOCAL}/chat/completions").respond(json=openai_reply(written) | {"model": "tiny"})
    answer = ask(open_model("json:openai/tiny", base_url=LOCAL), "complete", READING)
    assert answer.calls == (ToolCall("set_room", '{"room": "suite"}', "call_1"),)
    assert answer.spend == Spend(1, 1000, 100, Decimal(0))
    body = sent(route)
    assert (body["response_format"]["type"], body["temperature"]) == ("json_schema", 0)
    assert "tools" not in body
    assert body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize("base_url", [None, "http://localhost:11434/", "http://localhost:11434/v1"])
def test_ollama_gets_real_tools_at_its_compatible_endpoint_and_not_openais_key(wire, base_url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    route = wire.post("http://localhost:11434/v1/chat/completions").respond(json=openai_reply())
    assert open_model("ollama/qwen3:8b", base_url=base_url).complete(READING).calls[0].name == "set_room"
    assert (sent(route)["model"], len(sent(route)["tools"])) == ("qwen3:8b", 2)
    assert KEY not in route.calls.last.request.headers["authorization"]


@both_ways
@each_provider
@pytest.mark.parametrize(
    ("status", "code", "retryable"),
    [
        (400, "rejected", False),
        (401, "unauthorized", False),
        (403, "unauthorized", False),
        (404, "unknown_model", False),
        (408, "timeout", True),
        (422, "rejected", False),
        (429, "rate_limited", True),
        (500, "unavailable", True),
        (529, "unavailable", True),
    ],
)
def test_a_refusal_is_one_request_and_its_status_says_whether_to_retry(
    wire, provider, ask, status, code, retryable
):
    route = provider.route(wire).respond(status, json={"error": {"message": "No."}})
    error = failure(ask, provider.model())
    assert (error.code, error.retryable, route.call_count) == (code, retryable, 1)
    assert f"HTTP {status}" in error.message


@both_ways
@each_provider
@pytest.mark.parametrize(
    ("mishap", "code", "retryable"),
    [
        (httpx.ConnectError, "connection", True),
        (httpx.RemoteProtocolError, "connection", True),
        (httpx.ReadTimeout, "timeout", True),
        (lambda _: httpx.Response(200, text="<html>Sign in to the wifi</html>"), "bad_answer", False),
        (lambda _: httpx.Response(200, json={"choices": []}), "bad_answer", False),
    ],
)
def test_a_mishap_without_a_status_is_named(wire, provider, ask, mishap, code, retryable):
    provider.route(wire).mock(side_effect=mishap)
    error = failure(ask, provider.model())
    assert (error.code, error.retryable) == (code, retryable)


def test_a_gateway_that_reports_a_rate_limit_inside_a_200_is_retried(wire):
    wire.post(f"{LOCAL}/chat/completions").respond(json={"error": {"code": 429, "message": "Slow down."}})
    with pytest.raises(ModelError) as raised:
        LiteLLM("tiny", base_url=LOCAL).complete(READING)
    assert (raised.value.code, raised.value.retryable) == ("rate_limited", True)


@both_ways
@each_provider
def test_retry_after_is_read_as_seconds_or_as_a_date(wire, provider, ask):
    in_an_hour = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    for header, seconds in [("7", 7), (in_an_hour, pytest.approx(3600, abs=300)), ("soon", None)]:
        provider.route(wire).respond(429, headers={"Retry-After": header}, json={"error": {"message": "."}})
        assert failure(ask, provider.model()).retry_after == seconds


@both_ways
@each_provider
def test_neither_key_nor_words_leak_and_nothing_is_printed(wire, provider, ask, caplog, capsys):
    caplog.set_level(logging.INFO)
    provider.route(wire).respond(401, json={"error": {"message": f"Bad key {KEY} for 'A suite, please.'"}})
    bare = provider.model()
    errors = [failure(ask, bare), failure(ask, Fallback(bare))]
    shown = "".join(
        [repr(bare), caplog.text, *(line for e in errors for line in traceback.format_exception(e))]
    )
    assert "did not accept the key" in caplog.text
    assert KEY not in shown
    assert "A suite" not in shown
    assert capsys.readouterr().out == ""


def test_an_answer_that_never_ends_is_cut_off_at_the_timeout(wire):
    released = threading.Event()

    def stall(_):
        released.wait()
        return httpx.Response(200, json=OPENAI.reply)

    async def stall_async(_):
        await asyncio.Event().wait()

    hurried = evolve(READING, timeout=0.05)
    OPENAI.route(wire).mock(side_effect=stall)
    ANTHROPIC.route(wire).mock(side_effect=stall_async)
    try:
        with pytest.raises(ModelError, match="did not answer in time"):
            OPENAI.model().complete(hurried)
    finally:
        released.set()
        for thread in threading.enumerate():
            if thread.name == "frontdesk-model":
                thread.join()
    with pytest.raises(ModelError, match="did not answer in time"):
        asyncio.run(ANTHROPIC.model().acomplete(hurried))


def test_an_overloaded_provider_hands_over_to_another(wire):
    ANTHROPIC.route(wire).respond(529, json={"type": "error", "error": {"type": "overloaded_error"}})
    GEMINI.route(wire).respond(json=GEMINI.reply)
    answer = Fallback(ANTHROPIC.model(), GEMINI.model(), timer=StillTimer()).complete(READING)
    assert answer.spend == Spend(4, 1000, 100, Decimal(GEMINI.cost))


def test_a_base_url_never_gets_the_key_of_a_later_provider(wire, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    local = wire.post(url__startswith=LOCAL).respond(404, json={})
    hosted = ANTHROPIC.route(wire).respond(json=ANTHROPIC.reply)
    open_model(["tiny", ANTHROPIC.name], base_url=LOCAL).complete(READING)
    assert [KEY in str(call.request.headers.raw) for call in (*local.calls, *hosted.calls)] == [False, True]


@pytest.mark.parametrize(("url", "key"), [(LOCAL, "the servers own"), ("https://eu.api.openai.com/v1", KEY)])
def test_openais_key_goes_only_to_openai(wire, monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("FRONTDESK_MODEL_KEY", "the servers own")
    route = wire.post(f"{url}/chat/completions").respond(json=openai_reply())
    open_model(f"openai/tiny@{url}").complete(READING)
    assert route.calls.last.request.headers["authorization"] == f"Bearer {key}"


def test_a_named_chat_model_makes_decisions(wire):
    arguments = '{"q1": {"a1": 80, "a2": 20}}'
    wire.post(f"{LOCAL}/chat/completions").respond(json=openai_reply(name="answer", arguments=arguments))
    request = evolve(QUESTIONS, questions={"polite": QUESTIONS.questions["polite"]})
    assert open_decisions(f"openai/tiny@{LOCAL}").decide(request).answers == {"polite": Likelihood(0.8)}


@pytest.mark.parametrize(
    ("name", "advice"), [("groq/llama", "set GROQ_API_KEY"), ("antropic/claude", "no provider 'antropic'")]
)
def test_a_fault_that_only_litellm_can_see_is_reported_before_any_request(name, advice, capsys):
    with pytest.raises(SetupError, match=advice):
        open_model(name).complete(READING)
    assert capsys.readouterr().out == ""


@both_ways
@pytest.mark.parametrize("tools", [True, False])
@pytest.mark.parametrize(("reply", "code"), STOPPED.values(), ids=STOPPED)
def test_an_unfinished_answer_is_a_failure_that_is_billed_once(wire, ask, tools, reply, code):
    route = OPENAI.route(wire).respond(json=reply)
    error = failure(ask, Fallback(OPENAI.model(tools=tools)))
    assert (error.code, error.spend, route.call_count) == (code, Spend(1, 1000, 100, Decimal(OPENAI.cost)), 1)


def responses_reply(output, **more):
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    fixed = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-6-luna", "usage": usage}
    return fixed | {"status": "completed", "output": [output]} | more


RESPONSES = evolve(OPENAI, name="openai/gpt-6-luna", url=r"https://api\.openai\.com/v1/responses")
CALL_ITEM = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "agree", "arguments": ""}
REFUSAL_ITEM = {
    "type": "message",
    "id": "msg_1",
    "role": "assistant",
    "status": "completed",
    "content": [{"type": "refusal", "refusal": "I can't help with that."}],
}
EMPTY_USE = {"type": "tool_use", "id": "toolu_1", "name": "agree", "input": {}}


@pytest.mark.parametrize(
    ("provider", "reply", "code"),
    [
        (ANTHROPIC, ANTHROPIC_REPLY | {"content": [EMPTY_USE], "stop_reason": "max_tokens"}, "cut_off"),
        (ANTHROPIC, ANTHROPIC_REPLY | {"content": [], "stop_reason": "refusal"}, "declined"),
        (GEMINI, GEMINI_REPLY | {"candidates": [{"finishReason": "MAX_TOKENS"}]}, "cut_off"),
        (GEMINI, GEMINI_REPLY | {"candidates": [{"finishReason": "SAFETY"}]}, "declined"),
        (GEMINI, GEMINI_REPLY | {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "bad_answer"),
        (GEMINI, GEMINI_REPLY | {"candidates": [], "promptFeedback": {"blockReason": "SAFETY"}}, "declined"),
        (
            RESPONSES,
            responses_reply(
                CALL_ITEM, status="incomplete", incomplete_details={"reason": "max_output_tokens"}
            ),
            "cut_off",
        ),
        (RESPONSES, responses_reply(REFUSAL_ITEM), "bad_answer"),  # litellm drops it, and leaves nothing
    ],
)
def test_each_providers_way_of_stopping_short_is_a_failure(wire, provider, reply, code):
    route = provider.route(wire).respond(json=reply)
    with pytest.raises(ModelError) as raised:
        Fallback(provider.model()).complete(READING)
    assert (raised.value.code, route.call_count) == (code, 1)


@pytest.mark.parametrize("options", [{}, {"reasoning_effort": "none"}])
def test_the_newest_openai_models_get_the_responses_api_and_no_effort_that_they_refuse(wire, options):
    route = RESPONSES.route(wire).respond(json=responses_reply(CALL_ITEM))
    assert (
        LiteLLM("openai/gpt-6.2-astra", api_key=KEY, **options).complete(CORRECTED).calls[0].name == "agree"
    )
    assert "reasoning" not in sent(route)


def test_the_responses_api_is_told_that_tools_are_not_strict(wire):
    route = RESPONSES.route(wire).respond(json=responses_reply(CALL_ITEM))
    assert RESPONSES.model().complete(READING).calls[0].name == "agree"
    assert [tool["strict"] for tool in sent(route)["tools"]] == [False, False]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ollama/qwen3:8b", {"reasoning_effort": "none", "temperature": 0}),
        (
            "ollama/qwen3:8b?temperature=0.7&top_p=0.8",
            {"reasoning_effort": "none", "temperature": 0.7, "top_p": 0.8},
        ),
        ("ollama/qwen3:8b?reasoning_effort=low", {"reasoning_effort": "low"}),
        ("ollama/qwen3:8b?reasoning_effort=null", {}),
        (f"openai/qwen3:8b?temperature=null@{LOCAL}", {}),
    ],
)
def test_ollama_does_not_think_and_a_name_can_carry_options(wire, name, options):
    route = wire.post(url__regex="/v1/chat/completions").respond(json=openai_reply())
    open_model(name).complete(READING)
    body = sent(route)
    assert body["model"] == "qwen3:8b"
    assert {key: body[key] for key in ("reasoning_effort", "temperature", "top_p") if key in body} == options


def google_error(kind, **fields):
    return {
        "error": {"message": ".", "details": [{"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}]}
    }


@both_ways
@pytest.mark.parametrize(
    ("provider", "status", "headers", "body", "expected"),
    [
        (OPENAI, 429, {"retry-after-ms": "250", "retry-after": "1"}, {}, ("rate_limited", True, 0.25)),
        (OPENAI, 429, {}, {"error": {"code": "insufficient_quota"}}, ("unauthorized", False, None)),
        (OPENAI, 429, {}, {"error": {"message": "insufficient_quota"}}, ("rate_limited", True, None)),
        (GEMINI, 429, {}, google_error("RetryInfo", retryDelay="37.5s"), ("rate_limited", True, 37.5)),
        (GEMINI, 400, {}, google_error("ErrorInfo", reason="API_KEY_INVALID"), ("unauthorized", False, None)),
    ],
)
def test_what_a_provider_says_beside_the_status_is_read(wire, ask, provider, status, headers, body, expected):
    provider.route(wire).respond(status, headers=headers, json=body)
    error = failure(ask, provider.model())
    assert (error.code, error.retryable, error.retry_after) == expected


@both_ways
@pytest.mark.parametrize(
    ("kind", "http"), [(openai.OpenAI, httpx2.Client), (openai.AsyncOpenAI, httpx2.AsyncClient)]
)
def test_a_client_of_either_kind_serves_either_driver(ask, kind, http):
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=openai_reply()))
    model = LiteLLM(OPENAI.name, client=kind(api_key=KEY, http_client=http(transport=transport)))
    assert ask(model, "complete", READING).calls[0].name == "set_room"


def test_the_manual_names_only_hosted_models_that_litellm_lists_as_current():
    import litellm

    root = Path(__file__).parents[3]
    manual = "".join(page.read_text("utf-8") for page in (root / "README.md", *root.glob("docs/*.md")))
    names = set(re.findall(r"(?:claude|gpt|gemini)-[a-z-]*\d[\w.-]*\w", manual))
    listed = {name: litellm.model_cost.get(f"gemini/{name}") or litellm.model_cost[name] for name in names}
    assert len(names) >= 3
    assert [name for name, about in listed.items() if about.get("deprecation_date")] == []


class TestLiteLLMConformance(ModelConformance):
    @pytest.fixture
    def answering(self, wire):
        def served(answer):
            reply = openai_reply(answer.text)
            reply["choices"][0]["message"]["tool_calls"] = [
                {"id": one.id, "type": "function", "function": {"name": one.name, "arguments": one.arguments}}
                for one in answer.calls
            ] or None
            OPENAI.route(wire).respond(json=reply)
            return OPENAI.model()

        return served

    @pytest.fixture
    def failing(self, wire):
        def quote_it_back(request):
            return httpx.Response(400, json={"error": {"message": request.content.decode()}})

        OPENAI.route(wire).side_effect = quote_it_back
        return OPENAI.model()

    @pytest.fixture
    def silent(self, wire):
        def wait_out(request):
            threading.Event().wait(request.extensions["timeout"]["read"])
            raise httpx.ReadTimeout("No answer.")

        OPENAI.route(wire).side_effect = wait_out
        return OPENAI.model()
