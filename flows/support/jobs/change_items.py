"""Changing an item to another variant while the order is open."""

from collections.abc import Sequence

from frontdesk.domain.after_sale import SwapItem, judge_item_change
from frontdesk.domain.amendments import Change
from frontdesk.flows.support.order_commands import ChangeItems
from frontdesk.flows.support.order_job import OrderCase
from frontdesk.flows.support.swapping import SwappingJob


class ChangingItems(SwappingJob):
    name = "change_items"
    kind = "item_change"
    command = ChangeItems

    def judge(self, items: Sequence[SwapItem], case: OrderCase) -> Change:
        facts = case.facts
        return judge_item_change(
            self.policy(case), case.account, items, facts.variants, facts.amendments, is_live=self.is_live
        )
