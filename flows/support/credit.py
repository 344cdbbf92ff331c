"""Store credit in place of money: how it is offered, chosen and told of."""

import re
from collections.abc import Iterator
from typing import Literal

from frontdesk.domain.money import Money
from frontdesk.domain.policy import Policy
from frontdesk.domain.verdicts import Verdict
from frontdesk.flows import Button, Buttons, Command, Say, Says, Series
from frontdesk.flows.jobs import Denial
from frontdesk.flows.support import replies
from frontdesk.flows.support.shop import OrderCase, Shop, thing_of

Way = Literal["credit", "money"]


def other_way(verdict: Verdict) -> Way:
    return "money" if verdict.as_credit else "credit"


def asks_for(way: Way, text: str, case: OrderCase) -> bool:
    """Whether that is all that a message says, as "I'll take the store credit" does."""
    said, around, named = (
        set(re.findall(r"\w+", words.casefold()))
        for words in (text, case.word(Say("credit.words.around")), case.word(Say(f"credit.words.{way}")))
    )
    return bool(said & named) and said <= named | around


def offer(verdict: Verdict, switch: Command, case: OrderCase) -> Says:
    """The button only asks for the other quote."""
    way, amount = other_way(verdict), verdict.refund if verdict.as_credit else verdict.credit
    button = Button.of(case.word(Say(f"credit.take_{way}", amount=amount)), switch)
    return [Say(f"credit.or_{way}", amount=amount), Buttons((button,))]


def notes(verdict: Verdict, case: OrderCase) -> Iterator[Say]:
    if verdict.only_credit:
        is_all = {line.line for line in verdict.lines} == set(verdict.only_credit)
        yield Say("credit.only" if is_all else "credit.only_some", items=_only(verdict, case))
    template = "credit.will_pay_on_receipt" if verdict.paid_on_receipt else "credit.will_pay"
    yield Say(template, payouts=case.word(Say("credit.name")))


def worth(verdict: Verdict) -> Say | Money:
    """For an estimate."""
    if verdict.credit is None:
        return verdict.refund
    template = "credit.amount" if verdict.only_credit else "credit.either"
    return Say(template, money=verdict.refund, amount=verdict.credit)


def not_here(verdict: Verdict, case: OrderCase) -> Denial:
    things = [thing_of(line) for line in case.account.lines if line.id in verdict.only_credit]
    says = [Say("credit.only", items=_only(verdict, case)), Say("credit.none")]
    return Denial(says, offer_person="store_credit", things=things, verdict=verdict, code="no_credit_here")


def is_in(policy: Policy) -> bool:
    return policy.store_credit is not None or any(rule.refund_as == "credit" for rule in policy.rules)


def terms(policy: Policy, shop: Shop) -> Say:
    if not (shop.issues_credit and is_in(policy)):
        return Say("credit.none")
    if policy.store_credit is None:
        return Say("credit.for_some")
    percent = policy.store_credit.bonus_percent
    return Say("credit.offered_with_bonus" if percent else "credit.offered", percent=percent)


def _only(verdict: Verdict, case: OrderCase) -> Series:
    return Series(replies.name_of(case.account, line) for line in verdict.only_credit)
