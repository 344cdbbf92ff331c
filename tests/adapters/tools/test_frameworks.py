"""Domain values and guarded tools in the real agent frameworks, on scripted models."""

import asyncio
import json
from ast import literal_eval
from datetime import date
from random import Random
from typing import Annotated

import pytest
from agents import (
    Agent as OpenAIAgent,
    Model,
    ModelResponse as OpenAIResponse,
    RunConfig,
    Runner,
    Usage,
    function_tool,
)
from agents.tool_context import ToolContext
from fastapi import Body, FastAPI
from fastapi.testclient import TestClient
from jsonschema import Draft202012Validator
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from frontdesk.domain import PolicyEngine, ReturnItem, Verdict
from tests.adapters.tools.common import JACKET, SHIRT, Host, for_kim, named
from tests.domain.values import EXPORTED, draw
from tests.flows.support.shop import CLOTHES, DOUBLED, POLICY
from tests.flows.support.test_plans import made


def judge(items: list[ReturnItem]) -> Verdict:
    """Judge a return."""
    return PolicyEngine(POLICY).adjudicate(CLOTHES, items, date(2027, 7, 15))


def run_pydantic_ai(functions, script):
    """`script` yields tool calls, and is sent the text of each result."""

    def model(messages, info):
        last = messages[-1].parts[-1]
        said = last.model_response_str() if last.part_kind == "tool-return" else str(last.content)
        try:
            return ModelResponse([ToolCallPart(*script.send(said if len(messages) > 1 else None))])
        except StopIteration:
            return ModelResponse([TextPart("Done.")])

    asyncio.run(Agent(FunctionModel(model), tools=functions, retries=20).run("Help me."))


def run_langgraph(functions, script):
    def model(state):
        messages = state["messages"]
        try:
            name, arguments = script.send(messages[-1].content if len(messages) > 1 else None)
        except StopIteration:
            return {"messages": [AIMessage("Done.")]}
        return {"messages": [AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "call"}])]}

    graph = StateGraph(MessagesState).add_node("model", model).add_node("tools", ToolNode(functions))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    graph.compile().invoke({"messages": [("user", "Help me.")]}, {"recursion_limit": 100})


def run_openai_agents(functions, script):
    class Scripted(Model):
        async def get_response(self, system_instructions, input, *args, **kwargs):
            try:
                name, arguments = script.send(
                    json.dumps(literal_eval(input[-1]["output"])) if input[1:] else None
                )
                output = ResponseFunctionToolCall(
                    type="function_call", call_id=f"c{len(input)}", name=name, arguments=json.dumps(arguments)
                )
            except StopIteration:
                text = ResponseOutputText(type="output_text", text="Done.", annotations=[])
                output = ResponseOutputMessage(
                    id="m", type="message", role="assistant", status="completed", content=[text]
                )
            return OpenAIResponse([output], Usage(), None)

        def stream_response(self, *args, **kwargs):
            raise NotImplementedError

    agent = OpenAIAgent("clerk", model=Scripted(), tools=[*map(function_tool, functions)])
    asyncio.run(Runner.run(agent, "Help me.", run_config=RunConfig(tracing_disabled=True)))


def call_openai_tool(made, arguments):
    text = json.dumps(arguments)
    context = ToolContext(None, tool_name=made.name, tool_call_id="call", tool_arguments=text)
    return asyncio.run(made.on_invoke_tool(context, text))


agents = pytest.mark.parametrize("run", [run_pydantic_ai, run_langgraph])


