"""Some units of a line are cancelled, and the rest still ship."""

import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.domain import Amendment, Ledger, Money, judge_cancellation
from frontdesk.domain.orders import Payment
from frontdesk.domain.standing import amended
from frontdesk.flows.support import CancelOrder, Units
from tests.flows.support.shop import Shop, line, order, usd
from tests.flows.support.test_plans import RULES, made

MUGS = order("KS-5", line("L1", "Stone mug", 3, 10), delivered=None, stage="open", shipping=9)


def cancelled(standing, count, number=1):
    change = judge_cancellation(RULES, standing, {"L1": count})
    return Amendment.open(f"CAN-{number}", change, standing, standing.placed)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(0, 700), st.integers(0, 300))
def test_however_a_line_is_cancelled_the_parts_add_up_to_what_was_paid(counts, discount, tax):
    mugs = line("L1", "Stone mug", sum(counts), 10, discount=Money(discount, "USD"), tax=Money(tax, "USD"))
    bought = evolve(MUGS, lines=(mugs,))
    bought = evolve(bought, payments=(Payment("P", "charge", total := Ledger.of(bought).total, "visa"),))
    amendments = []
    for number, count in enumerate(counts):
        assert amended(bought, amendments).stage == "open"
        amendments.append(cancelled(amended(bought, amendments), count, number))
    assert Money.sum((it.refund for it in amendments), "USD") == total
    assert amended(bought, amendments).stage == "cancelled"


@pytest.mark.parametrize(
    ("exported", "left"),
    [({}, 2), ({"quantity": 2}, 2), ({"returned": 1, "return_ids": ("CAN-1",)}, 2), ({"returned": 1}, 1)],
)
def test_an_export_that_shows_the_cancellation_does_not_count_it_twice(exported, left):
    later = evolve(MUGS, lines=(evolve(MUGS.lines[0], **exported),))
    standing = amended(later, [cancelled(MUGS, 1)])
    assert (standing.lines[0].left, standing.stage) == (left, "open")


@pytest.mark.parametrize(
    "asked",
    [
        ["cancel one mug"],
        ["cancel one of the mugs"],
        ["cancel the mug", "1"],
        [CancelOrder(items=(Units("L1", 1),))],
    ],
)
def test_one_unit_is_cancelled_and_the_shipping_is_kept(asked):
    customer = Shop(MUGS, policy=RULES).customer(MUGS)
    assert made(customer.says(*asked, "yes")) == "cancellation $10.00"
    assert "1 cancelled" in customer.says("show my order").text
    assert customer.says("cancel my order", "yes").outcomes[-1].amount == usd(29)


def test_buttons_alone_cancel_two_units_and_end_the_case():
    customer = Shop(MUGS, policy=RULES).customer(MUGS)
    for label in ("Cancel an item", "2", "Yes", "That's all"):
        reply = customer.presses(label)
    assert (made(reply), reply.completed) == ("cancellation $20.00", True)


def test_more_units_than_are_left_are_denied():
    reply = Shop(MUGS, policy=RULES).customer(MUGS).says(CancelOrder(items=(Units("L1", 4),)))
    assert "only 3 of it left" in reply.text and not reply.state["plan"]
