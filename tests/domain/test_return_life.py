from datetime import timedelta
from typing import get_args

import pytest
from attrs import evolve
from hypothesis import given, strategies as st

from frontdesk.domain import Ledger, Money, Return, RuleError
from frontdesk.domain.amendments import Status as AmendmentStatus
from frontdesk.domain.life import AMENDMENT_LIFE, PAID_ENDS, RETURN_LIFE, UNPAID_ENDS
from frontdesk.domain.reconciliation import reconcile
from frontdesk.domain.return_life import Status
from tests.domain import strategies
from tests.domain.builders import TODAY, charge, item, judge, line, order, refused, usd

LATE = TODAY + timedelta(8)
STEPS = {
    "approve": lambda one: one.approve(TODAY),
    "receive": lambda one: one.receive(order()).pay(),
    "reject": Return.reject,
    "cancel": Return.cancel,
    "lapse": lambda one: one.lapse(LATE),
}
# What each step above, in turn, makes of each status. "-" is refused.
LIFE = {
    "in_review": "authorised - rejected cancelled in_review",
    "authorised": "authorised refunded rejected cancelled lapsed",
    "received": "received refunded rejected cancelled received",
    "refunded": "refunded refunded - - refunded",
    "rejected": "- - rejected - rejected",
    "cancelled": "- - - cancelled cancelled",
    "lapsed": "- - - - lapsed",
}


def authorised(bought, *items, **policy):
    verdict = judge(bought, *items, refund_on="receipt", send_within_days=7, **policy)
    return Return.open("RMA-100000", verdict, TODAY)


def with_return(bought, one):
    return reconcile(bought, [(one, reconcile(bought, []).baseline)]).order


@pytest.mark.parametrize("status", LIFE)
def test_each_step_leads_where_the_table_says_and_repeating_it_changes_nothing(status):
    before = evolve(authorised(order()), status=status)
    for step, expected in zip(STEPS.values(), LIFE[status].split(), strict=True):
        if expected == "-":
            with pytest.raises(RuleError, match=before.id):
                step(before)
        else:
            assert step(before).status == expected
            assert step(step(before)) == step(before)


def test_the_last_day_to_send_is_in():
    assert authorised(order()).lapse(LATE - timedelta(1)).status == "authorised"


def test_nothing_is_paid_before_it_is_received():
    with refused("not_received", "RMA-100000"):
        authorised(order()).pay()


def test_fewer_units_keep_a_smaller_fee_and_shrink_the_last_payout():
    bought = order(
        line("100", 3, category="electronics", opened=True, tax=usd(10)),
        payments=[charge(100, "C1", "gift card"), charge(210, "C2")],
    )
    came = authorised(bought).receive(bought, {"L1": 2})
    assert came.amount == usd("176.67")  # 200 + 6.67 tax - 30 fee
    assert [(one.charge, one.amount) for one in came.payouts] == [("C1", usd(100)), ("C2", usd("76.67"))]
    assert came.receive(bought, {"L1": 2}) == came
    with refused("not_open", "other units"):
        came.receive(bought, {"L1": 3})


def test_shipping_is_paid_only_if_what_earned_it_came():
    bought = order(line(), line(id="L2", category="electronics", opened=True), shipping=usd(9))
    waiting = authorised(bought, item("L1", reason="damaged"), item("L2"))
    assert waiting.receive(bought, {"L1": 1}).amount == usd(109)
    without = waiting.receive(bought, {"L2": 1})
    assert without.amount == usd(85)
    assert not with_return(bought, without).shipping_refunded


def test_a_refund_that_was_cut_stays_cut():
    bought = order(line("100", 3), payments=[charge(150)])
    assert authorised(bought).receive(bought, {"L1": 2}).amount == usd(150)


def test_a_later_change_of_price_does_not_change_what_was_agreed():
    waiting = authorised(order(line("100", 2)))
    for changed in (order(line("500", 2)), order(line(id="L2"))):
        assert waiting.receive(changed, {"L1": 1}).amount == usd(100)


