"""Work is counted in function calls, which do not depend on the machine or its load."""

import cProfile
from random import Random

import pytest

from benchmarks import growth
from frontdesk.adapters.database import Database, event_queue
from frontdesk.domain.payouts import left_on_charges
from tests.adapters.database.shop import run_sql
from tests.domain.builders import charge, order, refund, usd


def calls(work):
    with cProfile.Profile() as profile:
        work()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    "case",
    [
        growth.refund,
        growth.receipt,
        growth.rules,
        growth.reconciliation,
        growth.cancellation,
        growth.exchange,
        growth.TURNS["Quoting the return of every line"],
    ],
)
def test_four_times_the_input_takes_at_most_four_times_the_work(case):
    case(20)()  # fills the caches
    assert calls(case(120)) < 4.4 * calls(case(30))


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
