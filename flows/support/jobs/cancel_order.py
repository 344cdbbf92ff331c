"""Cancelling an open order, or some of its lines."""

from collections.abc import Collection
from typing import Annotated

from attrs import evolve, frozen

from frontdesk.domain.after_sale import judge_cancellation
from frontdesk.flows import Command, OneOf, Say
from frontdesk.flows.jobs import Question, Result
from frontdesk.flows.support import amending
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.shop import AboutOrder, OrderCase, thing_of


@frozen
class CancelOrder(AboutOrder):
    """Cancel the order, or some lines, before it ships."""

    examples = (
        "Please cancel my order",
        "I ordered by mistake, can you call it off?",
        "I don't want this order any more, don't send it",
        "cancel order asap",
        "Is it too late to cancel?",
        "Take the lamp off my order, I only want the shoes",
        "found it cheaper somewhere else so I'd like to cancel the purchase",
        "How do I cancel something I bought this morning?",
        "I accidentally placed the same order twice, please void one",
        "It's taking too long, just cancel it and give me my money back",
        "pls cancle my order",
        "My son bought this without asking. Can it be cancelled before it goes out?",
        "I need to cancel one of the items",
        "order cancellation",
    )
    lines: Annotated[tuple[str, ...], OneOf("lines"), "omit for all"] = ()
    among: Annotated[tuple[str, ...], OneOf("lines"), "if unclear which line"] = ()
    only_asks: Annotated[bool, "asks what it would come to"] = False


class CancellingOrder(AmendingJob):
    name = "cancel"
    kind = "cancellation"
    command = CancelOrder

    def merge(self, earlier: CancelOrder | None, command: CancelOrder, case: OrderCase) -> Command:
        """Lines add up. "Cancel my order" is about them all, whatever was named before."""
        if earlier is None or command.only_asks or not (command.lines or command.among):
            return command
        unanswered = () if set(earlier.among) & {*command.lines, *command.among} else earlier.among
        lines = tuple(dict.fromkeys((*earlier.lines, *command.lines)))
        return evolve(command, lines=lines, among=(*unanswered, *command.among))

    def without(self, command: CancelOrder, keys: Collection[str], case: OrderCase) -> CancelOrder | None:
        named = command.lines or [line.id for line in case.account.lines if line.left and not command.among]
        lines = tuple(line for line in named if line not in keys)
        among = tuple(line for line in command.among if line not in keys)
        return evolve(command, lines=lines, among=among) if lines or among else None

    def propose(self, command: CancelOrder, case: OrderCase) -> Result:
        order = case.account
        among = list(filter(None, map(order.line, command.among))) or order.lines
        denied = self.obstacles(among, case)
        if len(denied) == len(among) and (command.among or not (self.is_on and command.lines)):
            return self.denial(denied, case)
        if command.among:
            barred, only_asks = {denial.line for denial in denied}, command.only_asks
            choices = [
                (thing_of(line), CancelOrder((line.id,), (), only_asks))
                for line in among
                if line.id not in barred
            ]
            named = map(thing_of, filter(None, map(order.line, command.lines)))
            return Question(Say("ask_cancel_item"), choices, several=True, things=named)
        policy, earlier = self.policy(case), self.amendments(case)
        change = judge_cancellation(policy, order, command.lines, earlier, is_live=self.shop.is_live)
        if change.denied:
            return evolve(self.denial(change.denied, case), verdict=change)
        if command.only_asks:
            return amending.estimate(change)
        extras = {
            "tax": sum((line.tax for line in change.lines), change.due),
            "shipping": change.shipping,
            "cut": change.refund - sum((line.paid for line in change.lines), change.shipping),
        }
        is_whole = len(change.lines) == sum(bool(line.left) for line in order.lines)
        return self.proposal(
            change,
            case,
            says=Say("quote_cancel"),
            amount=change.refund,
            lines=[
                *((amending.units(line), line.goods) for line in change.lines),
                *((Say(f"label_{label}"), amount) for label, amount in extras.items() if amount),
            ],
            total=Say("label_refund"),
            direction="refund",
            called=("the_order", "everything") if is_whole else (),
            verdict=change,
        )
