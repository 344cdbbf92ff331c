"""The terms for one line: each setting from the first rule that matches and sets it, else from the policy."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import TypeVar

from attrs import field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.policy_rules import SETTINGS, PolicyRule, holds, sets
from frontdesk.domain.verdicts import Window

_T = TypeVar("_T")
_SATURDAY = 5
_NO_RULE = PolicyRule("")


@frozen
class LineTerms:
    window: Window
    fee_percent: Decimal  # of the goods returned
    fee_each: Money  # for each unit. At most one of the two fees is above zero
    sellers_fault: bool
    allow_final_sale: bool
    refund_shipping: bool
    review: bool
    jobs: tuple[str, ...]
    deny: str | None
    only_credit: bool
    given_by: Mapping[str, str] = field(hash=False)  # the name of the rule that gave a setting, by setting
    rules: tuple[str, ...]  # those names, in the policy's order


def line_terms(
    policy: Policy, order: Order, line: Line, reason: str | None = None, *, whole_order: bool = False
) -> LineTerms:
    """With no reason, as for a cancellation, a rule that asks for a reason does not match."""
    matching = [rule for rule in policy.rules if holds(rule.when, order, line, reason, whole_order)]
    givers = {
        setting: rule
        for rule in reversed(matching)  # so that the first has the last word
        for setting in SETTINGS
        if sets(rule, setting, order.currency)
    }

    def setting(name: str, otherwise: _T) -> _T:
        return getattr(givers[name], name) if name in givers else otherwise

    sellers_fault = reason in policy.seller_fault
    percent, each = (Decimal(0), 0) if sellers_fault else _fee(policy, givers.get("fee"), order, line)
    given_by = {setting: givers[setting].name for setting in SETTINGS if setting in givers}
    return LineTerms(
        window=_window(policy, givers.get("window", _NO_RULE), order, line),
        fee_percent=percent,
        fee_each=Money.of(each, order.currency),
        sellers_fault=sellers_fault,
        allow_final_sale=setting("allow_final_sale", False),
        refund_shipping=setting("refund_shipping", sellers_fault),
        review=setting("review", reason in policy.review_reasons),
        jobs=setting("jobs", policy.jobs),
        deny=setting("deny", None),
        only_credit=setting("refund_as", "money") == "credit",
        given_by=given_by,
        rules=tuple(rule.name for rule in matching if rule.name in given_by.values()),
    )


def _fee(policy: Policy, rule: PolicyRule | None, order: Order, line: Line) -> tuple[Decimal, Decimal | int]:
    """The policy's own fee is for opened items. A rule's is for whatever the rule matches."""
    if rule:
        return rule.fee_percent or Decimal(0), rule.fee.get(order.currency, 0)
    return policy.restocking(line.category) if line.opened else Decimal(0), 0


def _window(policy: Policy, rule: PolicyRule, order: Order, line: Line) -> Window:
    if rule.window_ends:
        return Window(None, _rolled(policy, rule.window_ends))
    days = policy.window(line.category) if rule.window_days is None else rule.window_days
    from_purchase = rule.window_from == "purchase"
    start = order.placed if from_purchase else order.delivery_of(line)
    return Window(days, start and _rolled(policy, _after(start, days)), from_purchase)


def _rolled(policy: Policy, day: date) -> date:
    on_weekend = day.weekday() >= _SATURDAY
    return _after(day, 7 - day.weekday()) if policy.weekend_rolls and on_weekend else day


def _after(day: date, days: int) -> date:
    return min(day, date.max - timedelta(days)) + timedelta(days)
