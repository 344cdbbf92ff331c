"""Every call to a model or a decision provider goes through here: one deadline, one cap, one account."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from time import monotonic
from typing import Literal, TypeVar

from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.reply import NO_USAGE, Usage
from frontdesk.flows.engine.settings import Cap, Settings
from frontdesk.ports.decisions import (
    DecisionAnswer,
    DecisionRequest,
    Decisions,
    Judgement,
    Question,
    check_answers,
)
from frontdesk.ports.model import (
    ONE_CALL,
    ChatMessage,
    Model,
    ModelAnswer,
    ModelError,
    ModelRequest,
    Spend,
    Tool,
)

log = logging.getLogger("frontdesk")
A = TypeVar("A", ModelAnswer, DecisionAnswer)


async def warm(provider: object) -> None:
    """Let a provider load its library, if it has one: no deadline should pay for those seconds."""
    if warm_up := getattr(provider, "warm_up", None):
        await call(warm_up)


class ModelGateway:
    """One turn's advisers. Each may give None, and the turn then goes on by code alone."""

    def __init__(self, settings: Settings, decisions: Decisions | None) -> None:
        self._settings = settings
        self._decisions = decisions
        self._waited = 0.0
        self.before = NO_USAGE  # the session's, for the cap
        self.usage = NO_USAGE
        self.faults: list[str] = []

    async def complete(
        self,
        model: Model,
        purpose: Literal["read", "summarise", "rephrase"],
        messages: tuple[ChatMessage, ...],
        tools: tuple[Tool, ...] = (),
    ) -> ModelAnswer | None:
        async def ask() -> ModelAnswer:
            return await call(model.complete, ModelRequest(messages, tools, self._left, purpose))

        return await self._consult(model, ask, "chat")

    async def judge(
        self, situation: str, questions: Mapping[str, Question]
    ) -> Mapping[str, Judgement] | None:
        if (decisions := self._decisions) is None:
            return None

        async def ask() -> DecisionAnswer:
            request = DecisionRequest(situation, questions, self._left)
            answer = await call(decisions.decide, request)
            check_answers(request, answer)
            return answer

        answer = await self._consult(decisions, ask, "decisions")
        return None if answer is None else answer.answers

    async def _consult(self, provider: object, ask: Callable[[], Awaitable[A]], account: str) -> A | None:
        if not self._may_call():
            return None
        await warm(provider)
        started, answer = monotonic(), None
        try:
            answer = await ask()
            spend = answer.spend
        except ModelError as error:
            self.fault(error.code, error.message)
            spend = error.spend
        except OSError as error:  # a connection or a timeout, from an adapter that does not name its failures
            self.fault("connection", type(error).__name__)
            spend = ONE_CALL
        self._waited += monotonic() - started
        self.usage += Usage(**{account: spend})
        return answer

    def fault(self, code: str, message: str) -> None:
        log.warning("%s: %s", code, message)
        self.faults.append(f"{code}: {message}")

    @property
    def _left(self) -> float:
        return self._settings.deadline - self._waited

    def _may_call(self) -> bool:
        cap = self._settings.cap
        if cap is not None and _has_reached(cap, (self.before + self.usage).total):
            self.fault("cap_reached", "The session has reached its cap, so no model was called.")
        elif self._left <= 0:
            self.fault("deadline", "The turn's deadline has passed, so no model was called.")
        else:
            return True
        return False


def _has_reached(cap: Cap, spend: Spend) -> bool:
    pairs = ((cap.calls, spend.calls), (cap.tokens, spend.tokens), (cap.cost, spend.cost))
    return any(most is not None and used >= most for most, used in pairs)
