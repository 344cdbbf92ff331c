"""A policy's `[[rule]]`: when it applies, and what it sets."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.countries import country_key
from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money, Number
from frontdesk.domain.orders import Address, Line, Order
from frontdesk.domain.typecheck import checked
from frontdesk.domain.words import folded

JOBS = ("return", "exchange", "cancel", "change_items", "change_address")
MOST_DAYS = 36500
LISTS = ("reason", "category", "tag", "country", "region")
"""The conditions that are lists of words."""
SETTINGS = ("window", "fee", "allow_final_sale", "refund_shipping", "review", "jobs", "deny", "refund_as")
_DECIDE_WHAT_IS_ALLOWED = ("window", "allow_final_sale", "jobs", "deny")


def check_jobs(jobs: Iterable[str]) -> None:
    for job in jobs:
        require(job in JOBS, "unknown_job", f"{job!r} is not a job. There are: {', '.join(JOBS)}.")


def by_currency(amounts: Mapping[str, Number]) -> Mapping[str, Decimal]:
    return {currency: Money.of(amount, currency).amount for currency, amount in amounts.items()}


def _folded(words: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if words is None else tuple(map(folded, words))


@frozen(field_transformer=checked, kw_only=True)
class When(Value):
    """Conditions that must all hold. One that is left out always holds.

    A job that takes no reason never matches `reason`.
    """

    reason: tuple[str, ...] | None = field(default=None, converter=_folded)
    category: tuple[str, ...] | None = field(default=None, converter=_folded)
    tag: tuple[str, ...] | None = field(default=None, converter=_folded)
    country: tuple[str, ...] | None = field(default=None, converter=_folded)
    region: tuple[str, ...] | None = field(default=None, converter=_folded)
    opened: bool | None = None
    placed_from: date | None = None
    placed_to: date | None = None
    whole_order: bool | None = None  # this one request is for every unit of the order, and all are allowed


def _listed(wanted: tuple[str, ...] | None, *words: str | None) -> bool:
    return wanted is None or any(word and folded(word) in wanted for word in words)


@frozen(field_transformer=checked)
class PolicyRule(Value):
    """Settings for the lines that meet `when`. An unset one comes from later rules, or the policy.

    Settings that are impossible or contradict each other raise `bad_rule`, `bad_window`, `bad_percent`,
    `bad_fee` or `unknown_job`.
    """

    name: str
    when: When = field(factory=When)
    window_days: int | None = field(default=None, kw_only=True)
    window_from: Literal["delivery", "purchase"] = field(default="delivery", kw_only=True)
    window_ends: date | None = field(default=None, kw_only=True)
    fee_percent: Decimal | None = field(default=None, kw_only=True)
    fee: Mapping[str, Decimal] = field(factory=dict, converter=by_currency, kw_only=True)  # for each unit
    allow_final_sale: bool | None = field(default=None, kw_only=True)
    refund_shipping: bool | None = field(default=None, kw_only=True)
    review: bool | None = field(default=None, kw_only=True)
    jobs: tuple[str, ...] | None = field(default=None, kw_only=True)
    deny: str | None = field(default=None, kw_only=True)  # the sentence that the customer is told
    refund_as: Literal["credit", "money"] | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        def need(holds: object, code: str, message: str) -> None:
            require(holds, code, f"The rule {self.name!r}: {message}")

        days, percent = self.window_days, self.fee_percent
        need(0 <= (days or 0) <= MOST_DAYS, "bad_window", f"days go from 0 to {MOST_DAYS}, not {days}.")
        need(days is None or not self.window_ends, "bad_window", "give window_days or window_ends, not both.")
        starts = self.window_from
        need(starts in ("delivery", "purchase"), "bad_window", 'window_from is "delivery" or "purchase".')
        need(starts == "delivery" or days is not None, "bad_window", "window_from needs window_days.")
        need(0 <= (percent or 0) <= 100, "bad_percent", "a percentage goes from 0 to 100.")
        need(percent is None or not self.fee, "bad_fee", "give fee_percent or fee, not both.")
        need(all(fee >= 0 for fee in self.fee.values()), "negative_amount", "a fee cannot be negative.")
        need(self.deny is None or self.deny.strip(), "bad_rule", "deny is a sentence for the customer.")
        need(self.refund_as in (None, "credit", "money"), "bad_rule", 'refund_as is "credit" or "money".')
        check_jobs(self.jobs or ())
        for setting in _DECIDE_WHAT_IS_ALLOWED if self.when.whole_order is not None else ():
            message = f"whole_order depends on which lines are allowed, so such a rule cannot set {setting}."
            need(not sets(self, setting), "bad_rule", message)


def holds(when: When, order: Order, line: Line, reason: str | None, whole_order: bool) -> bool:
    address = order.ship_to or Address()
    return (
        _listed(when.reason, reason)
        and _listed(when.category, line.category)
        and _listed(when.tag, *order.tags)
        and (when.country is None or country_key(address.country) in map(country_key, when.country))
        and _listed(when.region, address.region)
        and when.opened in (None, line.opened)
        and (when.placed_from or date.min) <= order.placed <= (when.placed_to or date.max)
        and when.whole_order in (None, whole_order)
    )


def sets(rule: PolicyRule, setting: str, currency: str | None = None) -> bool:
    """One of SETTINGS. A flat fee is set only for the currencies that it lists."""
    if setting == "window":
        return rule.window_days is not None or rule.window_ends is not None
    if setting == "fee":
        return rule.fee_percent is not None or (currency in rule.fee if currency else bool(rule.fee))
    return getattr(rule, setting) is not None
