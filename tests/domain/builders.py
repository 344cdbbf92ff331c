"""Short ways to write the values that the examples are about."""

from contextlib import contextmanager
from datetime import date

import pytest
from attrs import evolve

from frontdesk.domain import (
    Hotel,
    Line,
    Money,
    Order,
    Payment,
    Policy,
    PolicyEngine,
    ReturnItem,
    RuleError,
    Stay,
)

PLACED, DELIVERED, TODAY = date(2027, 7, 1), date(2027, 7, 5), date(2027, 7, 15)
POLICY = Policy(
    "standard",
    window_days={"default": 30, "apparel": 60},
    seller_fault=("damaged", "wrong_item"),
    restocking_percent={"electronics": 15},
    confirm_above={"USD": 250, "JPY": 40000},
    refund_on="approval",
)


def usd(amount):
    return Money.of(amount, "USD")


def line(price="100", quantity=1, id="L1", **more):
    return Line(id, f"Item {id}", quantity, usd(price), **more)


def charge(amount, id="C1", method="visa 4242", **more):
    return Payment(id, "charge", usd(amount), method, **more)


def refund(amount, id="R1", method="visa 4242", **more):
    return Payment(id, "refund", usd(amount), method, **more)


def order(*lines, payments=None, **more):
    """Delivered, and amply paid for unless `payments` says otherwise."""
    payments = [charge(10_000)] if payments is None else payments
    more = {"placed": PLACED, "delivered": DELIVERED, "currency": "USD", **more}
    return Order("A-1", lines=lines or (line(),), payments=payments, **more)


def item(line="L1", quantity=None, reason="too_small"):
    return ReturnItem(line, reason, quantity)


def judge(order, *items, today=TODAY, rules=(), **policy):
    return PolicyEngine(evolve(POLICY, **policy), rules=rules).adjudicate(order, items or [item()], today)


def stay(check_in="2027-08-03", check_out="2027-08-05"):
    return Stay(date.fromisoformat(check_in), date.fromisoformat(check_out))


def hotel(name="Inn", rate=100, rooms=("single", "suite"), **more):
    return Hotel(name, usd(rate), rooms, **more)


@contextmanager
def refused(code, words):
    """The block raises a RuleError with this code, whose message has these words."""
    with pytest.raises(RuleError) as caught:
        yield
    assert caught.value.code == code
    assert words in str(caught.value)
