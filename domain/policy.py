"""A return policy: every number that a verdict depends on."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from attrs import field, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value
from frontdesk.domain.ledger import ImpactBands
from frontdesk.domain.money import Number, exact
from frontdesk.domain.policy_rules import MOST_DAYS, PolicyRule, by_currency, check_jobs
from frontdesk.domain.typecheck import checked
from frontdesk.domain.words import folded

Reason = Literal["damaged", "wrong_item", "too_small", "too_large", "not_as_described", "no_longer_needed"]
"""The built-in reasons for a return. A policy can add its own."""
REASONS: tuple[Reason, ...] = get_args(Reason)
NO_REASON = "not_given"  # stands for a reason, under a policy that asks for none
MOST_RULES = 200


def _percents(percents: Mapping[str, Number]) -> Mapping[str, Decimal]:
    return {category: exact(percent) for category, percent in percents.items()}


def _words(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(words)


def _codes(reasons: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(folded, reasons))


def _labels(reasons: Mapping[str, str]) -> Mapping[str, str]:
    return {folded(code): label for code, label in reasons.items()}


@frozen(field_transformer=checked)
class StoreCredit(Value):
    """The offer of credit in place of money. Its bonus, from 0 to 100 percent, is on the goods returned."""

    bonus_percent: Decimal = field(default=Decimal(0), converter=exact)

    def __attrs_post_init__(self) -> None:
        require(0 <= self.bonus_percent <= 100, "bad_percent", "A percentage goes from 0 to 100.")


@frozen(field_transformer=checked)
class Policy(Value):
    """One version of a shop's return policy. Its fields are the keys of the policy file.

    It needs a default window (`no_default_window`), days from 0 to 36,500 (`bad_window`) and fees from 0 to
    100 percent (`bad_percent`). Other faults raise `bad_refund_on`, `bad_rule`, `unknown_reason`,
    `unknown_job` or `negative_amount`.
    """

    name: str
    window_days: Mapping[str, int]  # by category, with a "default"
    effective: date = date.min  # governs orders placed on or after this day
    timezone: str = "UTC"
    seller_fault: tuple[str, ...] = field(default=(), converter=_codes)  # shipping back, and no fee
    restocking_percent: Mapping[str, Decimal] = field(factory=dict, converter=_percents)  # on opened items
    confirm_above: Mapping[str, Decimal] = field(factory=dict, converter=by_currency)  # by currency
    review_above: Mapping[str, Decimal] = field(factory=dict, converter=by_currency)  # staff look first
    review_reasons: tuple[str, ...] = field(default=(), converter=_codes)
    refund_on: Literal["approval", "receipt"] = "receipt"  # when the money moves
    send_within_days: int | None = None  # a return that waits longer for its goods lapses
    refund_to: tuple[str, ...] = field(default=(), converter=_words)  # payment methods, first repaid first
    impact: ImpactBands = field(factory=ImpactBands)
    jobs: tuple[str, ...] = field(default=("return",), converter=_words)  # what the desk may do
    return_instructions: str | None = None  # where and how to send the goods
    weekend_rolls: bool = False  # a window that ends on a weekend ends on the Monday
    rules: tuple[PolicyRule, ...] = ()
    reasons: Mapping[str, str] = field(factory=dict, converter=_labels)  # the shop's own, each with a label
    ask_reason: bool = True
    ask_opened: bool = False  # the desk asks whether an item was opened, where that changes the verdict
    trust_stage: bool = False  # a stored order that says "open" is so, and the shop need not confirm it
    store_credit: StoreCredit | None = None

    def __attrs_post_init__(self) -> None:
        require("default" in self.window_days, "no_default_window", "window_days needs a default.")
        for name, days in (*self.window_days.items(), ("send_within_days", self.send_within_days or 0)):
            require(
                0 <= days <= MOST_DAYS, "bad_window", f"{name}: days go from 0 to {MOST_DAYS}, not {days}."
            )
        for category, percent in self.restocking_percent.items():
            require(0 <= percent <= 100, "bad_percent", f"{category}: a percentage goes from 0 to 100.")
        for currency, limit in (*self.confirm_above.items(), *self.review_above.items()):
            require(limit >= 0, "negative_amount", f"{currency}: a limit cannot be negative.")
        in_rules = (reason for rule in self.rules for reason in rule.when.reason or ())
        for reason in (*self.seller_fault, *self.review_reasons, *in_rules):
            check_reason(self, reason)
        require(len(self.rules) <= MOST_RULES, "bad_rule", f"A policy has at most {MOST_RULES} rules.")
        for name, count in Counter(rule.name for rule in self.rules).items():
            require(count == 1, "bad_rule", f"Two rules have the name {name!r}.")
        check_jobs(self.jobs)
        require(
            self.refund_on in ("approval", "receipt"),
            "bad_refund_on",
            'refund_on is "approval" or "receipt".',
        )

    @property
    def offered_reasons(self) -> tuple[str, ...]:
        """Those that a customer can choose from."""
        return tuple(dict.fromkeys((*REASONS, *self.reasons)))

    @property
    def known_reasons(self) -> tuple[str, ...]:
        return self.offered_reasons if self.ask_reason else (*self.offered_reasons, NO_REASON)

    def window(self, category: str | None) -> int:
        return self.window_days[_entry(self.window_days, category)]

    def restocking(self, category: str | None) -> Decimal:
        return self.restocking_percent.get(_entry(self.restocking_percent, category), Decimal(0))


def _entry(categories: Collection[str], category: str | None) -> str:
    """The category as the policy spells it, or "default"."""
    if category in categories:
        return category or "default"
    wanted = folded(category or "default")
    return next((name for name in categories if folded(name) == wanted), "default")


def check_reason(policy: Policy, reason: str) -> None:
    if reason not in (known := policy.known_reasons):
        raise RuleError("unknown_reason", f"{reason!r} is not a reason. There are: {', '.join(known)}.")
