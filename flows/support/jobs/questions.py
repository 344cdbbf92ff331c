"""Answering a customer's questions, from the order, its returns and its policy."""

from collections.abc import Iterator, Sequence

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.policy import REASONS, Policy
from frontdesk.domain.returns import return_window
from frontdesk.flows.engine.parts import Part, Say, Series
from frontdesk.flows.jobs.job import Answer, Choice
from frontdesk.flows.support import replies
from frontdesk.flows.support.commands import Ask, Topic
from frontdesk.flows.support.jobs import dispute
from frontdesk.flows.support.order_job import OrderCase, OrderJob

_INTENTS = {
    "order": "status",
    "missing": "status",
    "refund_status": "refund_status",
    "charges": "billing",
    "exchange": "exchange",
}


class Answering(OrderJob):
    name = "question"
    step = "triage"
    command = Ask

    def propose(self, command: Ask, case: OrderCase) -> Answer:
        topic, order = command.topic, case.account
        about: str | None = topic if topic in ("sending", "missing") else None
        if topic in ("order", "missing") and not all(map(order.delivery_of, order.lines)):
            about = "not_delivered"
        return Answer(self._answer(topic, case), offer_person=about)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        topics: list[Topic] = ["order", "refund_status"] if case.facts else ["order"]
        return [(Say(f"menu_{topic}"), Ask(topic)) for topic in topics]

    def intent(self, command: Ask) -> str:
        return _INTENTS.get(command.topic, "question")

    def _answer(self, topic: Topic, case: OrderCase) -> Iterator[Say | Part]:
        order, returns, today = case.account, case.facts, self.today(case)
        policy = self.policies.policy_for(order)
        match topic:
            case "window":
                yield from self._windows(policy, case)
            case "fees":
                yield from _fees(policy, case)
            case "payout" if returns and case.under_way != "return":
                yield from (*replies.statuses(returns, case, today), Say("bank_time"))
            case "payout":
                yield from (Say(f"paid_on_{policy.refund_on}"), Say("bank_time"))
            case "refund_status":
                yield from replies.statuses(returns, case, today) if returns else _other_refunds(case)
            case "sending":
                yield from replies.statuses(
                    [made for made in returns if made.status == "authorised"], case, today
                )
                yield Say("sending")
            case "order":
                yield from replies.order_summary(order, returns, case.word)
            case "missing":
                yield replies.delivery(order)
            case "charges" if case.under_way != "dispute":  # whose own question lists them
                yield from dispute.charges(case)
                yield from [Say("how_to_dispute")] if Ledger.of(order).charges else []
            case "exchange":
                yield Say("exchange")

    def _windows(self, policy: Policy, case: OrderCase) -> Iterator[Say]:
        order = case.account
        for line in order.lines:
            item = replies.described(line)
            if not line.left and line.id in replies.held_units(order, case.facts):
                yield Say("window_reserved", item=item)
            elif line.final_sale or not line.left:
                yield Say("window_final_sale" if line.final_sale else "window_returned", item=item)
            elif (delivered := order.delivery_of(line)) is None:
                yield Say("window_ahead", item=item, days=policy.window(line.category))
            else:
                window = return_window(policy, line, delivered)
                template = "window_ended" if window.ends and self.today(case) > window.ends else "window_open"
                yield Say(template, item=item, days=window.days, ends=window.ends)


def _fees(policy: Policy, case: OrderCase) -> Iterator[Say]:
    fees = [
        Say("fee", percent=percent, item=replies.described(line))
        for line in case.account.lines
        if line.opened and (percent := policy.restocking(line.category))
    ]
    yield from fees or [Say("no_fee")]
    at_fault = [replies.reason(reason) for reason in REASONS if reason in policy.seller_fault]
    yield Say("seller_fault", reasons=Series(at_fault, "or")) if at_fault else Say("shipping_kept")


def _other_refunds(case: OrderCase) -> Iterator[Say]:
    yield Say("no_returns")
    for one in case.account.payments:
        if one.kind == "refund" and one.status != "failed":
            yield Say("other_refunds", amount=one.amount, method=one.method)
