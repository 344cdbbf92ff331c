"""No tool spends. Only the host's `confirm` does, once, and judged again."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Annotated

import pytest
from attrs import frozen

from examples import subscriptions
from frontdesk import Desk, FrontdeskError, GuardedTools, Money, Outcome, hotel_desk
from frontdesk.flows import Command, Say, Secret
from frontdesk.flows.jobs import Job, Proposal
from frontdesk.flows.support.jobs.return_items import Item, ReturnItems
from tests.adapters.tools.common import JACKET, SHIRT, Host, named
from tests.flows.support.shop import CLOTHES, DOUBLED

WHOLE_COMMAND = ReturnItems((Item("L2", "too_small", 1),))


@pytest.fixture
def host():
    return Host()


def test_a_command_that_pays_at_once_from_a_button_is_only_quoted_to_a_tool(host):
    results = [host.call("return_items", **SHIRT) for _ in range(2)]
    assert [(one["status"], one["quote"]["amount"]) for one in results] == [
        ("needs_confirmation", "40.00")
    ] * 2
    assert host.paid() == []
    assert host.desk.transcript("kim")[-1].reply.trace.reader == "tool"
    host.customer().says(WHOLE_COMMAND)
    assert host.paid() == ["$40.00"]


def test_a_tool_cannot_complete_the_customers_own_instruction(host):
    host.call("show_account")
    host.desk.send("kim", "Please return the pocket radio")
    assert host.call("return_items", items=[{"line": "L3", "reason": "damaged"}])["quote"]
    assert host.paid() == []


def test_the_host_commits_once_however_often_and_wherever_it_confirms(host):
    token, quote = host.token(), host.tools.quote()
    assert (quote.offer, "$40.00" in quote.text) == (token, True)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: GuardedTools(host.desk, "ks 2001", "kim").confirm(token), range(4)))
    assert host.tools.quote() is None
    host.token()
    replies.append(host.tools.confirm(token))
    assert host.paid() == ["$40.00"]
    assert len({reply.outcomes for reply in replies}) == 1


def swapped(host, token):
    host.token(JACKET)


def declined(host, token):
    host.tools.decline(token)


def dropped(host, token):
    host.call("drop_request")


def lapsed(host, token):
    host.clock.advance(timedelta(minutes=10))


@pytest.mark.parametrize("meanwhile", [swapped, declined, dropped, lapsed])
def test_a_token_dies_with_its_quote(host, meanwhile):
    token = host.token()
    meanwhile(host, token)
    quote = host.tools.quote()
    assert quote is None or quote.offer != token
    assert (host.tools.confirm(token).outcomes, host.paid()) == ((), [])


def test_a_no_to_an_old_quote_leaves_the_new_one(host):
    old, new = host.token(), host.token(JACKET)
    host.tools.decline(old)
    assert host.tools.quote().offer == new


def test_a_quote_is_judged_again(host):
    token = host.token({"items": [{"line": "L2", "reason": "too_small"}]})
    host.customer().says(WHOLE_COMMAND)
    assert host.tools.quote() is None
    assert host.tools.confirm(token).outcomes == ()
    assert (host.paid(), host.tools.quote().state["amount"]) == (["$40.00"], "40.00")


def test_a_yes_needs_a_token_of_its_own_session(host):
    token, other = host.token(), GuardedTools(host.desk, CLOTHES.id)
    named(other.functions)["return_items"](**JACKET)
    other.confirm(token)
    with pytest.raises(FrontdeskError, match="Give the token"):
        other.confirm(None)
    assert host.paid() == []


def test_the_customer_stays_signed_in_after_an_idle_hour(host):
    host.token()
    host.clock.advance(timedelta(hours=1))
    host.tools.confirm(host.token())
    assert host.paid() == ["$40.00"]


def test_an_idle_session_does_not_show_its_receipt_to_another_account(host):
    token = host.token()
    receipt = host.tools.confirm(token)
    host.clock.advance(timedelta(hours=1))
    with pytest.raises(FrontdeskError, match="another account's"):
        GuardedTools(host.desk, DOUBLED.id, "kim").confirm(token)
    assert host.tools.confirm(token) == receipt


@pytest.mark.parametrize(("account", "code"), [("KS-9", "unknown_account"), (DOUBLED.id, "other_account")])
def test_tools_never_act_on_the_account_that_a_session_had_before(host, account, code):
    token = host.token()
    wrong = GuardedTools(host.desk, account, "kim")
    for act in (named(wrong.functions)["show_account"], wrong.quote, lambda: wrong.confirm(token)):
        with pytest.raises(FrontdeskError) as raised:
            act()
        assert raised.value.code == code


def test_a_flow_without_jobs_is_refused():
    with pytest.raises(FrontdeskError, match="hotel flow is no JobFlow"):
        GuardedTools(hotel_desk(), "1")


def test_bad_arguments_come_back_as_a_result_that_says_what_would_do(host):
    result = host.call("return_items", items=[{"line": "L9"}])
    assert (result["status"], result["text"]) == ("invalid", "line must be one of: L1, L2, L3, L4.")
    assert host.call("return_items", **SHIRT, account=DOUBLED.id)["status"] == "invalid"


def test_the_account_is_shown_without_its_secrets_or_the_session(host):
    shown = host.call("show_account")
    assert shown["allowed"]["lines"] == ["L1", "L2", "L3", "L4"]
    assert shown["facts"]["orders"][CLOTHES.id]["lines"]["L2"]["name"] == "Linen work shirt"
    assert "kim" not in json.dumps(shown) and "04101" not in json.dumps(shown)


@pytest.mark.parametrize("seed", range(2))
def test_following_any_choice_of_any_job_never_spends(seed):
    random, host = Random(seed), Host()
    for tools in (host.tools, GuardedTools(Desk(subscriptions.desk), "AC-100")):
        functions, quotes = named(tools.functions), 0
        result = functions["show_account"]()
        for _ in range(60):
            choice = random.choice(result["choices"] or [{"tool": "drop_request", "arguments": {}}])
            result = functions[choice["tool"]](**choice["arguments"])
            quotes += result["quote"] is not None
            assert result["status"] != "invalid"
            assert {one["kind"] for one in result["outcomes"]} <= {"ticket"}
        assert quotes
    assert host.paid() == []


@frozen
class TopUp(Command):
    """Top up a gift card."""

    card: Annotated[str | None, Secret] = None
    amount: Decimal | None = None
    on: date | None = None


class ToppingUp(Job):
    command = TopUp
    templates = {"quote": "On {on}:"}

    def propose(self, command, case):
        return Proposal(Say("quote", on=command.on), Money.of(command.amount, "USD"))

    async def perform(self, agreement, key):
        return Outcome("top_up", agreement.terms.on.isoformat(), agreement.amount)


def test_an_async_job_of_ones_own_becomes_a_tool_and_keeps_its_secret():
    host = Host(jobs=[ToppingUp()])

    async def run():
        top_up = named(host.tools.async_functions)["top_up"]
        assert (await top_up(card="GC-778899", amount=12.3))["status"] == "invalid"
        result = await top_up(card="GC-778899", amount="12.30", on="2027-08-01")
        return await host.tools.aconfirm(result["quote"]["token"])

    assert [(one.id, str(one.amount)) for one in asyncio.run(run()).outcomes] == [("2027-08-01", "$12.30")]
    assert "778899" not in repr(host.desk.transcript("kim"))
