"""Several decision providers as one."""

from frontdesk.adapters.models.failover import Failover, Retry, Timer
from frontdesk.flows.engine.driver import run_async, run_sync
from frontdesk.ports.decisions import DecisionAnswer, DecisionRequest, Decisions


class FallbackDecisions(Failover[DecisionRequest, DecisionAnswer]):
    """Asks each decision provider in turn, with retries and a circuit breaker, as `Fallback` does."""

    _method = "decide"

    def __init__(self, *providers: Decisions, retry: Retry | None = None, timer: Timer | None = None) -> None:
        super().__init__(providers, retry, timer)

    def decide(self, request: DecisionRequest) -> DecisionAnswer:
        return run_sync(self._ask(request))

    async def adecide(self, request: DecisionRequest) -> DecisionAnswer:
        return await run_async(self._ask(request))
