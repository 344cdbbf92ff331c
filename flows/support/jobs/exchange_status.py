"""Telling how the order's swaps stand, in this conversation or a later one."""

from collections.abc import Sequence

from attrs import frozen

from frontdesk.flows import Say
from frontdesk.flows.jobs import Answer, Choice
from frontdesk.flows.support import amending
from frontdesk.flows.support.shop import AboutOrder, OrderCase, OrderJob


@frozen
class CheckExchange(AboutOrder):
    """How an exchange or item change made earlier stands."""

    is_question = asks_after_money = True


class CheckingExchange(OrderJob):
    name = "exchange_status"
    section = "after_sale"
    step = "triage"
    command = CheckExchange

    def propose(self, command: CheckExchange, case: OrderCase) -> Answer:
        says = [
            said for made in amending.swaps(case) for said in amending.status(made, self.policy(case), case)
        ]
        return Answer(says) if says else Answer(Say("amend_no_swaps"), offer_person="exchange")

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say("menu_exchange_status"), CheckExchange())] * bool(amending.swaps(case))

    def intent(self, command: CheckExchange) -> str:
        return "refund_status"
