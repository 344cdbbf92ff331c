"""The return policy, applied. Read it beside the policy file: it holds no number of its own."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from fractions import Fraction

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.ledger import Ledger, refunded_for_returns
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.payouts import split_refund
from frontdesk.domain.policy import Policy
from frontdesk.domain.stays import format_date
from frontdesk.domain.typecheck import expect, expect_many
from frontdesk.domain.verdicts import (
    Denial,
    DeniedLine,
    RefundedLine,
    ReturnItem,
    Units,
    Verdict,
    Window,
    units_by_line,
)

Rule = Callable[[Order, Line, ReturnItem, date], Denial | None]
"""A shop's own rule. It sees each item that the policy allows, and today's date, and may deny the item."""


class PolicyEngine:
    """Judges returns under one or more versions of a policy."""

    def __init__(self, *policies: Policy, rules: Iterable[Rule] = ()) -> None:
        _check_versions(policies)
        expect_many(rules, "rules")
        self.policies = tuple(sorted(policies, key=lambda policy: policy.effective))
        self._rules = tuple(rules)
        require(all(map(callable, self._rules)), "wrong_type", "Each of rules must be a function.")

    def policy_for(self, order: Order) -> Policy:
        """The policy in force on the day the order was placed."""
        expect(order, Order, "order")
        for policy in reversed(self.policies):
            if policy.effective <= order.placed:
                return policy
        message = f"No policy was in force on {format_date(order.placed)}, the day of {order.id}."
        raise RuleError("no_policy", message)

    def adjudicate(self, order: Order, request: Iterable[ReturnItem], today: date) -> Verdict:
        expect(today, date, "today")
        policy = self.policy_for(order)
        allowed, denied = self._sort_out(order, units_by_line(order, request), policy, today)
        if not allowed:
            return _deny(order, policy, denied)

        shipping = _shipping(order, allowed)
        due = sum((line.refund for line in allowed), shipping)
        refund = min(due, Ledger.of(order).refundable)
        if due and not refund:
            return _deny(order, policy, (*denied, *_nothing_left(allowed)))

        to_confirm = (*_codes(denied), *_reasons_to_confirm(policy, allowed, due, refund))
        needs_review = _needs_review(policy, allowed, refunded_for_returns(order) + refund)
        review_above = policy.review_above.get(order.currency)
        return Verdict(
            decision="confirm" if to_confirm else "approve",
            refund=refund,
            codes=(*to_confirm, "staff_review") if needs_review else to_confirm,
            order=order.id,
            policy=policy.name,
            lines=allowed,
            denied=denied,
            shipping=shipping,
            payouts=split_refund(order, refund, policy.refund_to),
            needs_review=needs_review,
            paid_on_receipt=policy.refund_on == "receipt",
            send_within_days=policy.send_within_days,
            review_above=None if review_above is None else Money.of(review_above, order.currency),
        )

    def _sort_out(
        self, order: Order, request: dict[str, Units], policy: Policy, today: date
    ) -> tuple[tuple[RefundedLine, ...], tuple[DeniedLine, ...]]:
        """Each line asked for is allowed whole, or denied whole."""
        lines, goods = {line.id: line for line in order.lines}, order.goods()
        allowed: list[RefundedLine] = []
        denied: list[DeniedLine] = []
        for line_id, units in request.items():
            if line_id not in lines:
                denied.append(DeniedLine(line_id, line_id, "unknown_line", "The order has no such line."))
                continue
            line = lines[line_id]
            denial = _denial(order, line, units, policy, today) or self._own_denial(order, line, units, today)
            if denial:
                denied.append(DeniedLine(line.id, line.name, denial.code, denial.why))
            else:
                allowed.extend(_refunds(line, units, goods[line.id], order.added_tax(line), policy))
        return tuple(allowed), tuple(denied)

    def _own_denial(self, order: Order, line: Line, units: Units, today: date) -> Denial | None:
        for rule in self._rules:
            for reason, quantity in units.items():
                answer = rule(order, line, ReturnItem(line.id, reason, quantity), today)
                if answer is not None:  # so that a rule which says False is never taken for a yes
                    expect(answer, Denial, "A rule's answer, unless it is None,")
                    return answer
        return None


# Which lines can go back


def return_window(policy: Policy, line: Line, delivered: date) -> Window:
    days = policy.window(line.category)
    return Window(days, min(delivered, date.max - timedelta(days)) + timedelta(days))


def _denial(order: Order, line: Line, units: Units, policy: Policy, today: date) -> Denial | None:
    delivered = order.delivery_of(line)
    if delivered is None or delivered > today:
        return Denial("not_delivered", "It has not been delivered yet.")
    if line.final_sale:
        return Denial("final_sale", "It was a final sale, which cannot be returned.")
    if not line.left:
        return Denial("already_returned", "It has already been returned.")
    if sum(units.values()) > line.left:
        return Denial("already_returned", f"Only {line.left} of the {line.quantity} bought can be returned.")
    window = return_window(policy, line, delivered)
    if window.ends and today > window.ends:
        return Denial(
            "window_expired", f"Its {window.days}-day return window ended on {format_date(window.ends)}."
        )
    return None


# What they are worth


def part(value: Money, units: int, after: int, of: int) -> Money:
    """What some units are worth. However a line is returned, the parts add up to its value."""
    return value.times(Fraction(after + units, of)) - value.times(Fraction(after, of))


def _refunds(line: Line, units: Units, goods: Money, tax: Money, policy: Policy) -> Iterator[RefundedLine]:
    """One for each reason. The fee is rounded once for the line, however many reasons there are."""
    percent = policy.restocking(line.category)
    after, restocked = line.returned, Money(0, goods.currency)
    for reason, quantity in units.items():
        its_goods, its_tax = (part(value, quantity, after, line.quantity) for value in (goods, tax))
        fee_so_far = restocked.percent(percent)
        sellers_fault = reason in policy.seller_fault
        if line.opened and not sellers_fault:
            restocked += its_goods
        fee = restocked.percent(percent) - fee_so_far
        yield RefundedLine(
            line.id, line.name, reason, quantity, after, its_goods, its_tax, fee, sellers_fault
        )
        after += quantity


def _shipping(order: Order, lines: Iterable[RefundedLine]) -> Money:
    """Refunded when the seller is at fault, once an order."""
    sellers_fault = any(line.sellers_fault for line in lines)
    return order.shipping if sellers_fault and not order.shipping_refunded else Money(0, order.currency)


# Who must agree


def _reasons_to_confirm(
    policy: Policy, lines: Iterable[RefundedLine], due: Money, refund: Money
) -> Iterator[str]:
    limit = policy.confirm_above.get(refund.currency)
    if not limit or refund.amount > limit:  # 0 asks for a yes even where nothing is refunded
        yield "above_limit"
    if any(line.fee for line in lines):
        yield "restocking_fee"
    if refund < due:
        yield "capped_at_paid"


def _needs_review(policy: Policy, lines: Iterable[RefundedLine], in_all: Money) -> bool:
    """The limit is for the order's returns in all. Where there is any, a currency with none goes to staff."""
    limit = policy.review_above.get(in_all.currency)
    above = bool(policy.review_above) and (limit is None or in_all.amount > limit)
    return above or any(line.reason in policy.review_reasons for line in lines)


# Saying no


def _deny(order: Order, policy: Policy, denied: tuple[DeniedLine, ...]) -> Verdict:
    nothing = Money(0, order.currency)
    return Verdict("deny", nothing, _codes(denied), order.id, policy.name, (), denied, nothing)


def _nothing_left(lines: Iterable[RefundedLine]) -> Iterator[DeniedLine]:
    for line_id, name in {line.line: line.name for line in lines}.items():
        yield DeniedLine(line_id, name, "nothing_left_to_refund", "Nothing is left to refund on this order.")


def _codes(denied: Iterable[DeniedLine]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.code for line in denied))


def _check_versions(policies: Sequence[Policy]) -> None:
    require(policies, "no_policy", "A PolicyEngine needs at least one policy.")
    for policy in policies:
        expect(policy, Policy, "Each policy")
    for day, count in Counter(policy.effective for policy in policies).items():
        names = " and ".join(repr(policy.name) for policy in policies if policy.effective == day)
        require(count == 1, "policies_overlap", f"{names} take effect on the same day: set `effective`.")
