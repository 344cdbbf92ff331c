"""An exception to a denial. Staff may waive the shop's terms, but never the facts of the order or the cap."""

from collections.abc import Sequence
from datetime import date

from attrs import evolve

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.orders import Order
from frontdesk.domain.policy_rules import PolicyRule
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.verdicts import ReturnItem, Verdict

EXCEPTION = "exception"  # the code that marks the verdict
_RULE = "an exception by staff"
_ASKS_FOR_AGREEMENT = ("above_limit", "staff_review")


def waived(engine: PolicyEngine, order: Order, items: Sequence[ReturnItem], today: date) -> Verdict:
    """The verdict without the window, final sale, `jobs`, any `deny`, any review and the shop's own rules.

    Fees, shipping and the cap are as for any return. Its codes are `exception`, then those that were waived.
    """
    strict, policy = engine.adjudicate(order, items, today), engine.policy_for(order)
    waiver = PolicyRule(_RULE, window_ends=today, allow_final_sale=True, review=False, jobs=("return",))
    rules = (waiver, *(evolve(rule, deny=None, review=False) if rule.deny else rule for rule in policy.rules))
    verdict = PolicyEngine(evolve(policy, rules=rules, review_above={})).adjudicate(order, items, today)
    for line in verdict.denied:
        raise RuleError(line.code, f"No exception can be made for {line.name}. {line.why}")
    require(strict.denied, "not_denied", "The policy allows this return, so it needs no exception.")
    codes = (EXCEPTION, *(line.code for line in strict.denied), *verdict.codes)
    return evolve(
        verdict,
        codes=tuple(code for code in dict.fromkeys(codes) if code not in _ASKS_FOR_AGREEMENT),
        rules=strict.rules,
        settings=strict.settings,
    )


def last_exception(returns: Sequence[Return]) -> Return | None:
    """Of an order's returns, oldest first. One that ended unpaid does not count."""
    return next((ours for ours in reversed(returns) if ours.stands and EXCEPTION in ours.verdict.codes), None)


def repeated_exception(
    returns: Sequence[Return], items: Sequence[ReturnItem], after: str | None
) -> Return | None:
    """The exception that this request repeats, if any.

    A further exception on an order must name the last one as `after`. So two people who each grant one unit
    of three, unaware of each other, pay for one.
    """
    last = last_exception(returns)
    if last is None or last.id == after:
        return None
    granted = {line.line: line.quantity for line in last.verdict.lines}
    require(
        granted == {item.line: item.quantity or granted.get(item.line) for item in items},
        "earlier_exception",
        f"{last.id} is an exception on this order already. Look at it before you make another.",
    )
    return last
