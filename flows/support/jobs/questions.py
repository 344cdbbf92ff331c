"""Answering a customer's questions, from the order, its returns and its policy."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Literal
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.orders import Address, Order
from frontdesk.flows import Errand, Part, Say, Says
from frontdesk.flows.jobs import Answer, Choice, ProofNeeded
from frontdesk.flows.support import amending, credit, general_terms, replies, terms
from frontdesk.flows.support.jobs import dispute, figures
from frontdesk.flows.support.shop import LINE, AboutOrder, OrderCase, OrderJob, Records, Shop, thing_of

Topic = Literal[
    "window",
    "fees",
    "payout",
    "refund_status",
    "sending",
    "order",
    "missing",
    "charges",
    "exchange",
    "address",
    "items",
    "paid",
    "total",
    "credit",
]


@frozen
class Ask(AboutOrder):
    """Answer a question. items: lines' options, prices and sum. paid: the order's total, and how.
    total: all that this chat refunds or charges. payout: when a refund comes."""

    is_question = True
    topic: Topic
    lines: Annotated[tuple[str, ...], LINE, "for items"] = ()

    @property
    def goes_last(self) -> bool:
        return self.topic == "total"

    @property
    def asks_after_money(self) -> bool:
        return self.topic == "refund_status"


_INTENTS = {
    "order": "status",
    "missing": "status",
    "address": "status",
    "items": "status",
    "refund_status": "refund_status",
    "charges": "billing",
    "exchange": "exchange",
}


class Answering(OrderJob):
    name = "question"
    step = "triage"
    command = Ask

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self._gathered = WeakKeyDictionary[Errand, dict[str, Records]]()  # `keep` can forget halfway

    async def look_up(self, account: Order, errand: Errand) -> Records:
        """The desk looks up every order that the chat has changed, and the total needs them all."""
        if not errand.outcomes:
            return await self.shop.records(account, errand)
        of_chat = self._gathered.setdefault(errand, {})
        of_chat[account.id] = await self.shop.records(account, errand)
        return evolve(of_chat[account.id], of_chat=of_chat)

    def tell_stranger(self, command: Ask, today: date) -> Says:
        """From the policy that would govern an order placed today."""
        policies = self.shop.policies.policies
        policy = next((version for version in reversed(policies) if version.effective <= today), policies[0])
        if command.topic == "credit":
            return [credit.terms(policy, self.shop)]
        return list(general_terms.explain(command.topic, policy, today))

    def stranger_menu(self) -> Sequence[Choice]:
        return [(Say("menu.policy"), Ask("window"))]

    def propose(self, command: Ask, case: OrderCase) -> Answer | ProofNeeded:
        topic, order = command.topic, case.account
        if topic == "address" and order.ship_to and not case.proven:
            return ProofNeeded()
        about: str | None = topic if topic in ("sending", "missing") else None
        if topic == "sending" and self.shop.policies.policy_for(order).return_instructions:
            about = None
        if topic in ("order", "missing") and not all(map(order.delivery_of, order.lines)):
            about = "not_delivered"
        things = map(thing_of, order.lines) if topic == "total" else ()  # it is about no one order
        more = amending.still_possible(self.shop, case) if about == "not_delivered" else []
        return Answer([*self._answer(command, case), *more], offer_person=about, things=things)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        topics: list[Topic] = ["order", "refund_status"] if case.facts.returns else ["order"]
        return [(Say(f"menu_{topic}"), Ask(topic)) for topic in topics]

    def intent(self, command: Ask) -> str:
        return _INTENTS.get(command.topic, "question")

    def _answer(self, command: Ask, case: OrderCase) -> Iterator[Say | Part]:
        order, returns, today = case.account, case.facts.returns, self.today(case)
        policy = self.shop.policies.policy_for(order)
        match command.topic:
            case "items":
                yield from figures.items(
                    order, [*filter(None, map(order.line, dict.fromkeys(command.lines)))] or order.lines
                )
            case "paid":
                yield from figures.paid(order)
            case "total":
                yield from figures.total(case)
            case "window":
                yield from terms.windows(policy, order, returns, today)
            case "fees":
                yield from terms.fees(policy, order)
            case "payout" if returns and case.under_way != "return":
                yield from (*replies.statuses(returns, case, today), Say("bank_time"))
            case "payout" if order.stage == "open":
                yield from (Say("paid_back"), Say("bank_time"))
            case "payout":
                yield from (Say(f"paid_on_{policy.refund_on}"), Say("bank_time"))
                yield from [credit.terms(policy, self.shop)] * credit.is_in(policy)
            case "credit":
                yield credit.terms(policy, self.shop)
            case "refund_status":
                yield from replies.statuses(returns, case, today) if returns else _other_refunds(case)
                told = {made.id for made in returns}
                yield from replies.payment_says(
                    payout for payout in replies.payouts_in(case) if payout.subject not in told
                )
            case "sending":
                waiting = [made for made in returns if made.status == "authorised"]
                yield from replies.statuses(waiting, case, today)
                if not policy.return_instructions:
                    yield Say("sending")
                elif all(made.verdict.return_instructions != policy.return_instructions for made in waiting):
                    yield Say("return_instructions", instructions=policy.return_instructions)
            case "order":
                yield from replies.order_summary(order, returns, case.word)
            case "missing":
                yield replies.delivery(order)
                yield from [Say("track_not_there")] if case.under_way else []  # when no person is offered
            case "address":
                address = replies.shown(order.ship_to or Address())
                known = "amend_address_awaits" if order.ship_to_awaits else "address_is"
                yield Say(known, address=address) if address else Say("address_unknown")
            case "charges" if case.under_way != "dispute":  # whose own question lists them
                yield from dispute.charges(case)
                yield from [Say("how_to_dispute")] if Ledger.of(order).charges else []
            case "exchange":
                yield Say("no_repairs" if "exchange" in policy.jobs else "exchange")


def _other_refunds(case: OrderCase) -> Iterator[Say]:
    if not replies.payouts_in(case):  # a cancellation or an exchange may have paid something
        yield Say("no_returns")
    told = tuple(f"{payout.subject}/" for payout in replies.payouts_in(case) if payout.status != "ordered")
    for payment in case.account.payments:
        if payment.kind == "refund" and payment.status != "failed" and not payment.id.startswith(told):
            yield Say("other_refunds", amount=payment.amount, method=replies.way(payment.method))
