"""What a customer is told of their order's windows, fees and shipping, under the policy and its rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

from attrs import evolve

from frontdesk.domain.line_terms import LineTerms, line_terms
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.return_life import Return
from frontdesk.flows import Say, Series
from frontdesk.flows.support import replies


def windows(policy: Policy, order: Order, returns: Sequence[Return], today: date) -> Iterator[Say]:
    held = replies.held_units(order, returns)
    for line in order.lines:
        if line.left:
            yield from _by_reason(policy, order, line, lambda terms, line: _window(terms, line, today))
        else:
            yield Say(
                "window_reserved" if line.id in held else "window_returned", item=replies.described(line)
            )


def _window(terms: LineTerms, line: Line, today: date) -> Say:
    item, window = replies.described(line), terms.window
    if "return" not in terms.jobs:
        return Say("window_denied", item=item, why=Say("why_job_off"))
    if line.final_sale and not terms.allow_final_sale:
        return Say("window_final_sale", item=item)
    if terms.deny:
        return Say("window_denied", item=item, why=terms.deny)
    if window.ends is None:
        return Say("window_ahead", item=item, days=window.days)
    if window.days is None:
        return Say("deadline_ended" if today > window.ends else "deadline_open", item=item, ends=window.ends)
    still_open = "window_open_from_purchase" if window.from_purchase else "window_open"
    template = "window_ended" if today > window.ends else still_open
    return Say(template, item=item, days=window.days, ends=window.ends)


def fees(policy: Policy, order: Order) -> Iterator[Say]:
    said = [say for line in order.lines for say in _fees(policy, order, line)]
    yield from said or [Say("no_fee")]
    yield from _shipping(policy, order)


def _fees(policy: Policy, order: Order, line: Line) -> Iterator[Say]:
    def fee(terms: LineTerms, line: Line) -> Say:
        item = replies.described(line)
        if terms.fee_each:
            return Say("fee_each", amount=terms.fee_each, item=item)
        if terms.fee_percent:
            return Say(
                "fee_percent" if "fee" in terms.given_by else "fee", percent=terms.fee_percent, item=item
            )
        return Say("fee_none", item=item)

    told = list(_by_reason(policy, order, line, fee, aside=policy.seller_fault))
    if len(told) > 1 or told[0].template != "fee_none":
        yield from told
    if policy.ask_opened and not line.opened:
        opened = line_terms(policy, order, evolve(line, opened=True))
        if fee(opened, line) != told[0]:
            as_a_rule = evolve(opened, given_by={"fee": ""})  # whose sentence does not say that it was opened
            yield Say("if_opened", then=fee(as_a_rule, line))


def _shipping(policy: Policy, order: Order) -> Iterator[Say]:
    def refunded(reason: str | None, *, whole_order: bool = False) -> Iterator[bool]:
        every = (line_terms(policy, order, line, reason, whole_order=whole_order) for line in order.lines)
        return (terms.refund_shipping for terms in every)

    earning = [reason for reason in policy.offered_reasons if all(refunded(reason))]
    at_fault = [reason for reason in policy.offered_reasons if reason in policy.seller_fault]
    if at_fault:
        template = "seller_fault" if set(at_fault) <= set(earning) else "seller_fault_no_fee"
        yield Say(template, reasons=_either(at_fault, policy))
    if all(refunded(None)):
        yield Say("shipping_refunded")
    elif others := [reason for reason in earning if reason not in at_fault]:
        yield Say("if_reason", reasons=_either(others, policy), then=Say("shipping_refunded"))
    if not all(refunded(None)):
        if names := [
            replies.described(amount) for amount, yes in zip(order.lines, refunded(None), strict=True) if yes
        ]:
            yield Say("shipping_with", items=Series(names, "or"))
        elif any(refunded(None, whole_order=True)):
            yield Say("shipping_whole_order")
        elif not any(any(refunded(reason)) for reason in policy.offered_reasons):
            yield Say("shipping_kept")


def _by_reason(
    policy: Policy,
    order: Order,
    line: Line,
    word: Callable[[LineTerms, Line], Say],
    aside: Sequence[str] = (),
) -> Iterator[Say]:
    """What holds with no reason given, then what holds for the reasons that make a difference."""
    usual = word(line_terms(policy, order, line), line)
    others: list[tuple[Say, list[str]]] = []
    for reason in policy.offered_reasons:
        if reason not in aside and (said := word(line_terms(policy, order, line, reason), line)) != usual:
            if alike := next((reasons for other, reasons in others if other == said), None):
                alike.append(reason)
            else:
                others.append((said, [reason]))
    yield usual
    yield from (Say("if_reason", reasons=_either(reasons, policy), then=said) for said, reasons in others)


def _either(reasons: Iterable[str], policy: Policy) -> Series:
    return Series([replies.reason(code, policy.reasons.get(code)) for code in reasons], "or")
