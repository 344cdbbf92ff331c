"""Withdrawing an exchange, or a change of items, that is not yet completed."""

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from frontdesk.domain.orders import Order
from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Say, Series
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.jobs.job import Agreement, Choice, Denial, Proposal, Question, Result, Says
from frontdesk.flows.support import amending
from frontdesk.flows.support.amending import AmendingJob, Records
from frontdesk.flows.support.order_commands import CancelExchange
from frontdesk.flows.support.order_job import OrderCase
from frontdesk.ports.effects import Refusal


@stored_as("SwapWithdrawal")
@frozen
class SwapWithdrawal:
    amendment_id: str


class CancellingExchange(AmendingJob):
    """No policy turns it off: a swap may be open under a policy that no longer allows new ones."""

    name = "cancel_exchange"
    step = "triage"
    kind = "exchange"
    command = CancelExchange
    terms = SwapWithdrawal

    async def look_up(self, account: Order, errand: Errand) -> Any:
        made = await errand.fetch(self.port.amendments, account.id) if self.port else ()
        return Records([swap for swap in made if swap.kind in ("exchange", "item_change")])

    def propose(self, command: CancelExchange, case: OrderCase) -> Result:
        meant = [one for one in case.facts.amendments if one.is_open and command.id in (None, one.id)]
        if not meant:
            return Denial(Say("amend_nothing_to_withdraw"), offer_person=self.name)
        if len(meant) > 1:
            choices = [
                (Series(map(amending.units, one.change.lines), ";"), CancelExchange(one.id)) for one in meant
            ]
            return Question(Say("ask_which"), choices)
        by_id = any(outcome.id == meant[0].id for outcome in case.outcomes)
        told = list(amending.status(meant[0], self.policy(case), case, by_id=by_id))
        return Proposal(told, terms=SwapWithdrawal(meant[0].id), ask=Say("amend_ask_withdraw"))

    async def perform(self, agreement: Agreement[Any], key: str) -> Outcome | Refusal:
        if self.port is None:
            return Refusal("job_off")
        return amending.outcome_of(
            await call(self.port.withdraw, key, agreement.terms.amendment_id, agreement.at)
        )

    def refused(self, refusal: Refusal) -> Says:
        return [Say("amend_nothing_to_withdraw")]

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say("menu_cancel_exchange"), CancelExchange())] * any(self.choices(case).values())

    def choices(self, case: OrderCase) -> Choices:
        return {"swaps": [one.id for one in case.facts.amendments if one.is_open]}

    def intent(self, command: CancelExchange) -> str:
        return "cancel"
