"""The return policy, applied. Read it beside the policy file: it holds no number of its own.

A line's window, fee and other terms come from `line_terms`, which looks through the policy's rules.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from attrs import evolve

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.ledger import NO_MONEY, Ledger, refunded_for_returns, unpaid
from frontdesk.domain.line_terms import LineTerms, line_terms
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.payouts import split_refund
from frontdesk.domain.policy import Policy, StoreCredit, check_reason
from frontdesk.domain.stays import format_date
from frontdesk.domain.typecheck import expect, expect_many
from frontdesk.domain.verdicts import (
    Denial,
    DeniedLine,
    RefundedLine,
    ReturnItem,
    Review,
    RuleSetting,
    Units,
    Verdict,
    units_by_line,
)

Rule = Callable[[Order, Line, ReturnItem, date], Denial | Review | None]
"""A shop's own rule. It sees each item that the policy allows, and may deny it or send it to staff."""


class _Asked(NamedTuple):
    """The units of one line that are asked for with one reason, and the terms that apply to them."""

    reason: str
    quantity: int
    terms: LineTerms


class PolicyEngine:
    """Judges returns under one or more versions of a policy, and under the shop's own `rules`.

    Two versions that take effect on one day raise `policies_overlap`. `adjudicate` raises `no_policy` if
    none was in force on the order's day, and `empty_request` or `unknown_reason` for a faulty request.
    """

    def __init__(self, *policies: Policy, rules: Iterable[Rule] = ()) -> None:
        _check_versions(policies)
        expect_many(rules, "rules")
        self.policies = tuple(sorted(policies, key=lambda policy: policy.effective))
        self._rules = tuple(rules)
        require(all(map(callable, self._rules)), "wrong_type", "Each of rules must be a function.")

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The shop's own."""
        return self._rules

    def policy_for(self, order: Order) -> Policy:
        """The policy in force on the day the order was placed."""
        expect(order, Order, "order")
        for policy in reversed(self.policies):
            if policy.effective <= order.placed:
                return policy
        message = f"No policy was in force on {format_date(order.placed)}, the day of {order.id}."
        raise RuleError("no_policy", message)

    def adjudicate(
        self, order: Order, request: Iterable[ReturnItem], today: date, *, as_credit: bool = False
    ) -> Verdict:
        """`as_credit` takes up the policy's offer of store credit. With no such offer, it changes nothing."""
        expect(today, date, "today")
        policy = self.policy_for(order)
        order, units = _understood(policy, order, request)
        asked = _with_terms(policy, order, units, whole_order=False)
        denied, referrals = self._sort_out(order, asked, today)
        lines = [line for line in order.lines if line.id in asked and line.id not in denied]

        # Only now is it known whether the whole order goes back, which some rules ask.
        if len(lines) == len(order.lines) and all(_count(asked[line.id]) == line.quantity for line in lines):
            asked = _with_terms(policy, order, units, whole_order=True)

        nothing, goods = Money(0, order.currency), order.goods()
        verdict = _deny(order, policy, tuple(denied.values()), asked)  # until something is found to be due
        allowed = tuple(
            refunded
            for line in lines
            for refunded in _refunds(policy, order, line, asked[line.id], goods[line.id])
        )
        if not allowed:
            return verdict

        terms = [wish.terms for line in lines for wish in asked[line.id]]
        # Shipping is refunded once an order, and no refund exceeds what is left of what was paid.
        with_shipping = any(given.refund_shipping for given in terms)
        shipping = order.shipping_left if with_shipping else nothing
        due = sum((line.refund for line in allowed), shipping)
        refund = min(due, Ledger.of(order).refundable)
        if due and (code := "not_paid" if unpaid(order) else None if refund else "nothing_left_to_refund"):
            return _deny(order, policy, (*verdict.denied, *_no_money(allowed, code)), asked)

        # One return is paid in one way, so a line that allows only credit decides it for all.
        only_credit = tuple(line.id for line in lines if any(it.terms.only_credit for it in asked[line.id]))
        offer = (policy.store_credit or (StoreCredit() if only_credit else None)) if refund else None
        as_credit = offer is not None and (as_credit or bool(only_credit))

        to_confirm = (
            *verdict.codes,
            *_reasons_to_confirm(policy, allowed, due, refund),
            *["store_credit"] * as_credit,
        )
        needs_review = (
            bool(referrals)
            or any(given.review for given in terms)
            or _above_review_limit(policy, refunded_for_returns(order) + refund)
        )
        review_above = policy.review_above.get(order.currency)
        return evolve(
            verdict,
            decision="confirm" if to_confirm else "approve",
            refund=refund,
            codes=tuple(dict.fromkeys((*to_confirm, *referrals, *["staff_review"] * needs_review))),
            lines=allowed,
            shipping=shipping,
            payouts=() if as_credit else split_refund(order, refund, policy.refund_to),
            needs_review=needs_review,
            paid_on_receipt=policy.refund_on == "receipt",
            send_within_days=policy.send_within_days,
            review_above=None if review_above is None else Money.of(review_above, order.currency),
            return_instructions=policy.return_instructions,
            bonus_percent=offer.bonus_percent if offer else None,
            as_credit=as_credit,
            only_credit=only_credit if as_credit else (),
        )

    def _sort_out(
        self, order: Order, request: Mapping[str, Sequence[_Asked]], today: date
    ) -> tuple[dict[str, DeniedLine], list[str]]:
        """Each line is allowed or denied whole. Gives the denials, and the codes of the shop's reviews."""
        lines = {line.id: line for line in order.lines}
        denied, referrals = {}, []
        for line_id, asked in request.items():
            if (line := lines.get(line_id)) is None:
                denied[line_id] = DeniedLine(line_id, line_id, "unknown_line", "The order has no such line.")
            elif denial := _denial(order, line, asked, today):
                denied[line_id] = denial
            else:
                reviews = []
                for answer in self._own_answers(order, line, asked, today):
                    if isinstance(answer, Denial):
                        denied[line_id] = DeniedLine(line.id, line.name, answer.code, answer.why)
                        break
                    reviews.append(answer.code)
                else:
                    referrals += reviews
        return denied, referrals

    def _own_answers(
        self, order: Order, line: Line, asked: Sequence[_Asked], today: date
    ) -> Iterator[Denial | Review]:
        for rule in self._rules:
            for wish in asked:
                answer = rule(order, line, ReturnItem(line.id, wish.reason, wish.quantity), today)
                if answer is not None:
                    if not isinstance(answer, Review):  # a rule which says False is never taken for a yes
                        expect(answer, Denial, "A rule's answer, unless it is None or a Review,")
                    yield answer


