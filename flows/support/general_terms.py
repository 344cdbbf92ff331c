"""The policy as it is told to a customer who has named no order."""

from collections.abc import Iterator
from datetime import date

from frontdesk.domain.money import Money
from frontdesk.domain.policy import Policy
from frontdesk.domain.policy_rules import PolicyRule, sets
from frontdesk.flows import Count, Say, Series
from frontdesk.flows.support import replies

TOPICS = ("window", "fees", "payout", "sending", "credit")
_MOST_RULES = 5


def explain(topic: str, policy: Policy, today: date) -> Iterator[Say]:
    match topic:
        case "window" if "return" not in policy.jobs:
            yield Say("policy.no_returns")
        case "window":
            yield Say("policy.window", days=Count(policy.window(None), "calendar_day"))
            for category, days in policy.window_days.items():
                if days != policy.window(None):
                    yield Say("policy.window_for", category=category, days=Count(days, "calendar_day"))
            yield Say("policy.final_sale")
            yield from _fees(policy)
            yield from _rules(
                policy, today, ("window", "fee", "deny", "allow_final_sale", "jobs", "refund_as")
            )
        case "fees":
            has_rules = any(sets(rule, "fee") for rule in policy.rules)
            yield from list(_fees(policy)) or ([] if has_rules else [Say("policy.no_fee")])
            if at_fault := [code for code in policy.offered_reasons if code in policy.seller_fault]:
                reasons = [replies.reason(code, policy.reasons.get(code)) for code in at_fault]
                yield Say("seller_fault", reasons=Series(reasons, "or"))
            elif not any(rule.refund_shipping for rule in policy.rules):
                yield Say("shipping_kept")
            yield from _rules(policy, today, ("fee", "refund_shipping"))
        case "payout":
            yield from (Say(f"paid_on_{policy.refund_on}"), Say("bank_time"))
            yield from _rules(policy, today, ("refund_as",))
        case "sending" if policy.return_instructions:
            yield Say("return_instructions", instructions=policy.return_instructions)
        case "sending":
            yield Say("sending")


def _fees(policy: Policy) -> Iterator[Say]:
    if usual := policy.restocking(None):
        yield Say("policy.fee", percent=usual)
    for category, percent in policy.restocking_percent.items():
        if percent != usual:
            yield Say("policy.fee_for", category=category, percent=percent)


def _rules(policy: Policy, today: date, settings: tuple[str, ...]) -> Iterator[Say]:
    """A rule that rests on an order's tags is the shop's own business, so it is only hinted at."""
    rules = [rule for rule in policy.rules if any(sets(rule, setting) for setting in settings)]
    public = [rule for rule in rules if rule.when.tag is None and today <= (rule.window_ends or date.max)]
    for rule in public[:_MOST_RULES]:
        conditions, terms = list(_conditions(rule, policy)), list(_terms(rule, settings))
        if conditions and terms:
            yield Say("policy.rule", when=Series(conditions), terms=Series(terms, ";"))
        elif terms:
            yield Say("policy.rule_always", terms=Series(terms, ";"))
    if rules:
        yield Say("policy.depends")


def _conditions(rule: PolicyRule, policy: Policy) -> Iterator[Say]:
    when = rule.when
    if when.category:
        yield Say("policy.if_category", any=Series(when.category, "or"))
    if when.reason:
        reasons = [replies.reason(code, policy.reasons.get(code)) for code in when.reason]
        yield Say("policy.if_reason", any=Series(reasons, "or"))
    for places in filter(None, (when.country, when.region)):
        yield Say("policy.if_place", any=Series([place.upper() for place in places], "or"))
    if when.opened is not None:
        yield Say("policy.if_opened" if when.opened else "policy.if_unopened")
    if when.placed_from:
        yield Say("policy.if_from", day=when.placed_from)
    if when.placed_to:
        yield Say("policy.if_to", day=when.placed_to)
    if when.whole_order is not None:
        yield Say("policy.if_whole" if when.whole_order else "policy.if_part")


def _terms(rule: PolicyRule, settings: tuple[str, ...]) -> Iterator[Say]:
    if "deny" in settings and (rule.deny or (rule.jobs is not None and "return" not in rule.jobs)):
        yield Say("policy.then_denied")
        return
    if "window" in settings and rule.window_ends:
        yield Say("policy.then_until", day=rule.window_ends)
    if "window" in settings and rule.window_days is not None:
        yield Say(f"policy.then_{rule.window_from}", days=Count(rule.window_days, "calendar_day"))
    if rule.fee_percent is not None:
        yield Say("policy.then_percent" if rule.fee_percent else "policy.then_free", percent=rule.fee_percent)
    if rule.fee:
        fees = [Money.of(amount, currency) for currency, amount in rule.fee.items()]
        yield Say("policy.then_fee", amount=Series(fees, "or"))
    if "refund_as" in settings and rule.refund_as == "credit":
        yield Say("credit.then_only")
    if "allow_final_sale" in settings and rule.allow_final_sale:
        yield Say("policy.then_final_sale")
    if "refund_shipping" in settings and rule.refund_shipping is not None:
        yield Say("policy.then_shipping" if rule.refund_shipping else "policy.then_no_shipping")
