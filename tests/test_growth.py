"""Work is counted in function calls, which do not depend on the machine or its load."""

import cProfile
import re
from random import Random

import pytest
from attrs import evolve

from benchmarks import growth
from frontdesk import support_desk
from frontdesk.adapters.database import Database, event_queue
from frontdesk.domain import PolicyRule, When
from frontdesk.domain.payouts import left_on_charges
from frontdesk.flows.jobs.plan import MOST_REQUESTS
from frontdesk.ports.customers import MOST_ORDERS
from frontdesk.testing import ManualClock
from tests.adapters.database.shop import run_sql
from tests.domain.builders import charge, order, refund, usd


def calls(work):
    with cProfile.Profile() as profile:
        work()
    return sum(entry.callcount for entry in profile.getstats())


DOMAIN = ("refund", "receipt", "rules", "reconciliation", "cancellation", "exchange")
SIZED = {name: (getattr(growth, name), 30) for name in DOMAIN}
SIZED |= {name: (talk, 20) for name, talk in growth.TURNS.items()}
SIZED |= {"customer": (growth.customer, MOST_ORDERS // 4), "plan": (growth.plan_quote, MOST_REQUESTS // 4)}


@pytest.mark.parametrize(("case", "size"), SIZED.values(), ids=SIZED)
def test_four_times_the_input_takes_at_most_four_times_the_work(case, size):
    case(size - 1)()  # builds the grammars and the codec
    assert calls(case(4 * size)) < 4.4 * calls(case(size))


def test_a_request_of_a_full_plan_costs_at_most_twice_what_it_would_in_a_short_one():
    """Each commit saves what is left of the plan, so a yes is not quite linear."""
    growth.plan_yes(2)()
    assert calls(growth.plan_yes(MOST_REQUESTS)) / MOST_REQUESTS < calls(growth.plan_yes(2))


@pytest.mark.parametrize("query", [event_queue._NEW, event_queue._AGAIN], ids=["new", "again"])
def test_the_next_events_are_found_without_reading_or_sorting_the_rest(tmp_path, query):
    Database(path := str(tmp_path / "desk.db")).close()
    plan = " ".join(row[3] for row in run_sql(path, f"EXPLAIN QUERY PLAN {query.replace('?', '9')}"))
    assert "USING INDEX desk_outbox_due" in plan
    assert "TEMP B-TREE" not in plan
    assert "SCAN t" not in plan


def test_a_refund_counts_against_its_charge_then_its_method_then_any():
    random = Random(1)
    for _ in range(200):
        charges = [charge(random.randrange(9), f"C{n}", random.choice("ab")) for n in range(5)]
        refunds = [
            refund(
                random.randrange(9),
                f"R{n}",
                random.choice("abc"),
                reverses=random.choice([None, "C1", "C3", "C9"]),
            )
            for n in range(4)
        ]
        left = {one: one.amount for one in charges}
        for back in sorted(refunds, key=lambda one: one.reverses is None):
            amount = back.amount
            for one in sorted(left, key=lambda one: (one.id != back.reverses, one.method != back.method)):
                left[one], amount = max(left[one] - amount, usd(0)), max(amount - left[one], usd(0))
        assert left_on_charges(order(payments=charges + refunds)) == left


@pytest.mark.parametrize("kind", range(7))
def test_the_first_line_that_would_cost_more_if_opened_is_asked_about(kind):
    rule = PolicyRule("worn", When(category=[f"kind {kind}"], opened=True), fee={"USD": 1})
    policy = evolve(growth.POLICY, ask_opened=True, rules=[rule])
    desk = support_desk([growth.order_of(9)], policy, clock=ManualClock(growth.NOW))
    desk.send("ada", "order TR-1001, ada@example.com")
    reply = desk.send("ada", "I want to return everything, it is too small")
    for line in range(kind, 9, 7):
        assert (reply.step, re.findall(r"Lamp \d", reply.text)) == ("return", [f"Lamp {line}"])
        reply = desk.send("ada", "no")
    assert reply.step == "approval"


def test_an_exchange_of_more_lines_than_python_can_recurse_is_denied_in_one_reply():
    unsent = evolve(growth.order_of(600), delivered=None, stage="shipped")
    desk = support_desk([unsent], growth.POLICY, products=growth._variants(1), clock=ManualClock(growth.NOW))
    desk.send("ada", "order TR-1001, ada@example.com")
    text = desk.send("ada", growth._swap_all(unsent)).text
    assert (text.count("not been delivered"), text.count("a person")) == (600, 1)


def test_a_long_sessions_state_is_read_from_its_last_turn_alone():
    assert growth.state(40)()[0] == 40
    assert calls(growth.state(40)) == calls(growth.state(10))


def test_an_exchange_of_more_variants_than_sqlite_nests_is_made():
    [talk] = [talk for name, talk in growth.TURNS.items() if name.startswith("A yes to that exchange")]
    assert [outcome.kind for outcome in talk(1001)().committed] == ["exchange"]
