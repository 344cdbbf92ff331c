"""What the jobs on an order share: the policy, and the order's returns as their facts."""

from collections.abc import Sequence
from datetime import date
from zoneinfo import ZoneInfo

from frontdesk.domain.orders import Order
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.jobs.job import BuiltInJob, Case
from frontdesk.ports.orders import Refunds

OrderCase = Case[Order]


class OrderJob(BuiltInJob[Order]):
    def __init__(self, policies: PolicyEngine, refunds: Refunds) -> None:
        self.policies, self.refunds = policies, refunds

    async def look_up(self, account: Order, errand: Errand) -> Sequence[Return]:
        return await errand.fetch(self.refunds.returns, account.id)

    def today(self, case: OrderCase) -> date:
        """In the time zone of the policy that governs this order."""
        return case.now.astimezone(ZoneInfo(self.policies.policy_for(case.account).timezone)).date()
