"""Every call to a model or a decision provider goes through here: one deadline, one cap, one account."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from time import monotonic
from typing import Literal, TypeVar

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.reply import NO_USAGE, Usage
from frontdesk.flows.engine.settings import Cap, Settings
from frontdesk.ports.decisions import (
    DecisionAnswer,
    DecisionRequest,
    Decisions,
    Judgement,
    Query,
    check_answers,
)
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import (
    ChatMessage,
    Model,
    ModelAnswer,
    ModelError,
    ModelRequest,
    ScriptError,
    Spend,
    Tool,
    ToolCall,
)

log = logging.getLogger("frontdesk")
A = TypeVar("A", ModelAnswer, DecisionAnswer)


async def warm(provider: object) -> None:
    """Let a provider load its library, if it has one: no deadline should pay for those seconds."""
    if warm_up := getattr(provider, "warm_up", None):
        try:
            await call(warm_up)
        except Exception as error:  # it is asked all the same, and falls back if that fails too
            log.warning("While warming up: %s", as_model_error(error, type(provider).__name__).message)


def as_model_error(error: Exception, name: str) -> ModelError:
    """Whatever a provider raised, by its type alone: its text may hold a key or a customer's words.

    A mistake in the set-up or in a test's script is raised again, since falling back would hide it.
    """
    if isinstance(error, SetupError | ScriptError):
        raise error
    if isinstance(error, ModelError):
        return error
    if isinstance(error, OSError):
        return ModelError("connection", type(error).__name__, retryable=True)
    log.debug("%s raised:", name, exc_info=error)
    return ModelError("model_failed", f"{name} raised {type(error).__name__}.")


class ModelGateway:
    """One turn's advisers. Each may give None, and the turn then goes on by code alone."""

    def __init__(self, settings: Settings, decisions: Decisions | None) -> None:
        self._settings = settings
        self._decisions = decisions
        self._waited = 0.0
        self.before = NO_USAGE  # the session's, for the cap
        self.usage = NO_USAGE
        self.faults: list[str] = []
        self.steps: list[list[tuple[Command, object]]] = []  # each call that was only tried, with its result
        self._reads, self._has_failed = 0, False

    async def step(
        self, model: Model, messages: tuple[ChatMessage, ...], tools: tuple[Tool, ...], most: int
    ) -> ModelAnswer | None:
        """One call of those that read a message. Once one has failed, the turn makes no more."""
        if self._has_failed:
            return None
        self._reads += 1
        if self._reads > most:
            self.fault("too_many_steps", f"The model had not finished after {most} calls.")
        answer = await self.complete(model, "read", messages, tools) if self._reads <= most else None
        self._has_failed = answer is None
        return answer

    async def complete(
        self,
        model: Model,
        purpose: Literal["read", "summarise", "rephrase"],
        messages: tuple[ChatMessage, ...],
        tools: tuple[Tool, ...] = (),
    ) -> ModelAnswer | None:
        async def ask() -> ModelAnswer:
            request = ModelRequest(messages, tools, self._left, purpose)
            answer = await call(model.complete, request)
            check_form(request, answer, type(model).__name__)
            return answer

        return await self._consult(model, ask, "chat")

    async def judge(self, situation: str, questions: Mapping[str, Query]) -> Mapping[str, Judgement] | None:
        if (decisions := self._decisions) is None:
            return None
        if not all(
            isinstance(question, getattr(decisions, "kinds", Query)) for question in questions.values()
        ):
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
        except Exception as raised:
            error = as_model_error(raised, type(provider).__name__)
            self.fault(error.code, error.message)
            spend = error.spend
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


def check_form(request: ModelRequest, answer: object, name: str) -> None:
    match answer:
        case ModelAnswer(text, [*calls], Spend()) if isinstance(text, str) or (calls and request.tools):
            if all(
                isinstance(call_made, ToolCall) and isinstance(call_made.arguments, str)
                for call_made in calls
            ):
                return
    raise ModelError("bad_answer", f"{name} must return a ModelAnswer, with text and arguments as str.")


def _has_reached(cap: Cap, spend: Spend) -> bool:
    pairs = ((cap.calls, spend.calls), (cap.tokens, spend.tokens), (cap.cost, spend.cost))
    return any(most is not None and used >= most for most, used in pairs)
