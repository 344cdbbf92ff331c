"""Withdrawing a return that has not been paid."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import frozen

from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.jobs.job import Agreement, Choice, Denial, Progress, Proposal, Question, Result, Says
from frontdesk.flows.support import replies
from frontdesk.flows.support.commands import CancelReturn
from frontdesk.flows.support.order_job import OrderCase, OrderJob
from frontdesk.ports.effects import Refusal


@stored_as("Withdrawal")
@frozen
class Withdrawal:
    return_id: str


class CancellingReturn(OrderJob):
    command = CancelReturn
    terms = Withdrawal
    step = "triage"

    def propose(self, command: CancelReturn, case: OrderCase) -> Result:
        meant = [made for made in case.facts if command.id in (None, made.id)]
        unpaid = [made for made in meant if made.is_open]
        told = list(replies.statuses(unpaid or meant, case, self.today(case)))
        if not unpaid:
            return Denial([Say("nothing_to_cancel"), *told], offer_person=None)
        if len(unpaid) == 1:
            return Proposal(told, terms=Withdrawal(unpaid[0].id), ask=Say("ask_cancel"))
        choices = [
            (replies.contents(made.lines, made.shipping, case.account), CancelReturn(made.id))
            for made in unpaid
        ]
        return Question([*told, Say("which_return")], choices)

    async def perform(self, agreement: Agreement[Withdrawal], key: str) -> Outcome | Refusal:
        return replies.outcome_of(
            await call(self.refunds.cancel, key, agreement.terms.return_id, agreement.at)
        )

    def refused(self, refusal: Refusal) -> Says:
        return [Say("cancel_refused")]

    def progress(self, outcome: Outcome, case: OrderCase) -> Progress | None:
        return replies.progress(outcome, case)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say("menu_cancel_return"), CancelReturn())] * any(made.is_open for made in case.facts)

    def choices(self, case: OrderCase) -> Choices:
        return {"returns": [made.id for made in case.facts if made.is_open]}

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        return {"returns": {made.id: list(made.units) for made in case.facts if made.is_open} or None}

    def intent(self, command: CancelReturn) -> str:
        return "cancel"
