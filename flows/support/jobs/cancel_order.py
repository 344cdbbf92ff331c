"""Cancelling an open order, or some of its lines."""

from attrs import evolve

from frontdesk.domain.after_sale import judge_cancellation
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.jobs.job import Proposal, Question, Result
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.amending import Amend, AmendingJob
from frontdesk.flows.support.order_commands import CancelOrder
from frontdesk.flows.support.order_job import OrderCase


class CancellingOrder(AmendingJob):
    name = "cancel"
    kind = "cancellation"
    command = CancelOrder

    def merge(self, earlier: CancelOrder | None, command: CancelOrder, case: OrderCase) -> Command:
        """Each request is whole: "cancel my order" is not about the lines named before."""
        return command

    def propose(self, command: CancelOrder, case: OrderCase) -> Result:
        order = case.account
        among = [line for line in order.lines if line.id in command.among] or order.lines
        denied = self.obstacles(among, case)
        if len(denied) == len(among) and (command.among or not (self.is_on and command.lines)):
            return self.denial(denied, case)
        if command.among:
            lines = [line for line in among if line.id not in {one.line for one in denied}]
            choices = [
                (replies.described(line), CancelOrder((*command.lines, line.id), (), command.only_asks))
                for line in lines
            ]
            return Question(Say("ask_cancel_item"), choices)
        change = judge_cancellation(
            self.policy(case), order, command.lines, case.facts.amendments, is_live=self.is_live
        )
        if change.denied:
            return evolve(self.denial(change.denied, case), verdict=change)
        if command.only_asks:
            return amending.estimate(change)
        extras = {
            "tax": sum((one.tax for one in change.lines), change.due),
            "shipping": change.shipping,
            "cut": change.refund - sum((one.paid for one in change.lines), change.shipping),
        }
        return Proposal(
            Say("quote_cancel"),
            change.refund,
            terms=Amend(change, self.today(case)),
            lines=[
                *((amending.units(one), one.goods) for one in change.lines),
                *((Say(f"label_{label}"), amount) for label, amount in extras.items() if amount),
            ],
            total=Say("label_refund"),
            notes=list(amending.notes(change)),
            verdict=change,
        )
