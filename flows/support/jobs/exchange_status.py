"""Telling how the order's swaps stand, in this conversation or a later one."""

from collections.abc import Sequence
from typing import Any

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import Order
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.jobs.job import Answer, Choice
from frontdesk.flows.support import amending
from frontdesk.flows.support.amending import AmendingJob, Records
from frontdesk.flows.support.order_commands import CheckExchange
from frontdesk.flows.support.order_job import OrderCase


class CheckingExchange(AmendingJob):
    name = "exchange_status"
    step = "triage"
    kind = "exchange"
    command = CheckExchange

    async def look_up(self, account: Order, errand: Errand) -> Any:
        return Records(await errand.fetch(self.port.amendments, account.id) if self.port else ())

    def propose(self, command: CheckExchange, case: OrderCase) -> Answer:
        made_here = {outcome.id for outcome in case.outcomes}
        says = [
            said
            for one in _swaps(case)
            for said in amending.status(one, self.policy(case), case, by_id=one.id in made_here)
        ]
        return Answer(says) if says else Answer(Say("amend_no_swaps"), offer_person="exchange")

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say("menu_exchange_status"), CheckExchange())] * bool(_swaps(case))

    def intent(self, command: CheckExchange) -> str:
        return "refund_status"


def _swaps(case: OrderCase) -> list[Amendment]:
    return [one for one in case.facts.amendments if one.kind in ("exchange", "item_change")]
