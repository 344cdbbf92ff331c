"""What a desk of jobs gains from knowing the customer's email: codes, and confirmations."""

from datetime import datetime
from typing import Any

from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.parts import masked, plain
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.job import BuiltInJob
from frontdesk.flows.jobs.state import JobEffect, JobScene, State
from frontdesk.flows.support.codes import MailCode
from frontdesk.flows.support.customer_verification import CustomerVerification


class CustomerFlow(JobFlow):
    effects = (*JobFlow.effects, MailCode)
    _verification: CustomerVerification

    def withholds(self, text: str, scene: JobScene) -> bool:
        return self._verification.withholds(text, scene)

    async def perform(self, effect: Any, key: str, now: datetime) -> Any:
        if isinstance(effect, MailCode):
            return await self._verification.perform(effect, key, now)
        return await super().perform(effect, key, now)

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
