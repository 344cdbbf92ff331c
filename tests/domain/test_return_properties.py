from collections import Counter
from datetime import timedelta
from fractions import Fraction
from math import floor

from attrs import evolve
from hypothesis import given, settings, strategies as st

from frontdesk.domain import Ledger, Money, Payment, PolicyEngine, ReturnItem
from tests.domain.builders import POLICY, TODAY
from tests.domain.strategies import orders, policies, reasons, requests

# Orders are slow to generate, so these take half as many examples as the profile gives.
FEWER = settings(max_examples=settings().max_examples // 2)


def paid_out(order, verdict):
    """The order as a shop would record it after paying the verdict."""
    units = Counter()
    for line in verdict.lines:
        units[line.line] += line.quantity
    refunds = [
        Payment(f"P{n}", "refund", payout.amount, payout.method, reverses=payout.charge)
        for n, payout in enumerate(verdict.payouts, len(order.payments))
    ]
    return evolve(
        order,
        lines=[evolve(line, returned=line.returned + units[line.id]) for line in order.lines],
        payments=[*order.payments, *refunds],
        shipping_refunded=order.shipping_refunded or bool(verdict.shipping),
    )


def money_left(order):
    counted = {("charge", "succeeded"): 1, ("refund", "succeeded"): -1, ("refund", "pending"): -1}
    return max(sum(one.amount.minor * counted.get((one.kind, one.status), 0) for one in order.payments), 0)


def oracle(order, line, units, reason, policy):
    """The refund for one line, in plain fractions and with none of the domain's arithmetic."""

    def rounded(fraction):
        return floor(fraction + Fraction(1, 2))

    def worth(value):
        each = Fraction(value, line.quantity)
        return rounded(each * (line.returned + units)) - rounded(each * line.returned)

    values = {one.id: one.quantity * one.unit_price.minor - one.discount.minor for one in order.lines}
    due = {
        id: Fraction(order.discount.minor * value, sum(values.values()) or 1) for id, value in values.items()
    }
    lucky = sorted(due, key=lambda id: -(due[id] % 1))[: int(sum(share % 1 for share in due.values()))]
    goods = worth(values[line.id] - floor(due[line.id]) - (line.id in lucky))
    tax = 0 if order.prices_include_tax else worth(line.tax.minor)
    if reason in policy.seller_fault:
        extra = 0 if order.shipping_refunded else order.shipping.minor
    else:
        percent = policy.restocking_percent.get(line.category, policy.restocking_percent.get("default", 0))
        extra = -rounded(goods * Fraction(percent) / 100) if line.opened else 0
    return 0 if line.final_sale else min(goods + tax + extra, money_left(order))


@FEWER
@given(st.data(), orders(), policies, reasons)
def test_a_refund_agrees_with_an_independent_calculation(data, order, policy, reason):
    for line in order.lines:
        units = data.draw(st.integers(1, line.left))
        verdict = PolicyEngine(policy).adjudicate(order, [ReturnItem(line.id, reason, units)], TODAY)
        assert verdict.refund == Money(oracle(order, line, units, reason, policy), order.currency)


@FEWER
@given(st.data(), orders(), policies)
def test_any_sequence_of_returns_pays_at_most_what_was_captured_and_no_charge_more_than_it_took(
    data, order, policy
):
    before, repaid = order, Counter()
    for _ in range(3):
        verdict = PolicyEngine(policy).adjudicate(order, data.draw(requests(order)), TODAY)
        assert sum(payout.amount.minor for payout in verdict.payouts) == verdict.refund.minor >= 0
        repaid.update({payout.charge: payout.amount.minor for payout in verdict.payouts})
        order = paid_out(order, verdict)
    assert repaid.total() <= money_left(before)
    for charge in before.payments:
        named = [one for one in before.payments if one.reverses == charge.id and one.status != "failed"]
        took = charge.amount.minor if (charge.kind, charge.status) == ("charge", "succeeded") else 0
        assert repaid[charge.id] <= max(took - sum(one.amount.minor for one in named), 0)


@FEWER
@given(st.data(), orders(fresh=True))
def test_returning_an_order_in_parts_pays_what_returning_it_whole_does(data, order):
    engine = PolicyEngine(evolve(POLICY, restocking_percent={}))
    whole = engine.adjudicate(order, [ReturnItem(line.id, "damaged") for line in order.lines], TODAY)
    parts = Counter()
    while left := [line for line in order.lines if line.left]:
        line = data.draw(st.sampled_from(left))
        asked = ReturnItem(line.id, data.draw(reasons), data.draw(st.integers(1, line.left)))
        verdict = engine.adjudicate(order, [asked], TODAY)
        parts[line.id] += (verdict.refund - verdict.shipping).minor
        order = paid_out(order, verdict)
    assert parts == Counter({line.line: line.refund.minor for line in whole.lines})
    assert whole.refund == Ledger.of(order).captured


@FEWER
@given(orders())
def test_discount_shares_add_up_and_leave_no_line_below_nothing(order):
    goods = order.goods()
    assert sum((line.value - goods[line.id]).minor for line in order.lines) == order.discount.minor
    assert all(0 <= goods[line.id].minor <= line.value.minor for line in order.lines)


@FEWER
@given(st.data(), orders(), policies)
def test_the_order_of_lines_in_a_request_does_not_matter(data, order, policy):
    request, engine = data.draw(requests(order)), PolicyEngine(policy)
    shuffled = data.draw(st.permutations(request))
    assert engine.adjudicate(order, request, TODAY) == engine.adjudicate(order, iter(shuffled), TODAY)


@FEWER
@given(st.data(), orders(fresh=True), policies)
def test_a_later_day_never_turns_a_denial_for_age_into_an_approval(data, order, policy):
    request, expired = [ReturnItem(line.id, data.draw(reasons)) for line in order.lines], set()
    for days in (*sorted(data.draw(st.sets(st.integers(0, 90), max_size=4))), 91):
        verdict = PolicyEngine(policy).adjudicate(order, request, order.delivered + timedelta(days))
        now = {line.line for line in verdict.denied if line.code == "window_expired"}
        assert expired <= now
        expired = now
    assert (verdict.decision, len(expired)) == ("deny", len(order.lines))


@FEWER
@given(st.data(), orders(), policies)
def test_staff_review_changes_no_amount_and_no_decision(data, order, policy):
    request = data.draw(requests(order))
    verdict = PolicyEngine(policy).adjudicate(order, request, TODAY)
    plain = PolicyEngine(evolve(policy, review_above={}, review_reasons=())).adjudicate(order, request, TODAY)
    codes = (*plain.codes, "staff_review") if verdict.needs_review else plain.codes
    assert verdict == evolve(plain, codes=codes, needs_review=verdict.needs_review)
    assert not plain.needs_review
    assert verdict.needs_review or not {line.reason for line in verdict.lines} & set(policy.review_reasons)
