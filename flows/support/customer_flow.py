"""What a desk of jobs gains from knowing the customer's email: codes, and confirmations. It also sends
the money that a job has ordered, so that the reply can say how that went."""

from datetime import datetime
from typing import Any

from attrs import evolve

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.parts import masked, plain
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.job import BuiltInJob
from frontdesk.flows.jobs.state import Facts, JobEffect, JobScene, State
from frontdesk.flows.support.codes import MailCode
from frontdesk.flows.support.customer_verification import CustomerVerification
from frontdesk.ports.effects import Outcome
from frontdesk.ports.payouts import Payouts


class CustomerFlow(JobFlow):
    effects = (*JobFlow.effects, MailCode)
    _verification: CustomerVerification
    _payouts: Payouts | None = None

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        facts = await super().look_up(state, command, errand)
        payouts, order = self._payouts, facts.account
        if payouts is None or order is None or not await errand.fetch(payouts.of_order, order.id):
            return facts
        if command is not None and self.intent(command) == "refund_status":
            await errand.fetch(payouts.hasten, order.id)
        return evolve(facts, shared=await call(payouts.of_order, order.id))  # they may just have moved

    def withholds(self, text: str, scene: JobScene) -> bool:
        return self._verification.withholds(text, scene)

    async def perform(self, effect: Any, key: str, now: datetime) -> Any:
        if isinstance(effect, MailCode):
            return await self._verification.perform(effect, key, now)
        result = await super().perform(effect, key, now)
        if self._payouts is not None and isinstance(effect, JobEffect) and isinstance(result, Outcome):
            await call(self._payouts.hasten, effect.account, result.id)
        return result

    def settle(self, effect: Any, result: Any, scene: JobScene) -> Decision[State]:
        if isinstance(effect, MailCode):
            return self._verification.settle(effect, result, scene)
        return super().settle(effect, result, scene)

    async def confirm(self, effect: Effect, decision: Decision[State], scene: JobScene, key: str) -> None:
        """The mail repeats what the job said, so any job that commits something has a confirmation."""
        if isinstance(effect, JobEffect) and decision.outcome and scene.facts.account is not None:
            is_ours = isinstance(self.jobs.get(effect.job), BuiltInJob)
            told = plain(scene.wording.parts(decision.says if is_ours else map(masked, decision.says)))
            await self._verification.confirm(key, decision.outcome, told, scene)

    async def forward(self, written: str, scene: JobScene, key: str) -> None:
        await self._verification.forward(key, written, scene)

    async def resume(self) -> None:
        await self._verification.resume()
        if self._payouts is not None:
            await call(self._payouts.wake)