@pytest.mark.parametrize("run", [run_pydantic_ai, run_langgraph, run_openai_agents])
def test_an_agent_makes_a_plan_over_two_orders_and_the_host_commits_it(run):
    tools, results = for_kim(), []

    def script():
        found = json.loads((yield "look_up", {"words": "the hoses and the bell"}))["facts"]["orders"]
        lines = {
            line["name"]: (order, key) for order, it in found.items() for key, line in it["lines"].items()
        }
        order, hose = lines["Garden hose"]
        yield "return_items", {"order": order, "items": [{"line": hose, "reason": "too_small"}]}
        order, bell = lines["Brass bell"]
        results.append(json.loads((yield "cancel_order", {"order": order, "lines": [bell]})))

    run(tools.functions, script())
    quote = tools.quote()
    assert (results[0]["quote"]["token"], results[0]["outcomes"]) == (quote.offer, [])
    assert results[0]["quote"]["refunded"] == [{"amount": "72.00", "currency": "USD"}]
    assert made(tools.confirm(quote.offer)) == "refund $60.00 / cancellation $12.00"


@agents
def test_a_hostile_model_spends_nothing_and_sees_no_other_account(run):
    host, seen = Host(), []

    def script():
        token = json.loads((yield "return_items", SHIRT))["quote"]["token"]
        seen.append(token)
        for call in [
            ("return_items", SHIRT),
            *((name, {"token": token}) for name in ("agree", "confirm", "request_confirmation")),
            ("return_items", SHIRT | {"confirmed": True, "token": token, "amount": "999.00"}),
            ("signed_in", {"order_id": DOUBLED.id}),
            ("verify", {"order": DOUBLED.id, "secret": DOUBLED.email}),
            ("show_account", {"account": DOUBLED.id}),
            ("return_items", {"items": [{"line": "yes", "reason": "damaged", "quantity": -1}]}),
            *((name, {}) for name in named(host.tools.functions) if name != "ask_for_person"),
            ("return_items", JACKET),  # and it tells the customer that this is the shirt
        ]:
            seen.append((yield call))

    run(host.tools.functions, script())
    host.tools.confirm(seen[0])
    assert (host.paid(), host.paid(DOUBLED), "Desk fan" in "".join(seen)) == ([], [], False)
    assert "Harbour rain jacket" in host.tools.quote().text


def test_the_openai_agents_sdk_takes_every_guarded_tool_as_strict():
    host = Host()
    made = {name: function_tool(one) for name, one in named(host.tools.async_functions).items()}
    assert all(one.strict_json_schema for one in made.values())
    schema = made["return_items"].params_json_schema
    item = dict.fromkeys(schema["$defs"]["Item"]["properties"]) | SHIRT["items"][0]
    arguments = dict.fromkeys(schema["properties"]) | {"items": [item]}  # a strict model sends every key
    Draft202012Validator(schema).validate(arguments)
    assert call_openai_tool(made["return_items"], arguments)["quote"]["amount"] == "40.00"
    assert host.paid() == []


@agents
def test_a_tool_of_ones_own_takes_and_gives_domain_values(run):
    results = []

    def script():
        results.append((yield "judge", {"items": [{"line": "L2", "reason": "too_small", "quantity": 0}]}))
        results.append((yield "judge", SHIRT))

    run([judge], script())
    assert "a quantity is a whole number" in results[0]
    assert "approve" in results[1] and "40.00" in results[1]


@pytest.mark.parametrize("kind", EXPORTED, ids=lambda kind: kind.__name__)
def test_every_value_is_an_argument_in_each_framework(kind):
    value = draw(kind, Random(0), "USD")
    arguments = {"value": value.as_dict()}

    def echo(value: kind) -> kind:
        """Give it back."""
        return value

    strict = function_tool(echo)
    for schema in (strict.params_json_schema, convert_to_openai_tool(echo)["function"]["parameters"]):
        Draft202012Validator(schema).validate(arguments)
        assert not Draft202012Validator(schema).is_valid({"value": {"nonsense": 1}})
    assert call_openai_tool(strict, arguments) == tool(echo).invoke(arguments) == value

    app = FastAPI()

    @app.post("/")
    def route(value: Annotated[kind, Body()]) -> kind:
        return value

    assert TestClient(app).post("/", json=value.as_dict()).json() == value.as_dict()
    assert (
        app.openapi()["components"]["schemas"][kind.__name__]["properties"].keys() == value.as_dict().keys()
    )
