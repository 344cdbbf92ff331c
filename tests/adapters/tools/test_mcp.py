"""The server, through the official client, in both generations of the protocol."""

import asyncio
import json
import sys
from datetime import timedelta
from random import Random

import pytest
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver import MCPServer
from mcp.types import ElicitResult

from frontdesk.adapters.cli.main import main
from frontdesk.adapters.mcp import create_server
from frontdesk.domain import Holidays, Money, Value
from tests.adapters.tools.common import JACKET, SHIRT, Host, kims_shop
from tests.domain.values import EXPORTED, draw
from tests.flows.support.shop import CLOTHES

YES = ElicitResult(action="accept", content={"confirm": True})
both = pytest.mark.parametrize("mode", ["auto", "legacy"])


def confirm(host, mode, answer, meanwhile=lambda: None, times=1, **smuggled):
    """Quote a shirt and have the customer asked. Gives what they were shown, and the last result."""
    shown = []

    async def customer(context, params):
        shown.append(params.message)
        meanwhile()
        return answer

    async def run():
        server = create_server(host.desk, CLOTHES.id, "kim")
        async with Client(server, mode=mode, elicitation_callback=answer and customer) as client:
            quote = (await client.call_tool("return_items", SHIRT)).structured_content["quote"]
            assert host.paid() == []
            for _ in range(times):
                result = await client.call_tool("request_confirmation", {"token": quote["token"], **smuggled})
            return result

    return shown, asyncio.run(run())


@both
def test_the_customers_yes_commits_once_and_is_asked_for_once(mode):
    host = Host()
    shown, result = confirm(host, mode, YES, lambda: host.clock.advance(timedelta(minutes=3)), times=2)
    assert (host.paid(), len(shown), "$40.00" in shown[0]) == (["$40.00"], 1, True)
    assert result.structured_content["status"] == "invalid"


@both
@pytest.mark.parametrize(
    ("answer", "stays_open"),
    [
        (ElicitResult(action="decline"), False),
        (ElicitResult(action="accept", content={"confirm": False}), False),
        (ElicitResult(action="cancel"), True),
        (ElicitResult(action="accept", content={}), True),
        (ElicitResult(action="accept", content={"confirm": "yes"}), True),
    ],
)
def test_no_other_answer_commits_whatever_the_model_adds(mode, answer, stays_open):
    host = Host()
    shown, _ = confirm(host, mode, answer, confirm=True)
    assert (host.paid(), len(shown), host.tools.quote() is not None) == ([], 1, stays_open)


@both
def test_a_yes_does_not_carry_over_to_a_quote_made_while_the_customer_was_reading(mode):
    host = Host()
    confirm(host, mode, YES, lambda: host.token(JACKET))
    assert host.paid() == []


@both
def test_a_client_that_cannot_ask_is_told_so_and_cannot_give_the_answer_itself(mode):
    host = Host()

    async def run():
        async with Client(create_server(host.desk, CLOTHES.id, "kim"), mode=mode) as client:
            listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            assert list(listed["request_confirmation"]["properties"]) == ["token"]
            forged = {"token": host.token(), "answer": {"action": "accept", "data": {"confirm": True}}}
            return await client.call_tool("request_confirmation", forged)

    assert "cannot ask the customer" in asyncio.run(run()).structured_content["text"]
    assert host.paid() == []


@both
def test_a_client_makes_a_plan_over_two_orders_with_calls_at_once(mode):
    shown = []

    async def customer(context, params):
        shown.append(params.message)
        return YES

    async def run():
        server = create_server(kims_shop().desk, customer="kim@example.com")
        async with Client(server, mode=mode, elicitation_callback=customer) as client:
            await asyncio.gather(
                client.call_tool(
                    "return_items", {"order": "KS-1", "items": [{"line": "L2", "reason": "too_small"}]}
                ),
                client.call_tool("cancel_order", {"order": "KS-2", "lines": ["L2"]}),
            )
            quote = (await client.call_tool("show_account", {})).structured_content["quote"]
            return await client.call_tool("request_confirmation", {"token": quote["token"]})

    outcomes = asyncio.run(run()).structured_content["committed"]
    assert {outcome["amount"] for outcome in outcomes} == {"60.00", "12.00"} and "$72.00" in shown[0]


def test_each_tool_says_whether_it_only_reads_and_whether_it_can_be_repeated():
    async def run():
        async with Client(create_server(Host().desk, CLOTHES.id)) as client:
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    hints = asyncio.run(run())
    reading = {name for name, hint in hints.items() if hint.read_only_hint}
    assert {"show_account", "look_up", "ask", "show_variants"} <= reading
    assert reading.isdisjoint({"return_items", "take_out", "ask_for_person", "request_confirmation"})
    assert [name for name, hint in hints.items() if hint.destructive_hint] == ["request_confirmation"]
    assert [name for name, hint in hints.items() if not hint.idempotent_hint] == ["drop_request"]


def test_a_tool_of_ones_own_takes_and_gives_every_domain_value():
    server, values = MCPServer("shop", log_level="WARNING"), [draw(one, Random(0), "USD") for one in EXPORTED]
    for kind in EXPORTED:

        def echo(value: kind) -> kind:
            assert isinstance(value, Value)
            return value

        # The SDK first tries to model a lone result from its fields, and a calendar stops it.
        server.add_tool(echo, kind.__name__, structured_output=False if kind is Holidays else None)

    @server.tool()
    def halves(amount: Money) -> list[Money]:
        return list(amount.allocate([1, 1]))

    async def run():
        async with Client(server) as client:
            for value in values:
                result = await client.call_tool(type(value).__name__, {"value": value.as_dict()})
                assert json.loads(result.content[0].text) == value.as_dict()
                assert result.structured_content in (None, value.as_dict())
            return await client.call_tool("halves", {"amount": {"amount": "0.03", "currency": "USD"}})

    assert [one["amount"] for one in asyncio.run(run()).structured_content["result"]] == ["0.02", "0.01"]


def test_the_command_serves_a_desk_of_ones_own_over_stdio(request):
    words = ["-m", "frontdesk", "mcp", "examples.subscriptions:desk", "--account", "AC-100"]
    server = StdioServerParameters(command=sys.executable, args=words, cwd=request.config.rootpath)

    async def customer(context, params):
        return YES

    async def run():
        async with Client(server, elicitation_callback=customer) as client:
            quote = (await client.call_tool("change_plan", {"plan": "pro"})).structured_content["quote"]
            return await client.call_tool("request_confirmation", {"token": quote["token"]})

    assert [one["amount"] for one in asyncio.run(run()).structured_content["outcomes"]] == ["10.00"]


def test_the_command_names_an_unknown_account_before_it_serves(capsys, monkeypatch):
    monkeypatch.delenv("FRONTDESK_DB", raising=False)
    assert main(["mcp", "support", "--account", "TR-9"]) == 1
    assert "no account with that id" in capsys.readouterr().err