# What is asked for


def _understood(
    policy: Policy, order: Order, request: Iterable[ReturnItem]
) -> tuple[Order, dict[str, Units]]:
    """The order, with what the customer says they have opened, and the request line by line."""
    expect_many(request, "request")
    items = tuple(request)
    units = units_by_line(order, items)
    for item in sorted(items, key=lambda item: item.reason):
        check_reason(policy, item.reason)
        # A line with no unit left keeps its reason, so that it is denied under the right terms.
        units[item.line] = units[item.line] or {item.reason: 0}
    if opened := {item.line for item in items if item.opened}:
        lines = tuple(evolve(line, opened=True) if line.id in opened else line for line in order.lines)
        order = evolve(order, lines=lines)
    return order, units


def _with_terms(
    policy: Policy, order: Order, request: Mapping[str, Units], *, whole_order: bool
) -> dict[str, list[_Asked]]:
    lines = {line.id: line for line in order.lines}
    return {
        line: [
            _Asked(reason, quantity, line_terms(policy, order, lines[line], reason, whole_order=whole_order))
            for reason, quantity in units.items()
            if line in lines
        ]
        for line, units in request.items()
    }


def _count(asked: Iterable[_Asked]) -> int:
    return sum(wish.quantity for wish in asked)


# Which lines can go back


def can_go_back(policy: Policy, order: Order, line: Line, reason: str, today: date) -> bool:
    """Whether the policy lets a unit of the line be returned for this reason."""
    return _denial(order, line, [_Asked(reason, 1, line_terms(policy, order, line, reason))], today) is None