@pytest.mark.parametrize(
    ("units", "code"),
    [
        ({"L1": 2}, "bad_quantity"),
        ({"L1": -1}, "bad_quantity"),
        ({"L2": 1}, "unknown_line"),
        ({}, "nothing_received"),
    ],
)
def test_units_that_were_not_authorised_are_refused(units, code):
    with refused(code, "RMA-100000"):
        authorised(order()).receive(order(), units)


def some_of(data, waiting):
    counts = {name: st.integers(name == "L0", units) for name, units in waiting.units.items()}
    return data.draw(st.fixed_dictionaries(counts))


@given(strategies.orders(fresh=True), st.data())
def test_what_came_and_the_rest_returned_later_add_up_to_what_was_paid(bought, data):
    everything = [item(one.id, reason="damaged") for one in bought.lines]
    waiting = authorised(bought, *everything)
    came = waiting.receive(bought, some_of(data, waiting)).pay()
    rest = judge(with_return(bought, came), *everything)
    assert came.amount + rest.refund == Ledger.of(bought).captured


@given(strategies.orders(fresh=True), strategies.reasons, strategies.percents, st.data())
def test_a_partial_receipt_pays_about_what_a_return_of_those_units_would(bought, reason, percent, data):
    policy = {"restocking_percent": {"default": percent}}
    waiting = authorised(bought, *(item(one.id, reason=reason) for one in bought.lines), **policy)
    units = some_of(data, waiting)
    came = waiting.receive(bought, units)
    alone = judge(bought, *(item(name, count, reason) for name, count in units.items() if count), **policy)
    assert abs(came.amount.minor - alone.refund.minor) <= len(came.lines)  # a fee's rounding
    assert came.amount == Money.sum((payout.amount for payout in came.payouts), bought.currency)
    assert all(new.amount <= old.amount for new, old in zip(came.payouts, waiting.payouts, strict=False))


@pytest.mark.parametrize(
    ("policy", "status"),
    [
        ({}, "refunded"),
        ({"refund_on": "receipt"}, "authorised"),
        ({"review_reasons": ["too_small"]}, "in_review"),
    ],
)
def test_the_policy_says_how_a_return_begins(policy, status):
    opened = Return.open("RMA-1", judge(order(), **policy), TODAY)
    assert (opened.status, opened.opened) == (status, TODAY)


def test_goods_cannot_be_received_before_the_review():
    with refused("in_review", "approve it first"):
        Return.open("RMA-1", judge(order(), review_reasons=["too_small"]), TODAY).receive(order())


def test_the_units_that_came_are_shared_between_a_lines_reasons():
    bought = order(line("10", 4))
    waiting = authorised(bought, item(quantity=2, reason="damaged"), item(quantity=2))
    assert [one.quantity for one in waiting.receive(bought, {"L1": 3}).lines] == [2, 1]


def test_part_of_a_return_is_rounded_as_a_return_of_that_part_would_be():
    bought = order(line("10", 3, discount=usd("19.99"), tax=usd("0.02"), returned=1))
    came = authorised(bought).receive(bought, {"L1": 1})
    assert came.lines == judge(bought, item(quantity=1)).lines


@pytest.mark.parametrize(("life", "statuses"), [(RETURN_LIFE, Status), (AMENDMENT_LIFE, AmendmentStatus)])
def test_every_status_is_open_or_an_end_and_only_review_is_never_reached(life, statuses):
    every = set(get_args(statuses))
    assert every - set(life) == every & {*PAID_ENDS, *UNPAID_ENDS}
    assert every - {later for row in life.values() for later in row} == {"in_review"}


def test_a_status_follows_only_where_the_table_has_it():
    waiting = authorised(order())
    assert waiting.available_statuses == ("received", "rejected", "cancelled", "lapsed")
    with refused("not_open", "was authorised, so it cannot be refunded"):
        waiting.set_status("refunded")
    with refused("not_open", "was rejected, so it cannot be authorised"):
        waiting.reject().authorise(TODAY)
