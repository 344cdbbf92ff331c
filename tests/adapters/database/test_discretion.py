"""What staff may decide beyond the policy: a deduction on receipt, and an exception to a denial."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from attrs import evolve

from frontdesk import Database
from frontdesk.adapters.cli.main import main
from frontdesk.domain import Denial, Money, Payment, Policy, PolicyEngine, PolicyRule, ReturnItem, RuleError
from tests.adapters.database.shop import NOON, ORDER, Clock, open_return
from tests.domain.builders import usd

POLICY = Policy("strict", {"default": 30}, refund_on="approval")
LATE = evolve(ORDER, placed=date(2020, 1, 1), delivered=date(2020, 1, 5))
LINE = ORDER.lines[0]
ONE = [ReturnItem(LINE.id, "too_small", 1)]


@pytest.fixture
def db(database_url):
    with Database(database_url, clock=Clock()) as opened:
        yield opened


def refused(action, *args, **kwargs):
    with pytest.raises(RuleError) as caught:
        action(*args, **kwargs)
    return caught.value.code


def paid(db):
    return Money.sum((one.amount for one in db.staff.payouts()), "USD")


def test_a_deduction_comes_off_what_came_once(db):
    one = open_return(db, 3, refund_on="receipt")
    receive = lambda less, note="worn": db.staff.receive(one.id, {LINE.id: 2}, deduction=less, note=note)  # noqa: E731
    assert refused(receive, usd(5), " ") == "note_needed"
    assert {refused(receive, less) for less in (usd(40), usd(-1), Money.of(5, "EUR"))} == {"bad_deduction"}
    assert db.staff.show_return(one.id).status == "authorised"
    assert receive(usd(5)) == receive(usd(5)) == db.staff.show_return(one.id)
    assert refused(receive, usd(6)) == "not_open"
    assert paid(db) == usd(35)
    assert json.loads(db.staff.trail(one.id)[-1].detail)["deduction"] == "5.00"


@pytest.mark.parametrize(
    ("order", "engine", "code"),
    [
        (LATE, PolicyEngine(POLICY), "window_expired"),
        (evolve(ORDER, lines=(evolve(LINE, final_sale=True),)), PolicyEngine(POLICY), "final_sale"),
        (ORDER, PolicyEngine(evolve(POLICY, rules=(PolicyRule("no", deny="No."),))), "denied_by_rule"),
        (LATE, PolicyEngine(evolve(POLICY, jobs=("cancel",), review_above={"USD": 1})), "job_off"),
        (ORDER, PolicyEngine(POLICY, rules=[lambda *_: Denial("ours", "No.")]), "ours"),
    ],
)
def test_an_exception_waives_the_shops_terms(order, engine, code):
    db = Database(clock=Clock())
    db.orders.load([order])
    made = db.staff.make_exception(order.id, ONE, engine, note="loyal", by="kim")
    assert (made.status, paid(db), made.verdict.codes) == ("refunded", usd(20), ("exception", code))
    assert json.loads(db.staff.trail(made.id)[0].detail).items() >= {"by": "kim", "note": "loyal"}.items()


@pytest.mark.parametrize(
    ("order", "code"),
    [
        (ORDER, "not_denied"),
        (evolve(LATE, delivered=None), "not_delivered"),
        (evolve(LATE, lines=(evolve(LINE, returned=3),)), "already_returned"),
        (evolve(LATE, payments=()), "nothing_left_to_refund"),
        (evolve(LATE, id="other"), "unknown_order"),
    ],
)
def test_an_exception_never_waives_the_facts(order, code):
    db = Database(clock=Clock())
    db.orders.load([order])
    assert refused(db.staff.make_exception, ORDER.id, ONE, PolicyEngine(POLICY), note="x") == code
    assert not db.staff.returns()


def test_an_exception_is_cut_to_what_is_left(db):
    db.orders.load([evolve(LATE, payments=(*LATE.payments, Payment("R", "refund", usd(53), "visa")))])
    made = db.staff.make_exception(LATE.id, ONE, PolicyEngine(POLICY), note="x")
    assert (paid(db), "capped_at_paid" in made.verdict.codes) == (usd(7), True)


def test_exceptions_made_at_once_pay_once_and_a_further_one_names_the_last(db):
    db.orders.load([LATE])

    def grant(items=ONE, **more):
        return db.staff.make_exception(LATE.id, items, PolicyEngine(POLICY), note="x", **more)

    with ThreadPoolExecutor(4) as pool:
        (made,) = set(pool.map(lambda by: grant(by=by).id, "abcd"))
    assert refused(grant, [evolve(ONE[0], quantity=2)]) == "earlier_exception"
    assert paid(db) == usd(20)
    assert grant(after=made) == grant(after=made)
    assert paid(db) == usd(40)


def test_both_are_commands(tmp_path, capsys):
    path, policy = str(tmp_path / "desk.db"), tmp_path / "policy.toml"
    policy.write_text('name = "p"\nrefund_on = "receipt"\n[window_days]\ndefault = 30\n')
    with Database(path) as db:
        db.orders.load([LATE])
    common = ["--db", path, "--note", "goodwill"]
    asked = ["--line", f"{LINE.id}:2", "--reason", "too_small", "--policy", str(policy), "--json"]
    assert main(["returns", "exception", LATE.id, *asked, *common]) == 0
    made = json.loads(capsys.readouterr().out)
    assert main(["returns", "receive", made["id"], "--deduct", "2.50", *common]) == 0
    assert "Refunded: $37.50" in (out := capsys.readouterr().out) and "deducted $2.50" in out
    assert main(["export", "refunds", "--db", path]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (made["deduction"], row["deduction"], row["amount"]) == (None, "2.50", "37.50")


def test_overdue_returns_are_found_across_batches(db, monkeypatch):
    monkeypatch.setattr("frontdesk.adapters.database.staff._BATCH", 2)
    opened = [
        open_return(db, 1, f"k{days}", refund_on="receipt", send_within_days=days) for days in (1, 9, 2)
    ]
    assert [one.id for one in db.staff.lapse(NOON + timedelta(3))] == [opened[0].id, opened[2].id]
