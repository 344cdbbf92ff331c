"""Tools that span a customer's orders: they give data, add to one plan, and check an agent's own words."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from attrs import frozen

from frontdesk import Database, FrontdeskError, GuardedTools, Money, Outcome, support_desk
from frontdesk.flows import Command, Say
from frontdesk.flows.jobs import Denial, Job, Proposal, Question, Referral
from frontdesk.ports import Matter
from tests.adapters.tools.common import SHIRT, Host, for_kim, kims_shop, named
from tests.flows.support.shop import usd
from tests.flows.support.test_plans import HOME, RULES, THEIRS, made
from tests.flows.support.test_reading_in_context import LAMP

HOSES = "return_items", {"order": "KS-1", "items": [{"line": "L2", "reason": "too_small"}]}
BELL = "cancel_order", {"order": "KS-2", "lines": ["L2"]}
BLUE = "change_items", {"order": "KS-2", "items": [{"line": "L1", "sku": "BLUE"}]}


@pytest.fixture
def tools():
    return for_kim()


def call(tools, name, arguments=None):
    return named(tools.functions)[name](**arguments or {})


def plan(tools):
    return sorted(request.id for request in quote.requests) if (quote := tools.quote()) else []


def test_the_quote_has_its_requests_and_totals_as_data(tools):
    results = [call(tools, *request) for request in (HOSES, BELL, BLUE)]
    quote = tools.quote()
    assert [(it.job, it.account, it.amount, it.direction) for it in quote.requests] == [
        ("return", "KS-1", usd(60), "refund"),
        ("cancel", "KS-2", usd(12), "refund"),
        ("change_items", "KS-2", usd(50), "charge"),
    ]
    assert (quote.refunded, quote.due) == ((usd(72),), (usd(50),))
    assert results[-1]["quote"]["due"] == [usd(50).as_dict()] and results[-1]["quote"]["token"] == quote.offer
    assert made(tools.confirm(quote.offer)) == "refund $60.00 / cancellation $12.00 / item_change $50.00"


@pytest.mark.parametrize("round_", range(5))
def test_calls_that_are_made_at_once_all_join_the_plan(tools, round_):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda request: call(tools, *request), (HOSES, BELL, BLUE)))
    assert plan(tools) == ["cancel KS-2", "change_items KS-2", "return KS-1"]


def test_a_call_that_is_repeated_keeps_the_token(tools):
    assert call(tools, *HOSES)["quote"]["token"] == call(tools, *HOSES)["quote"]["token"]


def test_a_refusal_has_its_code_and_leaves_the_plan_alone(tools):
    token = call(tools, "return_items", {"order": "KS-1", "items": [{"line": "L1", "reason": "too_small"}]})
    result = call(tools, "exchange_items", {"order": "KS-1", "items": [{"line": "L1", "sku": "B8"}]})
    assert (result["status"], result["code"]) == ("denied", "out_of_stock")
    assert result["quote"]["token"] == token["quote"]["token"] == tools.quote().offer


def test_a_request_that_lacks_something_gives_the_calls_that_would_answer(tools):
    result = call(tools, "exchange_items", {"order": "KS-1", "items": [{"line": "L1"}]})
    assert (result["status"], result["quote"]) == ("needs_answer", None)
    choice = result["choices"][0]
    assert call(tools, choice["tool"], choice["arguments"])["status"] == "needs_confirmation"


def test_a_request_is_taken_out_by_its_id(tools):
    call(tools, *HOSES)
    bell = call(tools, *BELL)["quote"]["requests"][1]["id"]
    call(tools, "take_out", {"request": bell})
    assert plan(tools) == ["return KS-1"]


def test_a_look_up_gives_lines_stock_and_policy_as_data(tools):
    assert call(tools, "show_account")["facts"]["orders"].keys() == {"KS-1", "KS-2"}
    order = call(tools, "look_up", {"id": "KS-2"})["facts"]["orders"]["KS-2"]
    bicycle = {"name": "City bicycle", "options": ["red"], "quantity": 1, "left": 1, "price": "400.00"}
    assert order["lines"]["L1"] == bicycle and order["currency"] == "USD" and order["policy"]
    assert order["in_stock"]["City bicycle"][0] == {"sku": "GREY", "options": ["grey"], "price": "380.00"}
    shown = call(tools, "ask", {"order": "KS-1", "topic": "order"})
    assert shown["rows"][1]["Item"] == "Garden hose" and "Garden hose" not in shown["text"]


def test_an_estimate_and_a_question_store_nothing():
    shop = kims_shop()
    tools = for_kim(shop)
    call(tools, *HOSES)
    before = shop.desk.transcript("kim")
    result = call(tools, BLUE[0], BLUE[1] | {"only_asks": True})
    assert (result["status"], result["estimate"]["due"]) == ("ok", [usd(50).as_dict()])
    assert "City bicycle" in result["text"] and "go ahead" not in result["text"]
    assert "$60.00" in call(tools, "ask", {"order": "KS-1", "topic": "total"})["text"]
    assert shop.desk.transcript("kim") == before and plan(tools) == ["return KS-1"]


def test_no_call_reaches_another_customer(tools):
    results = [
        call(tools, "look_up", {"id": "KS-9"}),
        call(tools, "ask", {"order": "KS-9", "topic": "order"}),
        call(tools, "change_address", {"order": "KS-2", "same_as": "KS-9"}),
        call(tools, "cancel_order"),
    ]
    assert {result["status"] for result in results} == {"invalid"}
    assert "Oak table" not in json.dumps([*results, call(tools, "look_up", {"words": "oak table KS-9"})])


def test_an_address_is_taken_from_another_order():
    tools = for_kim(kims_shop(LAMP))
    call(tools, "change_address", {"order": "KS-2", "same_as": "KS-4"})
    assert "8 Quay Street" in tools.quote().text


def test_a_session_is_one_customers_and_an_account_does_not_open_the_rest():
    shop = kims_shop()
    call(for_kim(shop), *HOSES)
    shop.clock.advance(timedelta(hours=1))
    for who in ({"customer": "lee@example.com"}, {"account": "KS-1"}):
        with pytest.raises(FrontdeskError, match="another account's"):
            GuardedTools(shop.desk, session="kim", **who).quote()
    with pytest.raises(FrontdeskError, match="no account with that email"):
        GuardedTools(shop.desk, customer="nobody@example.com").quote()
    with pytest.raises(FrontdeskError, match="either"):
        GuardedTools(shop.desk, "KS-1", customer="kim@example.com")


@frozen
class Insure(Command):
    """Insure an order."""


class Insuring(Job):
    command = Insure
    templates = {"quote": "Cover:", "too_late": "It has arrived."}

    def propose(self, command, case):
        if case.account.delivered:
            return Denial(Say("too_late"))
        return Proposal(Say("quote"), Money.of(3, "USD"), direction="charge")

    def perform(self, agreement, key):
        return Outcome("cover", agreement.account, agreement.amount)


def test_a_job_that_names_no_order_is_given_one():
    tools = for_kim(kims_shop(LAMP, jobs=[Insuring()]))
    insure = named(tools.async_functions)["insure"]

    async def run():
        return await asyncio.gather(*(insure(order=order) for order in ("KS-1", "KS-2", "KS-4")))

    assert [result["code"] for result in asyncio.run(run())] == ["too_late", None, None]
    assert plan(tools) == ["insure KS-2", "insure KS-4"]
    assert call(tools, "insure", {"order": "KS-2", "only_asks": True})["estimate"]["due"] == [
        usd(3).as_dict()
    ]


@pytest.mark.parametrize(
    ("said", "unfounded"),
    {
        "I can refund $60.00 for the hoses of KS-1 and 12 dollars for the bell: $72 in all.": [],
        "Order KS-2 was placed on July 14, 2027, and KS-1 came on 5 Jul (2027-07-05, 7/5/2027).": [],
        "The grey one is $380.00, the 2 hoses are 30.00 each, and the boots are size 9. Call by 5 pm.": [],
        "It goes to your visa 9090 within 10 minutes, or 2-3 days.": [],
        "You get $75.00, or 80 USD, or 66.50, or $7,200.": ["$75.00", "80 USD", "66.50", "$7,200"],
        "You get €72.00, or 72 euros.": ["€72.00", "72 euros"],
        "Your reference is RMA-123456 for #KS-7, tracking 1Z999AA10123456784.": [
            "RMA-123456",
            "#KS-7",
            "1Z999AA10123456784",
        ],
        "It arrives on July 22nd, or 23 July 2027, and came on July 5, 2026.": [
            "July 22nd",
            "23 July 2027",
            "July 5, 2026",
        ],
        "All 2 may be returned. Step #1: ALL 2 hoses, the TOP 3, are KS-1-related, at 10% by 17:30.": [],
        "Aprİl 3": [],
        "€380.00, $60.00 CAD, $**75**, 75 US dollars, 76 usd, a 77-dollar refund, 75 yen": [
            *("€380.00", "$60.00 CAD", "$75", "75 US dollars", "76 usd", "77-dollar", "75 yen")
        ],
        "Refund -75.00, or 76.00/item, $60-75 or $60k": ["75.00", "76.00", "$60-75", "$60k"],
        "7/22, 7/22/27, 2027/07/22, 22-07-2027, 22-Jul-2027, July\u00a022": [
            *("7/22", "7/22/27", "2027/07/22", "22-07-2027", "22-Jul-2027", "July 22")
        ],
        "KS\u201177, KS_77, R77, Ab123456, 4711": ["KS-77", "KS_77", "R77", "Ab123456", "4711"],
        "KS-9 came to $777.00.": ["KS-9", "$777.00"],
    }.items(),
)
def test_an_agents_own_figures_are_held_against_the_records(tools, said, unfounded):
    call(tools, *HOSES)
    call(tools, *BELL)
    assert tools.check(said) == unfounded


def test_a_total_counts_while_it_stands_and_a_reference_once_it_exists(tools):
    call(tools, *HOSES)
    call(tools, *BELL)
    call(tools, "take_out", {"request": "cancel KS-2"})
    assert tools.check("That is $72.00.") == ["$72.00"]
    call(tools, *BELL)
    assert tools.check(tools.confirm(tools.quote().offer).text + " That is $72.00.") == []
    assert len(call(tools, "look_up", {"id": "KS-1"})["outcomes"]) == 2


def test_an_estimate_counts_once_it_has_been_given(tools):
    assert tools.check("Blue costs $50.00 more.") == ["$50.00"]
    call(tools, BLUE[0], BLUE[1] | {"only_asks": True})
    assert tools.check("Blue costs $50.00 more.") == []


@pytest.mark.parametrize(
    ("language", "true", "false"),
    [
        ("de", "60,00 $ für die Lieferung vom 5. Juli 2027.", "1.060,00 $ am 6. März."),
        ("es", "60,00 US$ por la entrega del 5 de julio de 2027.", "61,00 US$ el 6 de marzo."),
    ],
)
def test_figures_are_read_in_the_desks_language(language, true, false):
    tools = for_kim(kims_shop(language=language))
    call(tools, *HOSES)
    assert tools.check(true) == [] and len(tools.check(false)) == 2


def test_text_that_is_too_long_to_check_is_refused(tools):
    with pytest.raises(FrontdeskError, match="at most 100,000"):
        tools.check("$1 " * 40_000)


def test_two_customers_who_are_given_one_session_at_once_never_share_it(tmp_path):
    async def run(desk):
        both = (GuardedTools(desk, customer=f"{name}@example.com", session="one") for name in ("kim", "lee"))
        calls = (named(tools.async_functions)["show_account"]() for tools in both)
        return await asyncio.gather(*calls, return_exceptions=True)

    with Database(tmp_path / "desk.sqlite") as db:
        results = asyncio.run(run(support_desk([HOME, THEIRS], RULES, db=db)))
    assert sorted(getattr(result, "code", "shown") for result in results) == ["other_account", "shown"]


def test_an_item_that_is_refused_beside_others_is_told_as_a_refusal():
    host, hat = Host(), {"line": "L4", "reason": "too_small"}
    host.token()
    for arguments in ({"items": [hat]}, {"items": [hat, *SHIRT["items"]], "only_asks": True}):
        result = host.call("return_items", **arguments)
        assert (result["status"], result["code"], result["quote"]["amount"]) == (
            "denied",
            "final_sale",
            "40.00",
        )
        assert "Felt hat" in result["text"]
    assert host.call("return_items", items=[{"line": "L1", "reason": "too_small"}])["code"] is None


def test_a_call_that_is_repeated_is_no_stuck_customer(tools):
    results = [call(tools, "exchange_items", {"order": "KS-1", "items": [{"line": "L1"}]}) for _ in range(5)]
    assert results[0]["choices"] and results[-1] == results[0]


@frozen
class Wrap(Command):
    """Wrap an order."""

    colour: str | None = None


class Wrapping(Insuring):
    command = Wrap
    templates = {"which": "Which colour?", "quote": "Wrapping:"}

    def propose(self, command, case):
        return Proposal(Say("quote")) if command.colour else Question(Say("which"), [("Red", Wrap("red"))])


@frozen
class Complain(Command):
    """Complain."""

    is_question = True


class Complaining(Job):
    command = Complain

    def propose(self, command, case):
        return Referral((), Matter("complaint", "service"))


def test_a_choice_names_its_order_and_a_question_can_open_a_ticket():
    tools = for_kim(kims_shop(jobs=[Wrapping(), Complaining()]))
    choice = call(tools, "wrap", {"order": "KS-2"})["choices"][0]
    assert call(tools, choice["tool"], choice["arguments"])["quote"]["requests"][0]["id"] == "wrap KS-2"
    assert [made["kind"] for made in call(tools, "complain", {"order": "KS-1"})["committed"]] == ["ticket"]


def test_two_customers_complaints_are_two_tickets():
    shop = kims_shop(jobs=[Complaining()])
    both = (GuardedTools(shop.desk, order) for order in ("KS-1", "KS-9"))
    assert len({call(tools, "complain")["committed"][0]["id"] for tools in both}) == 2


def test_a_call_is_about_its_own_order_while_a_question_is_open_on_another():
    tools = for_kim(kims_shop(jobs=[Wrapping()]))
    call(tools, "wrap", {"order": "KS-1"})
    assert call(tools, "wrap", {"order": "KS-2", "colour": "red"})["status"] == "needs_answer"
    call(tools, "take_out", {"request": "wrap KS-1"})
    assert plan(tools) == ["wrap KS-2"]