def _denial(order: Order, line: Line, asked: Sequence[_Asked], today: date) -> DeniedLine | None:
    denied = partial(DeniedLine, line.id, line.name)
    delivered, every = order.delivery_of(line), [wish.terms for wish in asked]
    if any("return" not in terms.jobs for terms in every):
        return denied("job_off", "Returns are not offered here for this item.")
    if delivered is None or delivered > today:
        return denied("not_delivered", "It has not been delivered yet.")
    if line.final_sale and not all(terms.allow_final_sale for terms in every):
        return denied("final_sale", "It was a final sale, which cannot be returned.")
    if not line.left:
        return denied("already_returned", "It has already been returned.")
    if _count(asked) > line.left:
        return denied("already_returned", f"Only {line.left} of the {line.quantity} bought can be returned.")
    for terms in every:
        if terms.deny:
            return denied("denied_by_rule", terms.deny)
    for window in (terms.window for terms in every):
        if window.ends and today > window.ends:
            length = "" if window.days is None else f"{window.days}-day "
            why = f"Its {length}return window ended on {format_date(window.ends)}."
            return denied("window_expired", why, window)
    return None


# What they are worth


def part(value: Money, units: int, after: int, of: int) -> Money:
    """What some units are worth. However a line is returned, the parts add up to its value."""
    return value.times(Fraction(after + units, of)) - value.times(Fraction(after, of))


def _refunds(
    policy: Policy, order: Order, line: Line, asked: Iterable[_Asked], goods: Money
) -> Iterator[RefundedLine]:
    """One for each reason. A percentage is rounded once for the line, however many reasons there are."""
    after, restocked = line.returned, dict[Decimal, Money]()
    for reason, quantity, terms in asked:
        its_goods, its_tax = (
            part(value, quantity, after, line.quantity) for value in (goods, order.added_tax(line))
        )
        if terms.fee_each:
            fee = min(terms.fee_each.times(quantity), its_goods)
        else:
            percent = terms.fee_percent
            before = restocked.get(percent, Money(0, goods.currency))
            restocked[percent] = before + its_goods
            fee = restocked[percent].percent(percent) - before.percent(percent)
        alone = line_terms(policy, order, line, reason) if "refund_shipping" in terms.given_by else terms
        yield RefundedLine(
            *(line.id, line.name, reason, quantity, after, its_goods, its_tax, fee, terms.sellers_fault),
            label=policy.reasons.get(reason),
            fee_each=terms.fee_each or None,
            earns_shipping=alone.refund_shipping,
        )
        after += quantity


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


def _above_review_limit(policy: Policy, in_all: Money) -> bool:
    """The limit is for the order's returns in all. Where there is any, a currency with none goes to staff."""
    limit = policy.review_above.get(in_all.currency)
    return bool(policy.review_above) and (limit is None or in_all.amount > limit)


# Saying no


def _deny(
    order: Order, policy: Policy, denied: tuple[DeniedLine, ...], request: Mapping[str, Sequence[_Asked]]
) -> Verdict:
    nothing = Money(0, order.currency)
    settings = dict.fromkeys(
        RuleSetting(line, setting, rule)
        for line, asked in request.items()
        for wish in asked
        for setting, rule in wish.terms.given_by.items()
    )
    named = {setting.rule for setting in settings}
    return Verdict(
        *("deny", nothing, _codes(denied), order.id, policy.name, (), denied, nothing),
        rules=tuple(rule.name for rule in policy.rules if rule.name in named),
        settings=tuple(settings),
    )


def _no_money(lines: Iterable[RefundedLine], code: str) -> Iterator[DeniedLine]:
    for line_id, name in {line.line: line.name for line in lines}.items():
        yield DeniedLine(line_id, name, code, NO_MONEY[code])


def _codes(denied: Iterable[DeniedLine]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.code for line in denied))


def _check_versions(policies: Sequence[Policy]) -> None:
    require(policies, "no_policy", "A PolicyEngine needs at least one policy.")
    for policy in policies:
        expect(policy, Policy, "Each policy")
    for day, count in Counter(policy.effective for policy in policies).items():
        names = " and ".join(repr(policy.name) for policy in policies if policy.effective == day)
        require(count == 1, "policies_overlap", f"{names} take effect on the same day: set `effective`.")
