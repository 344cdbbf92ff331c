"""Exchanging delivered goods for another variant, or replacing them."""

from collections.abc import Sequence

from frontdesk.domain.after_sale import SwapItem, judge_exchange
from frontdesk.domain.amendments import Change
from frontdesk.flows.support.order_commands import ExchangeItems
from frontdesk.flows.support.order_job import OrderCase
from frontdesk.flows.support.swapping import SwappingJob


class Exchanging(SwappingJob):
    name = "exchange"
    kind = "exchange"
    command = ExchangeItems

    def judge(self, items: Sequence[SwapItem], case: OrderCase) -> Change:
        facts, today = case.facts, self.today(case)
        return judge_exchange(
            self.policy(case),
            case.account,
            items,
            facts.variants,
            today,
            facts.amendments,
            self.policies.rules,
        )
